"""Do the intervals and the sequential test keep their promises? Seeded, so the output repeats.

Usage: python -m benchmarks.tournament_calibration [RUNS]
"""

import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from statistics import fmean

from cardtable.tournament.outcomes import GameOutcome, SeatOutcome, SetOutcome
from cardtable.tournament.schedule import Schedule
from cardtable.tournament.stats.elo import score_at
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

    def sets(self, dice: random.Random, skills: list[float]) -> Iterator[SetOutcome]:
        schedule = Schedule(len(skills), self.sides, self.sides)
        for number in count(1):
            cards = [dice.gauss(0, self.luck) for _ in range(self.sides)]
            games = []
            for seating in schedule.seatings(number):
                worth = [dice.gauss(cards[seat] + skills[bot]) for seat, bot in enumerate(seating)]
                points = [-(w == min(worth)) if self.one_loser else round(w * 1000) for w in worth]
                seats = [
                    SeatOutcome(bot=bot, points=own, won=False, lost=False)
                    for bot, own in zip(seating, points, strict=True)
                ]
                games.append(GameOutcome(end="", seats=seats))
            yield SetOutcome(number=number, games=games)

    def population(self, size: int, lead: float = 0) -> list[Result]:
        """Results of sets for the first of two bots, to draw from. Their share is the truth."""
        sets = islice(self.sets(random.Random(self.name), [lead, 0]), size)
        results = [outcome.meetings()[0, 1] for outcome in sets]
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


def main(runs: int) -> None:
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


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 4000)
