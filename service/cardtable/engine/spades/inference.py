"""What the rules let everyone conclude from the bids and the cards played."""

from collections.abc import Iterator

from cardtable.engine.cards import CLUBS, DIAMONDS, HEARTS, SPADES, Card, parse_card
from cardtable.engine.seats import clockwise_after
from cardtable.engine.spades.deck import Deck
from cardtable.engine.spades.rules import partner_of
from cardtable.engine.spades.tricks import spades_lead_freely
from cardtable.v1 import spades_pb2 as pb
from cardtable.v1.view_pb2 import View


def cards_played(view: View) -> Iterator[tuple[int, int, Card]]:
    """The cards played in this hand, in order, as (place in the trick, seat, card)."""
    table, seats = view.spades, len(view.players)
    for trick in (*table.tricks, table.trick):
        for place, name in enumerate(trick.cards[:]):
            yield place, (trick.leader + place) % seats, parse_card(name)


def voids(view: View, deck: Deck) -> list[set[int]]:
    """The suits that each seat has shown it lacks."""
    lacking: list[set[int]] = [set() for _ in view.players]
    may_lead_spades, led = spades_lead_freely(view.spades.rules), SPADES
    for place, seat, card in cards_played(view):
        suit = deck.suit_of[card]
        if place == 0:
            led = suit
            if suit == SPADES and not may_lead_spades:
                lacking[seat] |= {CLUBS, DIAMONDS, HEARTS}
        elif suit != led:
            lacking[seat].add(led)
        may_lead_spades |= suit == SPADES
    return lacking


def spades_dealt(view: View, deck: Deck) -> list[range]:
    """How many spades each seat may have been dealt. Only mirror and whiz bids tell."""
    table, seats = view.spades, len(view.players)
    rules, size = table.rules, len(deck.cards) // seats
    counts, order = [range(size + 1)] * seats, clockwise_after(view.dealer, seats)
    for place, seat in enumerate(order):
        bid = table.bids[seat]
        is_mirror = rules.bidding == pb.SPADES_BIDDING_MIRROR and bid.HasField("tricks")
        if is_mirror or (rules.bidding == pb.SPADES_BIDDING_WHIZ and bid.tricks):
            is_second = rules.partnerships and partner_of(seat) in order[:place]
            highest = size - (table.bids[partner_of(seat)].tricks if is_second else 0)
            # A bid of all the tricks left may have been capped, so it may stand for more spades.
            counts[seat] = range(bid.tricks, (size if bid.tricks == highest else bid.tricks) + 1)
    return counts
