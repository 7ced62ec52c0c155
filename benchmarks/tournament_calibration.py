"""Do the intervals and the sequential test keep their promises? Seeded, so the output repeats.

Usage: python -m benchmarks.tournament_calibration [RUNS]
"""

import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice, product
from statistics import fmean
from typing import NamedTuple

from cardtable.tournament.outcomes import Fault, GameOutcome, SeatOutcome, meetings
from cardtable.tournament.schedule import Schedule
from cardtable.tournament.stats.elo import Ratings, score_at
from cardtable.tournament.stats.shares import Share
from cardtable.tournament.stats.sprt import Decision, Sprt

Result = tuple[float, int]


@dataclass(frozen=True)
class Model:
    """A stand-in for a game. A seat's points are its cards, which a set shares, plus its play."""

    name: str
    sides: int
    # The spread of the cards, where that of the play is 1.
    luck: float
    # As in one deal of Stortok, all but the last are level.
    one_loser: bool = False

    def sets(self, dice: random.Random, skills: list[float]) -> Iterator[list[GameOutcome]]:
        schedule = Schedule(range(len(skills)), self.sides, self.sides)
        for number in count(1):
            cards = [dice.gauss(0, self.luck) for _ in range(self.sides)]
            games = []
            for seating in schedule.games(schedule.line_up(number)):
                worth = [dice.gauss(cards[seat] + skills[bot]) for seat, bot in enumerate(seating)]
                points = [-(w == min(worth)) if self.one_loser else round(w * 1000) for w in worth]
                seats = [
                    SeatOutcome(bot=bot, points=own, won=False, lost=False)
                    for bot, own in zip(seating, points, strict=True)
                ]
                games.append(GameOutcome(end="", seats=seats))
            yield games

    def population(self, size: int, lead: float = 0) -> list[Result]:
        """Results of sets for the first of two bots, to draw from. Their share is the truth."""
        sets = islice(self.sets(random.Random(self.name), [lead, 0]), size)
        results = [meetings(games)[0, 1] for games in sets]
        # Mirrored, equal bots score exactly a half.
        return results if lead else results + [(out_of - won, out_of) for won, out_of in results]


MODELS = (
    Model("two sides, no luck in the cards", 2, 0),
    Model("two sides, mostly luck", 2, 2),
    Model("four seats, ranked", 4, 1),
    Model("five seats, one loser", 5, 1, one_loser=True),
)


def share_of(results: list[Result]) -> Share:
    share = Share()
    for result in results:
        share.add(*result)
    return share


def coverage(population: list[Result], sets: int, runs: int) -> float:
    """How often the interval holds the true score."""
    dice, truth = random.Random(sets), share_of(population).value
    intervals = (share_of(dice.choices(population, k=sets)).interval() for _ in range(runs))
    return fmean(low <= truth <= high for low, high in intervals)


def sequential(
    test: Sprt, equal: list[Result], true_elo: float, runs: int
) -> list[tuple[Decision, int]]:
    """Each run's decision and length. Sweeps are mixed into equal bots' sets to make the lead."""
    dice, sweeps = random.Random(true_elo), 2 * score_at(true_elo) - 1
    ends = []
    for _ in range(runs):
        score = Share()
        while (decision := test.decision(score)) is None:
            won, out_of = dice.choice(equal)
            score.add(out_of if dice.random() < sweeps else won, out_of)
        ends.append((decision, score.sets))
    return ends


class Field(NamedTuple):
    """A tournament of several bots, of which the last may forfeit or come late."""

    name: str
    skills: list[float]
    sets: int
    # The share of its games that the last bot forfeits, in the first hand.
    forfeits: float = 0
    # Whether the last bot, and the first, miss two thirds of their sets.
    unequal: bool = False

    def played(self, pool: list[list[GameOutcome]], dice: random.Random) -> list[list[GameOutcome]]:
        """One run's sets, drawn from the pool."""
        last, sets = len(self.skills) - 1, []
        for games in dice.choices(pool, k=self.sets):
            if self.unequal and games[0].entrants & {0, last} and dice.random() < 2 / 3:
                continue
            quits = [last in game.entrants and dice.random() < self.forfeits for game in games]
            sets.append(
                [_forfeited(g, last) if q else g for g, q in zip(games, quits, strict=True)]
            )
        return sets


_SIX, _CLOSE = [0.5, 0.3, 0.1, -0.1, -0.3, 0.0], [0.05, 0.04, 0.03, 0.02, 0.01, 0.0]
FIELDS = (
    Field("six bots", _SIX, 300),
    Field("six, one forfeiting half its games", _SIX, 300, forfeits=0.5),
    Field("six nearly equal, one forfeiting half", _CLOSE, 300, forfeits=0.5),
    Field("six, with forfeits and an unequal schedule", _SIX, 300, forfeits=0.5, unequal=True),
    Field("twelve, with an unequal schedule", [n / 10 for n in range(12)], 600, unequal=True),
)


def _forfeited(game: GameOutcome, bot: int) -> GameOutcome:
    fault = Fault(cause="crash", detail="")
    seats = [s.changed(points=0, forfeit=fault if s.bot == bot else None) for s in game.seats]
    return game.changed(seats=seats)


def field_coverage(model: Model, field: Field, runs: int, pool_size: int) -> dict[str, float]:
    """How often what is said of the other bots holds the truth.

    Runs are drawn from a pool of sets. The truth is what the whole pool gives, with an equal
    schedule and no forfeits.
    """
    dice, bots = random.Random(field.name), range(len(field.skills))
    pool = list(islice(model.sets(dice, field.skills), pool_size))
    truth, true_scores = _ratings(pool).fit(bots), _head_to_head(pool)
    true_order = sorted(bots, key=lambda bot: -truth[bot].elo)
    covered: dict[str, list[bool]] = {"Elo": [], "head to head": [], "rank": []}
    for _ in range(runs):
        sets = field.played(pool, dice)
        fitted = _ratings(sets).fit(bots)
        for bot in bots[:-1]:
            _, low, high, best, worst = fitted[bot]
            covered["Elo"].append(low <= truth[bot].elo <= high)
            covered["rank"].append(best <= _true_rank(field, true_order, bot) <= worst)
        low, high = _head_to_head(sets).interval()
        covered["head to head"].append(low <= true_scores.value <= high)
    return {figure: fmean(results) for figure, results in covered.items()}


def _true_rank(field: Field, order: list[int], bot: int) -> int:
    """Forfeits count against their own bot, and half its games put it last."""
    return [each for each in order if not field.forfeits or each != len(order) - 1].index(bot) + 1


def _ratings(sets: list[list[GameOutcome]]) -> Ratings:
    ratings = Ratings()
    for games in sets:
        ratings.add(games)
    return ratings


def _head_to_head(sets: list[list[GameOutcome]]) -> Share:
    """The first bot's score against the third."""
    together = (meetings(games) for games in sets if games[0].entrants >= {0, 2})
    return share_of([results[0, 2] for results in together if (0, 2) in results])


def pairs(runs: int) -> None:
    sizes, test = (30, 100, 1000), Sprt(elo0=0, elo1=30)
    print(f"{runs:,} runs each. Coverage at {sizes} sets; SPRT 0,30 with alpha = beta = 0.05.\n")
    for model in MODELS:
        equal, unequal = model.population(5000), model.population(5000, lead=0.5)
        cells = [", ".join(f"{coverage(p, n, runs):.1%}" for n in sizes) for p in (equal, unequal)]
        for true_elo, wrong in ((test.elo0, "H1"), (test.elo1, "H0")):
            ends = sequential(test, equal, true_elo, runs)
            errors = fmean(decision == wrong for decision, _ in ends)
            cells.append(f"wrong {wrong} {errors:.1%} in {fmean(n for _, n in ends):.0f} sets")
        print(f"{model.name} | equal {cells[0]} | unequal {' | '.join(cells[1:])}", flush=True)


def fields(runs: int) -> None:
    print(f"\n{runs:,} runs each. Coverage for the bots that do not forfeit.\n")
    for model, field in product(MODELS[1:3], FIELDS):
        found = field_coverage(model, field, runs, pool_size=9900)
        cells = " | ".join(f"{figure} {rate:.1%}" for figure, rate in found.items())
        print(f"{model.name} | {field.name} | {cells}", flush=True)


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 4000
    pairs(size)
    fields(size // 10)
