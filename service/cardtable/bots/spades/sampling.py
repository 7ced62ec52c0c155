"""Guesses the hidden hands.

A Markov chain passes cards between them. It never gives a seat a suit that it has failed to
follow, or moves a card that was passed, and it favours hands that explain what each seat did.
"""

from dataclasses import dataclass, field
from math import log
from typing import Any

from cardtable.bots.dice import Dice, any_of, fraction
from cardtable.bots.portable import count, portable
from cardtable.bots.spades.style import Style
from cardtable.bots.spades.surprise import bid_surprise, play_chances
from cardtable.bots.spades.table import NO_BID, Table, partner_of, play, seat_after

MOST_CARDS = 54
# Rows of the array of tables: row `i` is the table before the hand's card `i` was played, and
# row `BEFORE_BID + s` is the table before seat `s` bid.
BEFORE_BID = MOST_CARDS
HISTORY_ROWS = BEFORE_BID + 4

# The surprise of a hand that has not been rated, which any rated one replaces.
UNRATED = 1000.0
# The chance that a seat plays by the rules of thumb, before it has played a card.
PLAYERS_BY_RULE = 0.4


@dataclass(slots=True)
class Guess:
    # The hand's cards so far, in the order played.
    played: list[int] = field(default_factory=lambda: [0] * MOST_CARDS)
    played_count: int = 0
    # The cards that the seat to move has passed to its partner, and not had back.
    with_partner: int = 0
    hidden_seats: int = 0
    hands: list[int] = field(default_factory=lambda: [0] * 4)
    surprise: list[float] = field(default_factory=lambda: [0.0] * 4)
    # The chance that each seat plays by the rules of thumb, given that hand.
    by_rule: list[float] = field(default_factory=lambda: [0.0] * 4)
    proposed: list[int] = field(default_factory=lambda: [0] * 4)
    proposed_surprise: list[float] = field(default_factory=lambda: [0.0] * 4)
    proposed_by_rule: list[float] = field(default_factory=lambda: [0.0] * 4)


@portable
def recall(tables: list[Table], guess: Guess) -> None:
    """Fills in the table before each bid and each card, starting from row 0."""
    seat = tables[0].dealer
    for _ in range(tables[0].seats):
        seat = seat_after(tables[0], seat)
        tables[BEFORE_BID + seat] = tables[0]
        table = tables[BEFORE_BID + seat]
        table.turn = later = seat
        while True:
            if not table.blind[later]:
                table.bids[later] = NO_BID
            if later == table.dealer:
                break
            later = seat_after(table, later)
    for index in range(guess.played_count):
        tables[index + 1] = tables[index]
        play(tables[index + 1], guess.played[index])


@portable
def start_afresh(now: Table, guess: Guess, dice: Dice) -> None:
    """Deals the hidden cards, and passes them round until every seat may hold its own."""
    hidden = now.unplayed & ~now.hands[now.turn]
    guess.hidden_seats = 0
    seat = now.turn
    for place in range(now.seats):
        guess.hands[seat] = now.hands[seat]
        held = now.tricks_left - (place >= now.seats - now.played)
        held += now.passed[partner_of(now, seat)] - now.passed[seat]
        for _ in range(held - count(now.hands[seat])):
            card = 1 << any_of(dice, hidden)
            hidden &= ~card
            guess.hands[seat] |= card
            guess.hidden_seats |= 1 << seat
        guess.surprise[seat] = UNRATED if guess.hidden_seats >> seat & 1 else 0.0
        seat = seat_after(now, seat)
    misfits = MOST_CARDS
    # The limit matters only for a view that no real deal fits.
    for _ in range(100_000):
        _propose(guess, dice)
        left = _misfits(now, guess)
        if left <= misfits:
            misfits = left
            for seat in range(now.seats):
                guess.hands[seat] = guess.proposed[seat]
        if misfits == 0:
            break


@portable
def wander(
    tables: list[Table], style: Style, weights: Any, guess: Guess, dice: Dice, steps: int
) -> None:
    """Takes Metropolis steps from one fitting guess to another."""
    now = tables[guess.played_count]
    for _ in range(steps):
        _propose(guess, dice)
        if _misfits(now, guess):
            continue
        # The total surprise that the changed hands may have if the proposal is to be accepted.
        # Each rated hand uses some up, so a bad proposal is rejected before all are rated.
        allowance, changed = -log(fraction(dice)), 0
        for seat in range(now.seats):
            if guess.proposed[seat] != guess.hands[seat]:
                allowance += guess.surprise[seat]
                changed |= 1 << seat
        for seat in range(now.seats):
            if changed >> seat & 1 and allowance > 0:
                _rate(tables, style, weights, guess, seat)
                allowance -= guess.proposed_surprise[seat]
        for seat in range(now.seats):
            if changed >> seat & 1 and allowance > 0:
                guess.hands[seat] = guess.proposed[seat]
                guess.surprise[seat] = guess.proposed_surprise[seat]
                guess.by_rule[seat] = guess.proposed_by_rule[seat]


@portable
def _propose(guess: Guess, dice: Dice) -> None:
    """Swaps two cards, or sometimes rotates three: swaps alone cannot get round some voids."""
    for seat in range(4):
        guess.proposed[seat] = guess.hands[seat]
    first = any_of(dice, guess.hidden_seats)
    others = guess.hidden_seats & ~(1 << first)
    card = 1 << any_of(dice, guess.hands[first])
    guess.proposed[first] &= ~card
    for _ in range(min(count(others), 1 if fraction(dice) < 0.8 else 2)):
        seat = any_of(dice, others)
        others &= ~(1 << seat)
        passed_on = 1 << any_of(dice, guess.hands[seat])
        guess.proposed[seat] ^= card | passed_on
        card = passed_on
    guess.proposed[first] |= card


@portable
def _misfits(now: Table, guess: Guess) -> int:
    wrong = guess.with_partner & now.unplayed & ~guess.proposed[partner_of(now, now.turn)]
    for seat in range(now.seats):
        wrong |= guess.proposed[seat] & now.lacks[seat]
    return count(wrong)


@portable
def _rate(tables: list[Table], style: Style, weights: Any, guess: Guess, seat: int) -> None:
    """Works out how odd the seat's bid and plays look, if it holds the proposed hand."""
    hand = guess.proposed[seat]
    by_rule, by_policy = PLAYERS_BY_RULE, 1 - PLAYERS_BY_RULE
    for index in range(guess.played_count - 1, -1, -1):
        table = tables[index]
        if table.turn == seat:
            hand |= 1 << guess.played[index]
            table.hands[seat] = hand
            chances = play_chances(table, style, weights, guess.played[index])
            by_rule *= chances[0]
            by_policy *= chances[1]
    table = tables[BEFORE_BID + seat]
    table.hands[seat] = hand
    at_bid = bid_surprise(table, style, tables[0].bids[seat])
    guess.proposed_surprise[seat] = at_bid - log(by_rule + by_policy)
    guess.proposed_by_rule[seat] = by_rule / (by_rule + by_policy)
