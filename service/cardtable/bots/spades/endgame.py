"""Solves the last tricks of a deal exactly, with every hand face up and all rivals cooperating."""

from dataclasses import dataclass, field
from math import inf

from cardtable.bots.portable import lowest, portable
from cardtable.bots.spades.outlook import outlook, score_hand
from cardtable.bots.spades.table import Table, distinct_cards, legal_cards, play

SOLVED_TRICKS = 4
# The rows of tables that a solution works on: one before each card, and one after the last.
SOLVER_ROWS = 4 * SOLVED_TRICKS + 1
_SPAN = SOLVED_TRICKS + 1


@dataclass(slots=True)
class Solver:
    """The stack of an alpha-beta search, since portable code cannot call itself."""

    untried: list[int] = field(default_factory=lambda: [0] * SOLVER_ROWS)
    alpha: list[float] = field(default_factory=lambda: [0.0] * SOLVER_ROWS)
    beta: list[float] = field(default_factory=lambda: [0.0] * SOLVER_ROWS)
    # The outlook after each way of sharing the tricks, or 0 until it is needed.
    outlooks: list[float] = field(default_factory=lambda: [0.0] * _SPAN**3)


@portable
def solve(tables: list[Table], first: int, solver: Solver, side: int) -> float:
    """The best outlook that a side can force from row `first`, which is left as it is."""
    depth = 0
    solver.alpha[0], solver.beta[0] = -inf, inf
    solver.untried[0] = distinct_cards(tables[first], legal_cards(tables[first]))
    while True:
        table, cards = tables[first + depth], solver.untried[depth]
        alpha, beta = solver.alpha[depth], solver.beta[depth]
        if cards and alpha < beta:
            solver.untried[depth] = cards & cards - 1
            depth += 1
            tables[first + depth] = table
            after = tables[first + depth]
            play(after, lowest(cards))
            solver.untried[depth] = distinct_cards(after, legal_cards(after))
            solver.alpha[depth], solver.beta[depth] = alpha, beta
            continue
        if table.tricks_left:
            value = alpha if _moves_for(table, side) else beta
        else:
            value = _final_outlook(table, solver, side)
        if depth == 0:
            return value
        depth -= 1
        if _moves_for(tables[first + depth], side):
            solver.alpha[depth] = max(solver.alpha[depth], value)
        else:
            solver.beta[depth] = min(solver.beta[depth], value)


@portable
def _moves_for(table: Table, side: int) -> bool:
    return table.turn == side or table.turn == side + table.sides


@portable
def _final_outlook(table: Table, solver: Solver, side: int) -> float:
    share = table.won[0] % _SPAN + _SPAN * (table.won[1] % _SPAN + _SPAN * (table.won[2] % _SPAN))
    if solver.outlooks[share] == 0:
        score_hand(table)
        solver.outlooks[share] = outlook(table, side)
    return solver.outlooks[share]
