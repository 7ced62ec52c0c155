"""Elo ratings: a Bradley-Terry fit, with errors clustered by set.

The fit has two steps, so that a forfeit costs its own bot and tells nothing about any other. First,
each bot's *strength* is fitted to the games that were played to the end. Then its *rating* is the
one that explains its results against those strengths, with its own forfeits counted as losses.
For a bot that never forfeits, the two are the same.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from cardtable.tournament.outcomes import GameOutcome, meetings
from cardtable.tournament.stats.shares import CONFIDENCE, holm

Array = NDArray[np.float64]
# For each bot and opponent, how many times they were compared.
_Counts = tuple[tuple[tuple[int, int], int], ...]

_ELO_PER_LOGIT = 400 / math.log(10)


class Rating(NamedTuple):
    elo: float
    low: float
    high: float
    # The ranks that the results do not rule out, counting from 1.
    best_rank: int
    worst_rank: int


def score_at(elo: float) -> float:
    """The score expected of a bot that leads by this much."""
    return float(scipy.special.expit(elo / _ELO_PER_LOGIT))


def elo_at(score: float) -> float | None:
    """The lead that a score implies; None where it has no limit."""
    return _ELO_PER_LOGIT * math.log(score / (1 - score)) if 0 < score < 1 else None


class _Table:
    """Sums over the sets in which the same bots met, and forfeited, equally often."""

    def __init__(self, finished: _Counts, forfeited: _Counts) -> None:
        self.bots = sorted({bot for pair, _ in finished + forfeited for bot in pair})
        self.finished, self.forfeited = self._matrix(finished), self._matrix(forfeited)
        self.sets = 0
        self.won = np.zeros(len(self.bots))
        self.won_products = np.zeros((len(self.bots),) * 2)

    def add(self, won: Array) -> None:
        self.sets += 1
        self.won += won
        self.won_products += np.outer(won, won)

    def _matrix(self, counts: _Counts) -> Array:
        matrix = np.zeros((len(self.bots),) * 2)
        for (bot, other), count in counts:
            matrix[self.bots.index(bot), self.bots.index(other)] = count
        return matrix


class Ratings:
    def __init__(self) -> None:
        self._tables: dict[tuple[_Counts, _Counts], _Table] = {}
        self._took_points: set[tuple[int, int]] = set()

    def add(self, games: Sequence[GameOutcome]) -> None:
        """One set."""
        finished = meetings(game for game in games if game.forfeited_bot is None)
        forfeited = Counter(
            (bot, other)
            for game in games
            if (culprit := game.forfeited_bot) is not None
            for bot, other, _ in game.comparisons()
            if bot == culprit
        )
        counts = tuple(sorted((pair, count) for pair, (_, count) in finished.items()))
        key = counts, tuple(sorted(forfeited.items()))
        if key not in self._tables:
            self._tables[key] = _Table(*key)
        table = self._tables[key]
        won = np.zeros(len(table.bots))
        for (bot, other), (points, _) in finished.items():
            won[table.bots.index(bot)] += points
            if points:
                self._took_points.add((bot, other))
        table.add(won)

    def are_bounded(self, ranked: Sequence[int]) -> bool:
        """False if some bots took nothing from the rest, so that the prior alone limits the gap."""
        size = max(self._everyone(ranked)) + 1
        took = np.zeros((size, size), bool)
        for pair in self._took_points:
            took[pair] = True
        _, groups = scipy.sparse.csgraph.connected_components(took, connection="strong")
        return len(set(groups[list(ranked)])) == 1

    def fit(self, ranked: Sequence[int]) -> dict[int, Rating]:
        """The ratings of those bots, whose mean strength is 0. Other bots are only opponents."""
        fit = _Fit(self._everyone(ranked), [self._tables[key] for key in sorted(self._tables)])
        rows = [fit.bots.index(bot) for bot in ranked]
        # A bot that has finished no game has no known strength, and would only blur the mean.
        known = [row for row in rows if fit.has_finished[row]]
        ratings, covariance = fit.centred_on(known if len(known) > 1 else rows)
        ratings, covariance = ratings[rows], covariance[np.ix_(rows, rows)]
        freedom, variances = np.maximum(fit.sets[rows] - 1, 1), np.diag(covariance)
        margins = np.sqrt(variances) * scipy.special.stdtrit(freedom, (1 + CONFIDENCE) / 2)
        gaps = np.subtract.outer(ratings, ratings)
        errors = np.sqrt(np.maximum(np.add.outer(variances, variances) - 2 * covariance, 1e-18))
        tails = scipy.special.stdtr(np.minimum.outer(freedom, freedom), -np.abs(gaps) / errors)
        found = {}
        for n, bot in enumerate(ranked):
            # Adjusted, since the range is wrong if any one of the bot's comparisons is.
            p_values = np.array(holm(list(2 * np.delete(tails[n], n))))
            clear = np.delete(gaps[n], n)[p_values < 1 - CONFIDENCE]
            elo, margin = float(ratings[n]) * _ELO_PER_LOGIT, float(margins[n]) * _ELO_PER_LOGIT
            ranks = 1 + int((clear < 0).sum()), len(ranked) - int((clear > 0).sum())
            found[bot] = Rating(elo, elo - margin, elo + margin, *ranks)
        return found

    def _everyone(self, ranked: Iterable[int]) -> list[int]:
        return sorted({*ranked, *(bot for table in self._tables.values() for bot in table.bots)})


class _Fit:
    """Strengths and ratings, in logits. Matrices have a row for a bot, a column for its opponent.

    The prior is one imagined set a bot, half wholly won and half wholly lost, so that no rating is
    infinite or certain.
    """

    def __init__(self, bots: list[int], tables: list[_Table]) -> None:
        self.bots, size = bots, len(bots)
        self._tables = [(table, np.searchsorted(bots, table.bots)) for table in tables]
        self.sets, won = np.zeros((2, size))
        finished, forfeited = np.zeros((2, size, size))
        for table, rows in self._tables:
            self.sets[rows] += table.sets * (table.finished + table.forfeited).any(axis=1)
            won[rows] += table.won
            finished[np.ix_(rows, rows)] += table.sets * table.finished
            forfeited[np.ix_(rows, rows)] += table.sets * table.forfeited
        self.has_finished = finished.sum(axis=1) > 0
        self._set_size = max(((t.finished + t.forfeited).max() for t in tables), default=1)
        prior = (1 - np.eye(size)) * self._set_size / (size - 1)
        self._won, self._finished = won + prior.sum(axis=1) / 2, finished + prior
        self._charged = self._finished + forfeited
        self._strengths = _newton(np.zeros(size), self._strength_step)
        self._ratings = _newton(self._strengths, self._rating_step)

    def centred_on(self, rows: list[int]) -> tuple[Array, Array]:
        """The ratings less the mean strength of some bots, and their sandwich covariance."""
        size = len(self.bots)
        inverse = self._inverse_information(_chances(self._strengths, self._strengths))
        chances = _chances(self._ratings, self._strengths)
        weights = self._charged * chances * (1 - chances)
        # How each rating moves with the surplus wins in the first step, and in the second.
        influence = np.hstack([weights @ inverse, np.eye(size)]) / weights.sum(axis=1)[:, None]
        influence[:, :size] -= inverse[rows].mean(axis=0)
        centred = self._ratings - self._strengths[rows].mean()
        return centred, influence @ self._spread() @ influence.T

    def _strength_step(self, strengths: Array) -> Array:
        chances = _chances(strengths, strengths)
        surplus = self._won - (self._finished * chances).sum(axis=1)
        step: Array = self._inverse_information(chances) @ surplus
        return step

    def _rating_step(self, ratings: Array) -> Array:
        chances = _chances(ratings, self._strengths)
        surplus = self._won - (self._charged * chances).sum(axis=1)
        step: Array = surplus / (self._charged * chances * (1 - chances)).sum(axis=1)
        return step

    def _inverse_information(self, chances: Array) -> Array:
        weights = self._finished * chances * (1 - chances)
        # Only differences are determined. This inverse is the one that keeps the mean at 0.
        shift = 1 / len(self.bots)
        return np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + shift) - shift

    def _spread(self) -> Array:
        """Sums over sets of the products of surplus wins: the first step's, then the second's."""
        size = len(self.bots)
        first, second = (_chances(own, self._strengths) for own in (self._strengths, self._ratings))
        spread = np.block(
            [[self._prior_spread(a, b) for b in (first, second)] for a in (first, second)]
        )
        for table, rows in self._tables:
            block, both = np.ix_(rows, rows), np.concatenate([rows, rows + size])
            charged = table.finished + table.forfeited
            expected = np.vstack([table.finished * first[block], charged * second[block]]).sum(1)
            cross = np.outer(np.tile(table.won, 2), expected)
            products = np.tile(table.won_products, (2, 2)) - cross - cross.T
            spread[np.ix_(both, both)] += products + table.sets * np.outer(expected, expected)
        return spread

    def _prior_spread(self, one: Array, other: Array) -> Array:
        """The imagined sets' part of `_spread`, given the chances of each of the two steps."""
        size = len(self.bots)
        one, other, apart = one - 0.5, other - 0.5, 1 - np.eye(size)
        own = np.diag((apart * (one * other + 0.25)).sum(axis=1))
        spread: Array = (own + apart * (one * other.T - 0.25)) * self._set_size**2 / (size - 1)
        return spread


def _chances(own: Array, opponents: Array) -> Array:
    return scipy.special.expit(np.subtract.outer(own, opponents))


def _newton(start: Array, step_from: Callable[[Array], Array]) -> Array:
    """Newton's method, with steps of one logit at most."""
    values = start
    for _ in range(200):
        step = step_from(values)
        longest = float(np.abs(step).max())
        if longest < 1e-9:
            break
        values = values + step / max(longest, 1)
    return values
