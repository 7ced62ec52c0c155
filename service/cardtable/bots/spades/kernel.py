"""The compiled playouts of Spades."""

from typing import Any

from cardtable.bots.compiler import kernel
from cardtable.bots.dice import Dice, fraction
from cardtable.bots.portable import portable
from cardtable.bots.spades.bidding import choose_bid
from cardtable.bots.spades.endgame import SOLVED_TRICKS, SOLVER_ROWS, Solver, solve
from cardtable.bots.spades.nil_risk import choose_pass
from cardtable.bots.spades.nils import standing_nils
from cardtable.bots.spades.outlook import outlook, score_hand, worth_of_a_point
from cardtable.bots.spades.policy import play_tricks
from cardtable.bots.spades.sampling import HISTORY_ROWS, Guess, recall, start_afresh, wander
from cardtable.bots.spades.style import Style
from cardtable.bots.spades.table import (
    NO_BID,
    NOBODY,
    Table,
    give,
    next_giver,
    play,
    rivals_of,
    seat_after,
    start_play,
)

# After the history, the array of tables has rows to work on. Playouts use the first.
ROWS = HISTORY_ROWS + SOLVER_ROWS

# A move is a card; or, while bidding, a number of tricks or one of these.
TAKE_BLIND = 20
DECLINE_BLIND = 21

# The Markov chain's steps between guesses. Late in a hand more are needed, since voids reject most.
STEPS, STEPS_NEAR_THE_END = 7, 16
# The burn-in: a new chain runs for this many guesses' steps before its first guess is used.
WARM_UP_GUESSES = 10


@portable
def bid_and_pass(table: Table, style: Style) -> None:
    """Makes the bids and passes that are still to come, by the rules of thumb."""
    table.turn = table.dealer
    for _ in range(table.seats):
        table.turn = seat_after(table, table.turn)
        if table.bids[table.turn] == NO_BID:
            table.bids[table.turn] = choose_bid(table, style)
    while next_giver(table) != NOBODY:
        table.turn = next_giver(table)
        give(table, choose_pass(table, style))
    start_play(table)


@portable
def open_with(table: Table, style: Style, move: int) -> None:
    """Makes a move that comes before the first trick, and then all the others that do."""
    seat = table.turn
    if table.bids[seat] != NO_BID:
        give(table, move)
    elif move == TAKE_BLIND:
        table.blind[seat], table.bids[seat] = 1, table.blind_bid
    elif move != DECLINE_BLIND:
        table.bids[seat] = move
    bid_and_pass(table, style)


@kernel
def play_out(
    tables: list[Table],
    styles: list[Style],
    weights: Any,
    guesses: list[Guess],
    solvers: list[Solver],
    dices: list[Dice],
    moves: list[int],
    outcomes: Any,
    lost_nils: Any,
) -> float:
    """Fills in each move's outlook, a row a guess, and whether it cost the side a nil.

    Returns what a point is worth.
    """
    style, guess, dice = styles[0], guesses[0], dices[0]
    if not guess.hidden_seats:
        recall(tables, guess)
    now, table = tables[guess.played_count], tables[HISTORY_ROWS]
    side = now.turn % now.sides
    in_play = now.bids[now.turn] != NO_BID and next_giver(now) == NOBODY
    nils = standing_nils(now) & ~rivals_of(now, now.turn) if in_play else 0
    # The exact solution's weight. Real players cannot see all the cards, so playouts count too.
    trust = 1 / now.sides if now.tricks_left <= SOLVED_TRICKS else 0.0
    steps = STEPS_NEAR_THE_END if now.tricks_left <= SOLVED_TRICKS else STEPS
    worth = 0.0
    start_afresh(now, guess, dice)
    for row in range(len(outcomes)):
        wander(tables, style, weights, guess, dice, steps if row else steps * WARM_UP_GUESSES)
        by_rule = 0
        for seat in range(now.seats):
            by_rule |= (fraction(dice) < guess.by_rule[seat]) << seat
        for column in range(len(moves)):
            tables[HISTORY_ROWS] = now
            for seat in range(now.seats):
                table.hands[seat] = guess.hands[seat]
            if in_play:
                play(table, moves[column])
            else:
                open_with(table, style, moves[column])
            solved = solve(tables, HISTORY_ROWS, solvers[0], side) if trust else 0.0
            play_tricks(table, style, weights, by_rule)
            lost_nils[row, column] = nils & ~standing_nils(table) != 0
            score_hand(table)
            outcomes[row, column] = trust * solved + (1 - trust) * outlook(table, side)
        worth += worth_of_a_point(table, side)
    return worth / len(outcomes)
