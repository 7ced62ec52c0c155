"""Whole states that fit one seat's view."""

from collections import defaultdict
from collections.abc import Iterator
from random import Random

from cardtable.engine.cards import (
    NO_CARDS,
    SPADES,
    Card,
    CardBytes,
    CardSet,
    card_set,
    cards_in,
    parse_card,
    parse_set,
)
from cardtable.engine.hidden import Pile, deal_hidden
from cardtable.engine.seats import deal_out
from cardtable.engine.spades.deck import Deck, deck_for
from cardtable.engine.spades.inference import cards_played, spades_dealt, voids
from cardtable.engine.spades.rules import partner_of
from cardtable.engine.spades.state import BLIND, PLAYING, SpadesState
from cardtable.v1.spades_pb2 import SPADES_FIRST_LEAD_TWO_OF_CLUBS, SpadesRules, SpadesView
from cardtable.v1.view_pb2 import View

# The limit on attempts at one sample. Only passes after mirror or whiz bids can make one fail.
_MAX_TRIES = 20_000


def sample(rules: SpadesRules, view: View, rng: Random) -> Iterator[SpadesState]:
    seats, public = len(view.players), _without_hands(rules, view)
    deck = public.deck
    while public.phase == BLIND:
        shuffled = rng.sample(deck.cards, len(deck.cards))
        yield public._replace(face_down=deal_out(shuffled, view.dealer, seats))

    played = [NO_CARDS] * seats
    for _, seat, card in cards_played(view):
        played[seat] |= 1 << card
    certain = _certainly_held(view, deck, played)
    room = [each.card_count - certain[seat].bit_count() for seat, each in enumerate(view.players)]
    dealt_spades = spades_dealt(view, deck)
    piles = _piles(view, deck, _joined(certain, played), dealt_spades)
    while True:
        for _ in range(_MAX_TRIES):
            hands = _joined(certain, deal_hidden(piles, room, rng))
            passed, dealt = _undo_passes(view, deck, _joined(hands, played), rng)
            spades = [(hand & deck.suits[SPADES]).bit_count() for hand in dealt]
            if all(count in allowed for count, allowed in zip(spades, dealt_spades, strict=True)):
                break
        else:
            raise ValueError("No hands fit the bids.")
        yield public._replace(hands=tuple(hands), passed=passed)


def _without_hands(rules: SpadesRules, view: View) -> SpadesState:
    table, seats = view.spades, len(view.players)
    board = SpadesView.FromString(table.SerializeToString())
    for field in ("rules", "phase", "spades_broken", "trick", "score_sheet"):
        board.ClearField(field)
    if board.HasField("passing"):
        del board.passing.cards_given[:], board.passing.cards_received[:]
    return SpadesState(
        rules,
        deck_for(rules, seats),
        table.phase,
        view.dealer,
        view.turn,
        hands=(NO_CARDS,) * seats,
        board=board.SerializeToString(),
        trick=CardBytes(map(parse_card, table.trick.cards)),
        broken=table.spades_broken,
    )


def _certainly_held(view: View, deck: Deck, played: list[CardSet]) -> list[CardSet]:
    table, held = view.spades, [NO_CARDS] * len(played)
    held[view.seat] = parse_set(view.hand)
    if given := parse_set(table.passing.cards_given):
        partner = partner_of(view.seat)
        held[partner] = given & ~(held[view.seat] | played[view.seat] | played[partner])
    is_first_lead = table.phase == PLAYING and not any(played)
    if is_first_lead and table.rules.first_lead == SPADES_FIRST_LEAD_TWO_OF_CLUBS:
        held[view.turn] |= 1 << deck.opener
    return held


def _piles(view: View, deck: Deck, placed: list[CardSet], dealt_spades: list[range]) -> list[Pile]:
    """The cards not yet placed, with suits that have the same limits in one pile."""
    unseen, lacking = deck.whole, voids(view, deck)
    for cards in placed:
        unseen &= ~cards
    any_number = range(len(deck.cards) + 1)
    piles: dict[tuple[range, ...], list[Card]] = defaultdict(list)
    for suit, cards in enumerate(deck.suits):
        limits = [any_number] * len(placed)
        for seat, dealt in enumerate(dealt_spades):
            if suit in lacking[seat]:
                limits[seat] = range(1)
            elif suit == SPADES and len(dealt) <= len(deck.cards) // len(placed):
                least, most = _spades_gained(view, deck, seat)
                known = (placed[seat] & cards).bit_count()
                limits[seat] = range(dealt.start + least - known, dealt.stop + most - known)
        piles[tuple(limits)] += cards_in(unseen & cards)
    return [Pile(cards, limits) for limits, cards in piles.items()]


def _spades_gained(view: View, deck: Deck, seat: int) -> tuple[int, int]:
    """The least and the most that passing can have added to another seat's spades."""
    passing = view.spades.passing
    if seat != partner_of(view.seat):
        gave = sum(each.given for each in passing.passes if each.giver == seat)
        return -gave, sum(each.given for each in passing.passes if each.receiver == seat)
    got, gave = (
        (parse_set(cards) & deck.suits[SPADES]).bit_count()
        for cards in (passing.cards_given, passing.cards_received)
    )
    return got - gave, got - gave


def _undo_passes(
    view: View, deck: Deck, hands: list[CardSet], rng: Random
) -> tuple[CardBytes, list[CardSet]]:
    """The cards passed, of which the opponents' are guessed, and the hands before that."""
    passing, passed = view.spades.passing, list[Card]()
    for each in reversed(passing.passes):
        if view.seat in (each.giver, each.receiver):
            names = passing.cards_given if each.giver == view.seat else passing.cards_received
            cards = [parse_card(name) for name in names]
        else:
            cards = _guess_pass(deck, hands[each.receiver], each.given, rng)
        hands[each.receiver] &= ~card_set(cards)
        hands[each.giver] |= card_set(cards)
        passed[:0] = cards
    return CardBytes(passed), hands


def _guess_pass(deck: Deck, hand: CardSet, count: int, rng: Random) -> list[Card]:
    """Random cards, with each number of spades equally likely, to fit the bids in few tries."""
    spades, others = cards_in(hand & deck.suits[SPADES]), cards_in(hand & ~deck.suits[SPADES])
    spade_count = rng.randint(max(count - len(others), 0), min(count, len(spades)))
    return rng.sample(spades, spade_count) + rng.sample(others, count - spade_count)


def _joined(some: list[CardSet], more: list[CardSet]) -> list[CardSet]:
    return [one | other for one, other in zip(some, more, strict=True)]
