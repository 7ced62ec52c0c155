"""Running totals, whose size does not depend on the number of sets."""

from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple, Self

from cardtable.tournament.games import profile
from cardtable.tournament.outcomes import FILLER, Cause, Fault, GameOutcome, SetOutcome, meetings
from cardtable.tournament.plan import Plan
from cardtable.tournament.stats.elo import Ratings
from cardtable.tournament.stats.lead import Lead
from cardtable.tournament.stats.shares import Share
from cardtable.tournament.stats.sprt import Decision

EXAMPLES_KEPT = 3


class SetMark(NamedTuple):
    """Enough of a set to find its records."""

    number: int
    games: int
    moves: int


class Example(NamedTuple):
    mark: SetMark
    game_number: int
    seat: int
    fault: Fault


@dataclass
class Faults:
    count: int = 0
    examples: list[Example] = field(default_factory=list)

    def add(self, example: Example) -> None:
        self.count += 1
        if len(self.examples) < EXAMPLES_KEPT:
            self.examples.append(example)


@dataclass
class BotTally:
    score: Share = field(default_factory=Share)
    wins: Share = field(default_factory=Share)
    losses: Share = field(default_factory=Share)
    sets: int = 0
    games: int = 0
    moves: int = 0
    seconds: float = 0
    counts: Counter[str] = field(default_factory=Counter)
    forfeits: defaultdict[Cause, Faults] = field(default_factory=lambda: defaultdict(Faults))
    excused: Faults = field(default_factory=Faults)
    # Its lowest leads over its average opponent, in points a hand, lowest first.
    worst_sets: list[tuple[float, SetMark]] = field(default_factory=list)

    @property
    def forfeit_count(self) -> int:
        return sum(faults.count for faults in self.forfeits.values())

    @property
    def never_moved(self) -> bool:
        """Whether it failed every time that it was asked, so that its play is unknown."""
        return bool(self.forfeits) and not self.moves


class Tally:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        # All the sets that have been played; the other totals leave out those that do not count.
        self.played = 0
        self.sets = self.games = self.moves = 0
        self.bots = [BotTally() for _ in plan.bots]
        # The first bot's score and lead against the second, which comes later in the plan.
        self.pairs: defaultdict[tuple[int, int], Share] = defaultdict(Share)
        self.leads: defaultdict[tuple[int, int], Lead] = defaultdict(Lead)
        self.ratings = Ratings()
        # For each withdrawn bot, how many sets went with it.
        self.withdrawn_sets: Counter[str] = Counter()

    @classmethod
    def of(cls, plan: Plan, outcomes: Iterable[SetOutcome]) -> Self:
        tally = cls(plan)
        for outcome in outcomes:
            tally.add(outcome)
        return tally

    @property
    def tested_score(self) -> Share:
        """What a sequential test judges: the first of the two bots' score against the second."""
        first, second = self.plan.ranked
        share = self.pairs.get((min(first, second), max(first, second)), Share())
        return share if first < second else share.opposite()

    @property
    def decision(self) -> Decision | None:
        return self.plan.sprt.decision(self.tested_score) if self.plan.sprt else None

    @property
    def sets_left(self) -> int:
        """How many more this run, which may be a shard, has to play at most."""
        return 0 if self.decision else len(self.plan.set_numbers) - self.played

    @property
    def complete(self) -> bool:
        """Whether the whole tournament has nothing left to play."""
        return self.played >= self.plan.sets or self.decision is not None

    def add(self, outcome: SetOutcome) -> None:
        self.played += 1
        games, entrants = outcome.games, sorted(outcome.games[0].entrants)
        if not self.plan.counts(outcome.number):
            bots = (self.plan.bots[bot] for bot in entrants)
            self.withdrawn_sets.update(bot.name for bot in bots if bot.withdrawn)
            return
        moves = sum(seat.moves for game in games for seat in game.seats)
        mark = SetMark(outcome.number, len(games), moves)
        self.sets += 1
        self.games += len(games)
        self.moves += moves
        self.ratings.add(games)
        for (bot, other), result in meetings(games).items():
            if bot < other:
                self.pairs[bot, other].add(*result)
        self._add_seats(games, mark)
        self._add_leads(games, mark)
        for bot in entrants:
            self._add_results(bot, games)

    def _add_results(self, bot: int, games: list[GameOutcome]) -> None:
        tally = self.bots[bot]
        tally.sets += 1
        tally.games += len(games)
        if not (telling := [game for game in games if not game.is_bystander(bot)]):
            return
        points = [won for game in telling for one, _, won in game.comparisons() if one == bot]
        seats = [seat for game in telling for seat in game.seats if seat.bot == bot]
        tally.score.add(sum(points), len(points))
        tally.wins.add(sum(seat.won for seat in seats), len(seats))
        tally.losses.add(sum(seat.lost for seat in seats), len(seats))
        for seat in seats:
            tally.counts.update(seat.counts)

    def _add_leads(self, games: list[GameOutcome], mark: SetMark) -> None:
        scored = [(game.forfeited_bot, *self._points_and_hands(game)) for game in games]
        # For each bot, the sums of its leads over every opponent, and of the hands in them.
        points_ahead: defaultdict[int, Fraction] = defaultdict(Fraction)
        hands_compared: Counter[int] = Counter()
        for bot, other in combinations(sorted(games[0].entrants), 2):
            telling = [each for each in scored if each[0] in (None, bot, other)]
            lead = sum((points[bot] - points[other] for _, points, _ in telling), Fraction())
            hands = sum(hands for *_, hands in telling)
            self.leads[bot, other].add(lead, hands)
            points_ahead[bot] += lead
            points_ahead[other] -= lead
            hands_compared.update({bot: hands, other: hands})
        for bot, hands in (+hands_compared).items():
            insort(self.bots[bot].worst_sets, (float(points_ahead[bot] / hands), mark))
            del self.bots[bot].worst_sets[EXAMPLES_KEPT:]

    def _points_and_hands(self, game: GameOutcome) -> tuple[dict[int, Fraction], int]:
        """What each bot scored in the game's finished hands, averaged over its seats."""
        by_bot, hands = defaultdict(list), 0
        for seat in game.seats:
            points, hands = profile(self.plan.game).points_and_hands(seat.counts)
            by_bot[seat.bot].append(points)
        return {bot: Fraction(sum(points), len(points)) for bot, points in by_bot.items()}, hands

    def _add_seats(self, games: list[GameOutcome], mark: SetMark) -> None:
        for game_number, game in enumerate(games, 1):
            for seat_number, seat in enumerate(game.seats):
                if seat.bot == FILLER:
                    continue
                tally = self.bots[seat.bot]
                tally.moves += seat.moves
                tally.seconds += seat.seconds
                place = (mark, game_number, seat_number)
                if seat.forfeit:
                    tally.forfeits[seat.forfeit.cause].add(Example(*place, seat.forfeit))
                for fault in seat.excused:
                    tally.excused.add(Example(*place, fault))
