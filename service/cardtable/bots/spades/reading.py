"""From a view to a table, on which every hand but the viewer's is empty."""

from collections.abc import Iterable

from cardtable.bots.spades.table import (
    DECK,
    NO_BID,
    NO_BLIND_BID,
    NO_LOSING_SCORE,
    SPADES,
    TWO_OF_DIAMONDS,
    Table,
    play,
    suit_of,
)
from cardtable.engine.cards import NAMES
from cardtable.v1 import spades_pb2
from cardtable.v1.view_pb2 import View

CARDS = {name: card for card, name in enumerate(NAMES)}
_BITS = {name: 1 << card for name, card in CARDS.items()}
_SUITS = {name: suit_of(card) for name, card in CARDS.items()}
_BLIND_BIDS = {spades_pb2.SPADES_BLIND_BID_SIX: 6, spades_pb2.SPADES_BLIND_BID_NIL: 0}
_BAG_LIMITS = {spades_pb2.SPADES_BAG_PENALTY_TENTH: 10, spades_pb2.SPADES_BAG_PENALTY_ELEVENTH: 11}


def card_set(names: Iterable[str]) -> int:
    return sum(map(_BITS.__getitem__, names))


def before_play(view: View) -> Table:
    """The table with the bids made so far, and no card played."""
    spades = view.spades
    rules = spades.rules
    scores = spades.scores[:]
    seats = len(scores)
    spare = [0] * (4 - seats)
    bids = spades.bids[:]
    table = Table(
        seats=seats,
        sides=2 if rules.partnerships else seats,
        two_of_clubs_leads=rules.first_lead == spades_pb2.SPADES_FIRST_LEAD_TWO_OF_CLUBS,
        nil_bonus=rules.nil_bonus,
        blind_bid=_BLIND_BIDS.get(rules.blind_bid, NO_BLIND_BID),
        bag_limit=_BAG_LIMITS.get(rules.bag_penalty, 0),
        target_score=rules.target_score,
        losing_score=rules.losing_score or NO_LOSING_SCORE,
        hands_left=rules.max_hands - spades.hand_number,
        dealer=view.dealer,
        scores=scores + spare,
        bags=spades.bags[:] + spare,
        bids=[bid.tricks if bid.HasField("tricks") else NO_BID for bid in bids] + spare,
        blind=[int(bid.blind) for bid in bids] + spare,
        unplayed=DECK if seats == 4 else DECK & ~TWO_OF_DIAMONDS,
        tricks_left=52 // seats,
        turn=view.seat,
    )
    table.hands[view.seat] = card_set(view.hand[:])
    return table


def as_it_stands(view: View) -> Table:
    """The table at the viewer's turn to play a card."""
    table = before_play(view)
    spades = view.spades
    # A short cut through the finished tricks: `play` on each card would take four times as long.
    for trick in spades.tricks:
        names = trick.cards[:]
        led, cards = _SUITS[names[0]], card_set(names)
        if led == SPADES and table.unplayed & SPADES == SPADES:
            table.lacks[trick.leader] |= DECK & ~SPADES
        if cards & ~led:
            for seat, name in enumerate(names, trick.leader):
                if _SUITS[name] != led:
                    table.lacks[seat % table.seats] |= led
        table.unplayed &= ~cards
    table.tricks_left -= len(spades.tricks)
    table.won[: table.seats] = spades.tricks_won[:]
    table.turn = spades.trick.leader
    for name in spades.trick.cards:
        play(table, CARDS[name])
    return table
