"""The contents of `standings.json`. Nothing in it depends on timing, so a seed repeats it."""

from importlib.metadata import version
from typing import Any

from cardtable.storage import FORMAT
from cardtable.tournament.games import profile
from cardtable.tournament.stats.elo import Rating, elo_at
from cardtable.tournament.stats.shares import CONFIDENCE, Share, holm
from cardtable.tournament.stats.sprt import Decision, Sprt
from cardtable.tournament.stats.tally import Tally
from cardtable.tournament.stored import Stored

Interval = tuple[float, float]


class Version(Stored):
    version: int
    code_hash: str
    sets: int
    forfeits: int
    score: float | None


class BotStanding(Stored):
    """An estimate is None for a bot that has not played."""

    name: str
    spec: str
    version: int
    code_hash: str
    isolated: bool
    trusted: bool
    # Whether the latest run went without it, so that it may have fewer sets than the others.
    absent: bool
    # Bots with the same Elo share a rank.
    rank: int | None
    rank_range: tuple[int, int]
    sets: int
    games: int
    forfeits: int
    forfeit_causes: dict[str, int]
    # Its figures then come from its forfeits alone.
    never_moved: bool
    score: float | None
    score_interval: Interval
    win_rate: float | None
    win_rate_interval: Interval
    loss_rate: float | None
    loss_rate_interval: Interval
    elo: float | None
    elo_interval: Interval | None
    figures: dict[str, float | None]
    earlier_versions: list[Version]


class Pair(Stored):
    """`bot` against `opponent`, who stands lower unless `bot` runs a gauntlet."""

    bot: str
    opponent: str
    sets: int
    score: float
    score_interval: Interval
    # None where unlimited.
    elo_difference: float | None
    elo_difference_interval: tuple[float | None, float | None]
    points_lead: float | None
    points_lead_interval: Interval | None
    p_value: float
    adjusted_p_value: float

    def reversed(self) -> "Pair":
        """The same results, from the opponent's side."""
        (low, high), (elo_low, elo_high) = self.score_interval, self.elo_difference_interval
        lead_range = self.points_lead_interval
        return self.changed(
            bot=self.opponent,
            opponent=self.bot,
            score=_rounded(1 - self.score),
            score_interval=_both_rounded(1 - high, 1 - low),
            elo_difference=_negated(self.elo_difference),
            elo_difference_interval=(_negated(elo_high), _negated(elo_low)),
            points_lead=_negated(self.points_lead),
            points_lead_interval=lead_range and (_negated(lead_range[1]), _negated(lead_range[0])),
        )


class SprtState(Sprt):
    bot: str
    opponent: str
    llr: float
    llr_bounds: Interval
    accepted: Decision | None


class RoundSummary(Stored):
    first_set: int
    sets: int
    one_seat: bool
    # Held back while sets remain to be played from it.
    secret: str | None


class Removal(Stored):
    """Sets that were taken out of the standings on a bot's account."""

    bot: str
    sets: int


class Standings(Stored):
    format: int = FORMAT
    # The release that worked these figures out.
    release: str
    game: str
    rules: dict[str, Any]
    seats: int
    # The bot that plays each of the rest, in a gauntlet.
    challenger: str | None
    # How many the deal file has, and whether any of them gives the cards.
    deals: int
    chosen_cards: bool
    complete: bool
    planned_sets: int
    sets: int
    games: int
    moves: int
    # The first round's.
    secret: str | None
    seed_guessable: bool
    rounds: list[RoundSummary]
    withdrawn: list[Removal]
    forfeits_replayed: list[Removal]
    confidence: float = CONFIDENCE
    elo_bounded: bool
    # The highest Elo first.
    bots: list[BotStanding]
    pairs: list[Pair]
    sprt: SprtState | None

    @property
    def never_moved(self) -> list[str]:
        return [bot.name for bot in self.bots if bot.never_moved]

    def is_judged(self, pair: Pair) -> bool:
        return not {pair.bot, pair.opponent}.intersection(self.never_moved)

    def is_clear(self, pair: Pair) -> bool:
        return self.is_judged(pair) and pair.adjusted_p_value < 1 - CONFIDENCE


def standings_of(tally: Tally, order: list[int] | None = None) -> Standings:
    """`order` lists the ranked bots, if they are not to stand by Elo."""
    plan, ratings = tally.plan, ratings_of(tally)
    order = order or list(ratings)
    rounds = [
        RoundSummary(
            **each.model_dump(include={"first_set", "sets", "one_seat"}),
            secret=each.secret if each.published or tally.complete else None,
        )
        for each in plan.rounds
    ]
    withdrawn = dict.fromkeys(bot.name for bot in plan.bots if bot.withdrawn)
    return Standings(
        release=version("cardtable"),
        game=plan.game,
        rules=dict(sorted(plan.rules.items())),
        seats=plan.seats,
        challenger=plan.challenger,
        deals=len(plan.deals),
        chosen_cards=plan.has_chosen_cards,
        complete=tally.complete,
        planned_sets=plan.sets - tally.played + tally.sets,
        sets=tally.sets,
        games=tally.games,
        moves=tally.moves,
        secret=rounds[0].secret,
        seed_guessable=plan.seed_guessable,
        rounds=rounds,
        withdrawn=[Removal(bot=name, sets=tally.withdrawn_sets[name]) for name in withdrawn],
        forfeits_replayed=[
            Removal(bot=plan.bots[each.bot].label, sets=len(each.sets)) for each in plan.rematches
        ],
        elo_bounded=tally.ratings.are_bounded(plan.ranked),
        bots=[_bot_standing(tally, bot, ratings) for bot in order],
        pairs=_pairs(tally, order),
        sprt=sprt_state(tally),
    )


def ratings_of(tally: Tally) -> dict[int, Rating | None]:
    """The ranked bots, best first. Those with no results come last, with no rating."""
    fitted = tally.ratings.fit(tally.plan.ranked)
    rated = [bot for bot in fitted if tally.bots[bot].score.sets]
    rated.sort(key=lambda bot: -_rounded(fitted[bot].elo, 2))
    unrated = [bot for bot in fitted if bot not in rated]
    return {bot: fitted[bot] if bot in rated else None for bot in rated + unrated}


def sprt_state(tally: Tally) -> SprtState | None:
    test = tally.plan.sprt
    if test is None:
        return None
    first, second = tally.plan.ranked
    is_judged = not (tally.bots[first].never_moved or tally.bots[second].never_moved)
    return SprtState(
        **dict(test),
        bot=tally.plan.bots[first].name,
        opponent=tally.plan.bots[second].name,
        llr=_rounded(test.log_likelihood_ratio(tally.tested_score)),
        llr_bounds=_both_rounded(*test.bounds),
        accepted=tally.decision if is_judged else None,
    )


def _bot_standing(tally: Tally, index: int, ratings: dict[int, Rating | None]) -> BotStanding:
    entrant, bot, rating = tally.plan.bots[index], tally.bots[index], ratings[index]
    counts, elos = bot.counts, [_rounded(each.elo, 2) for each in ratings.values() if each]
    return BotStanding(
        **dict(entrant),
        rank=elos.index(_rounded(rating.elo, 2)) + 1 if rating else None,
        rank_range=(rating.best_rank, rating.worst_rank) if rating else (1, len(ratings)),
        sets=bot.sets,
        games=bot.games,
        forfeits=bot.forfeit_count,
        forfeit_causes={cause: faults.count for cause, faults in sorted(bot.forfeits.items())},
        never_moved=bot.never_moved,
        **_estimate("score", bot.score),
        **_estimate("win_rate", bot.wins),
        **_estimate("loss_rate", bot.losses),
        elo=_rounded(rating.elo, 2) if rating else None,
        elo_interval=_both_rounded(rating.low, rating.high, 2) if rating else None,
        figures={
            each.key: _rounded(counts[each.counted] / counts[each.per])
            if counts[each.per]
            else None
            for each in profile(tally.plan.game).FIGURES
        },
        earlier_versions=[
            Version(
                **dict(earlier),
                sets=its.sets,
                forfeits=its.forfeit_count,
                score=_rounded(its.score.value) if its.score.sets else None,
            )
            for earlier, its in zip(tally.plan.bots, tally.bots, strict=True)
            if earlier.replaced and earlier.name == entrant.name
        ],
    )


def _pairs(tally: Tally, order: list[int]) -> list[Pair]:
    place = {bot: number for number, bot in enumerate(order)}
    met = [pair for pair in tally.pairs if pair[0] in place and pair[1] in place]
    met.sort(key=lambda pair: sorted(place[bot] for bot in pair))
    # Who is named first in a pair: a gauntlet's challenger, or else the bot that stands higher.
    if tally.plan.gauntlet:
        place[tally.plan.ranked[0]] = -1
    p_values = [tally.pairs[pair].p_value(0.5) for pair in met]
    pairs = []
    for (bot, other), p_value, adjusted in zip(met, p_values, holm(p_values), strict=True):
        share = tally.pairs[bot, other]
        score, (low, high) = share.value, share.interval()
        points, points_range = tally.leads[bot, other].value, tally.leads[bot, other].interval()
        pair = Pair(
            bot=tally.plan.bots[bot].name,
            opponent=tally.plan.bots[other].name,
            sets=share.sets,
            score=_rounded(score),
            score_interval=_both_rounded(low, high),
            elo_difference=_lead(score),
            elo_difference_interval=(_lead(low), _lead(high)),
            points_lead=None if points is None else _rounded(points, 4),
            points_lead_interval=points_range and _both_rounded(*points_range, 4),
            p_value=float(f"{p_value:.4g}"),
            adjusted_p_value=float(f"{adjusted:.4g}"),
        )
        pairs.append(pair if place[bot] < place[other] else pair.reversed())
    return pairs


def _estimate(name: str, share: Share) -> dict[str, Any]:
    value = _rounded(share.value) if share.sets else None
    return {name: value, f"{name}_interval": _both_rounded(*share.interval())}


def _lead(score: float) -> float | None:
    lead = elo_at(score)
    return None if lead is None else _rounded(lead, 2)


def _negated(value: float | None) -> float | None:
    return value and -value


def _rounded(value: float, digits: int = 8) -> float:
    # Adding zero turns -0.0 into 0.0.
    return round(value, digits) + 0.0


def _both_rounded(low: float, high: float, digits: int = 8) -> Interval:
    return _rounded(low, digits), _rounded(high, digits)
