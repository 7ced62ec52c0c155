"""Plays moves out on the same guesses, until more would gain little or the budget is spent."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

GUESSES_PER_LAP = 64
# Making a guess takes about as long as this many playouts.
GUESS_COST = 4
# A move is dropped once it trails the leader by this many standard errors. Each guess is made from
# the last, so the true errors are up to twice those that are worked out here.
CLEARLY_WORSE = 4.0
# The first move is never dropped before this many guesses, so that the others' risks can show.
FAIR_TRIAL = 192
# The race ends when doubling its playouts could gain less than this for each, in winning chances.
# So moves that hardly differ are decided at once, and the time goes to those that swing a game.
WORTH_OF_A_PLAYOUT = 4e-8
# At the end, a move that trails by at most this many standard errors counts as equal to the leader.
AS_GOOD = 0.3
# An earlier move is preferred: the leader is assumed to have one loss of this many points that
# no guess has shown yet.
UNSEEN_LOSS = 30


class Lap(NamedTuple):
    # Two arrays with a row for each guess and a column for each move.
    outcomes: Any
    disasters: Any
    # How much one point of score adds to an outcome.
    point: float


def best_move(
    handicaps: dict[int, float], playouts: int, run: Callable[[Any, int], Lap], risk: float
) -> int:
    """The first move that is as good as any, after each has had its handicap in points taken off.

    `run` plays an array of moves out on so many new guesses. `risk` is the further handicap of a
    move that has led to a disaster which another move avoided.
    """
    moves, docked = np.array(list(handicaps)), np.array(list(handicaps.values()))
    outcomes, risky = np.empty((0, len(moves))), np.zeros(len(moves), bool)
    points = []
    while len(moves) > 1:
        cost = len(moves) + GUESS_COST
        guesses = min(max(playouts // cost, 1), GUESSES_PER_LAP)
        playouts -= guesses * cost
        lap = run(moves, guesses)
        outcomes = np.vstack([outcomes, lap.outcomes])
        avoidable = ~lap.disasters.all(axis=1)
        risky |= lap.disasters[avoidable].any(axis=0)
        points.append(lap.point)

        point, tried = sum(points) / len(points), len(outcomes)
        means = outcomes.mean(axis=0) - point * (docked + risk * risky)
        leader = means.argmax()
        errors = (outcomes - outcomes[:, [leader]]).std(axis=0) / tried**0.5
        gaps = means[leader] - means
        gaps[:leader] -= point * UNSEEN_LOSS / tried
        is_settled = _expected_loss(gaps, errors) < WORTH_OF_A_PLAYOUT * tried * cost
        if playouts < cost * GUESSES_PER_LAP / 2 or (is_settled and tried >= FAIR_TRIAL):
            return int(moves[np.argmax(gaps <= AS_GOOD * errors)])
        running = gaps < CLEARLY_WORSE * errors
        running[leader] = True
        running[0] |= tried < FAIR_TRIAL
        moves, docked, risky = moves[running], docked[running], risky[running]
        outcomes = outcomes[:, running]
    return int(moves[0])


def _expected_loss(gaps: Any, errors: Any) -> float:
    """What choosing now loses on average, by a close fit to the normal loss integral."""
    z = np.abs(gaps) / (errors + 1e-12)
    return float(np.sum(errors * 0.4 * np.exp(-z * z / 2) / (1 + 1.25 * z + z * z)))
