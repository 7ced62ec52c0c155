"""Plays moves out on the same guesses, until one is clearly best or the budget is spent."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

GUESSES_PER_LAP = 64
# Making a guess takes about as long as this many playouts.
GUESS_COST = 4
# A move is dropped once it trails the leader by this many standard errors.
CLEARLY_WORSE = 2.8
# The first move is never dropped before this many guesses, so that the others' risks can show.
FAIR_TRIAL = 192
# At the end, a move that trails by at most this many standard errors counts as equal to the leader.
AS_GOOD = 0.7
# An earlier move is preferred: the leader is assumed to have one loss of this many points that
# no guess has shown yet.
UNSEEN_LOSS = 100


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
        if playouts < cost * GUESSES_PER_LAP / 2:
            return int(moves[np.argmax(gaps <= AS_GOOD * errors)])
        running = gaps < CLEARLY_WORSE * errors
        running[leader] = True
        running[0] |= tried < FAIR_TRIAL
        moves, docked, risky = moves[running], docked[running], risky[running]
        outcomes = outcomes[:, running]
    return int(moves[0])
