"""Numbers and findings in words, shared by the terminal and the report."""

import unicodedata
from collections.abc import Sequence

from cardtable.engine.wording import counted, listed
from cardtable.tournament.games import profile
from cardtable.tournament.outcomes import Fault
from cardtable.tournament.rules import resolve_rules, spelled
from cardtable.tournament.stats.shares import FEW_SETS
from cardtable.tournament.stats.standings import BotStanding, Pair, SprtState, Standings

NONE = "–"
_STDERR_LINES = 12
_MAX_NAMED = 4
CAUSES = {
    "crash": "crashed",
    "timeout": "ran out of time",
    "flood": "flooded its output",
    "garbage": "answered garbage",
    "illegal": "made an illegal move",
    "memory": "used too much memory",
}


def printable(text: str) -> str:
    """A bot's output with nothing left in it that a terminal would obey."""
    return "".join(
        repr(letter)[1:-1] if unicodedata.category(letter) == "Cc" and letter != "\n" else letter
        for letter in text.replace("\r\n", "\n").expandtabs(4)
    )


def fault(what: Fault) -> str:
    lines = [what.detail]
    if what.stderr.strip():
        lines.append("The end of its stderr:")
        lines += [f"  {line}" for line in what.stderr.splitlines()[-_STDERR_LINES:]]
    return printable("\n".join(lines))


def rank(value: int | None) -> str:
    return NONE if value is None else str(value)


def span(low: int, high: int) -> str:
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"


def code_hash(value: str) -> str:
    return value[:12] or NONE


def share(value: float | None) -> str:
    return NONE if value is None else f"{value:.3f}"


def percent(value: float | None) -> str:
    return NONE if value is None else f"{value:.1%}"


def elo(value: float | None) -> str:
    return NONE if value is None else f"{round(value):+}".replace("+0", "0")


def share_range(interval: Sequence[float]) -> str:
    low, high = interval
    # Enough digits that the ends never look the same.
    digits = next((n for n in range(3, 8) if high - low > 2 * 10**-n), 8)
    return f"{low:.{digits}f} to {high:.{digits}f}"


def percent_range(interval: Sequence[float]) -> str:
    low, high = interval
    digits = next((n for n in range(1, 6) if high - low > 2 * 10 ** -(n + 2)), 6)
    return f"{100 * low:.{digits}f} to {100 * high:.{digits}f}"


def elo_range(interval: Sequence[float | None] | None) -> str:
    if interval is None:
        return NONE
    low, high = interval
    if low is None:
        return "no limits" if high is None else f"{elo(high)} or less"
    if high is None:
        return f"{elo(low)} or more"
    return f"{elo(low)} to {elo(high)}" if high - low > 4 else f"{low:+.2f} to {high:+.2f}"


def points(value: float | None) -> str:
    return NONE if value is None else f"{value:+.{3 if abs(value) < 1 else 1}f}"


def points_range(interval: Sequence[float] | None) -> str:
    return NONE if interval is None else " to ".join(map(points, interval))


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"{value:.3f}"


def title(standings: Standings) -> str:
    return f"{standings.game.title()}, {standings.rules['preset']}, {standings.seats} seats"


def particulars(standings: Standings) -> list[str]:
    """Where the rules differ from their preset, as `--rule` takes them, and the run's form."""
    game, rules = standings.game, standings.rules
    preset = spelled(game, resolve_rules(game, rules["preset"], {}, 4))
    found = [
        f"{key}={value}" for key, value in spelled(game, rules).items() if preset.get(key) != value
    ]
    if standings.challenger:
        found.append("gauntlet")
    if standings.deals:
        found.append(f"{counted(standings.deals, 'deal')} from a file")
    return found


def size(standings: Standings) -> str:
    totals = {"set": standings.sets, "game": standings.games, "move": standings.moves}
    return ", ".join(counted(number, noun) for noun, number in totals.items())


def has_winners(standings: Standings) -> bool:
    """One deal of Stortok has none, and a column of zeros would look like a result."""
    return any(bot.win_rate for bot in standings.bots)


def verdict(standings: Standings) -> str:
    """The answer, in a few sentences."""
    found = []
    if broken := standings.never_moved:
        found.append(f"No verdict on {listed(broken, 'and')}, which never made a move.")
    if pairs := [pair for pair in standings.pairs if standings.is_judged(pair)]:
        if standings.sprt:
            found.append(sprt_verdict(standings.sprt))
        elif standings.challenger and len(pairs) > 1:
            found.append(_gauntlet_verdict(pairs, standings))
        elif len(pairs) > 1:
            found.append(_field_verdict(standings))
        else:
            found.append(_pair_verdict(pairs[0], standings))
    return " ".join(found) or "No set has been finished."


def _field_verdict(standings: Standings) -> str:
    leader, *rest = (bot for bot in standings.bots if not bot.never_moved)
    rivals = [bot.name for bot in rest if bot.rank_range[0] == 1]
    if not rivals:
        return f"{leader.name} ranks first, and is clearly ahead of the rest."
    others = listed(rivals, "or") if len(rivals) <= _MAX_NAMED else f"any of {len(rivals)} others"
    return f"{leader.name} ranks first, but {others} could be the strongest."


def _gauntlet_verdict(pairs: list[Pair], standings: Standings) -> str:
    clear = [pair for pair in pairs if standings.is_clear(pair)]
    groups = {
        "stronger than": [pair for pair in clear if pair.score > 0.5],
        "weaker than": [pair for pair in clear if pair.score < 0.5],
        "not clearly different from": [pair for pair in pairs if pair not in clear],
    }
    clauses = [
        f"{relation} {listed([pair.opponent for pair in group], 'and')}"
        for relation, group in groups.items()
        if group
    ]
    return f"{standings.challenger} is {'; '.join(clauses)}."


def _pair_verdict(pair: Pair, standings: Standings) -> str:
    better, worse = (pair.bot, pair.opponent)[:: 1 if pair.score > 0.5 else -1]
    finding = f"{better} is stronger than {worse}"
    if not standings.is_clear(pair):
        finding = f"No clear difference between {pair.bot} and {pair.opponent}"
    lead = elo_range(pair.elo_difference_interval)
    if pair.elo_difference is not None:
        lead = f"{elo(pair.elo_difference)} ({lead})"
    told = (
        f"{finding}. Head to head, {pair.bot} scores {share(pair.score)} "
        f"(95% interval {share_range(pair.score_interval)}), which in Elo is {lead}."
    )
    if pair.points_lead_interval:
        told += (
            f" Its lead is {points(pair.points_lead)} {profile(standings.game).LEAD_UNIT} "
            f"({points_range(pair.points_lead_interval)})."
        )
    return told


def sprt_verdict(test: SprtState) -> str:
    lead = f"{test.bot}'s lead over {test.opponent}"
    if test.accepted == "H1":
        return f"H1 accepted: {lead} is more than {test.elo0:g} Elo (alpha {test.alpha:g})."
    if test.accepted == "H0":
        return f"H0 accepted: {lead} is less than {test.elo1:g} Elo (beta {test.beta:g})."
    return f"Undecided whether {lead} is {test.elo0:g} or {test.elo1:g} Elo."


def sprt_progress(test: SprtState) -> str:
    lower, upper = test.llr_bounds
    return f"Log likelihood ratio {test.llr:.2f}; the test stops at {lower:.2f} or {upper:.2f}."


def rank_in_words(bot: BotStanding, field: int) -> str:
    if bot.rank is None:
        return "Not ranked yet."
    best, worst = bot.rank_range
    doubt = "" if best == worst else f", and could be anywhere from {best} to {worst}"
    return f"Rank {bot.rank} of {field}{doubt}."


def changes(standings: Standings) -> list[str]:
    """What has been done to the field."""
    found = [
        f"{each.bot} was withdrawn, and its {counted(each.sets, 'set')} taken out."
        for each in standings.withdrawn
    ]
    found += [
        f"{each.bot} had its forfeits replayed with new deals, in place of "
        f"{counted(each.sets, 'set')}."
        for each in standings.forfeits_replayed
    ]
    if absent := [bot.name for bot in standings.bots if bot.absent]:
        found.append(f"The latest run went without {listed(absent, 'and')}.")
    return found


def cautions(standings: Standings) -> list[str]:
    """What a reader should know before trusting the figures."""
    found = changes(standings)
    if not standings.complete:
        found.append(f"These are {standings.sets:,} of {standings.planned_sets:,} planned sets.")
    if standings.seed_guessable:
        found.append("The seed is guessable, and a bot that had it could know every card.")
    if standings.chosen_cards:
        found.append("Cards came from a file, so a bot that had read it could know them.")
    if exposed := [bot.name for bot in standings.bots if not bot.isolated]:
        found.append(
            f"Not isolated: {', '.join(exposed)}. Such a bot sees each deal from several seats, "
            "and could remember the cards."
        )
    if unconfined := [bot.name for bot in standings.bots if bot.trusted and bot.isolated]:
        found.append(f"Trusted, and so not confined: {', '.join(unconfined)}.")
    if len({each.one_seat for each in standings.rounds}) > 1:
        found.append(
            "Some rounds gave each bot one seat, and others were duplicate play. Gaps differ in "
            "size between the two, so bots that played mostly in different kinds compare less well."
        )
    for bot in standings.bots:
        if bot.forfeits:
            causes = ", ".join(f"{cause} {count:,}" for cause, count in bot.forfeit_causes.items())
            found.append(
                f"{bot.name} forfeited {bot.forfeits:,} of {counted(bot.games, 'game')} ({causes})."
            )
    if standings.never_moved:
        found.append(
            "A bot that never moved is rated on its forfeits, not on its play. Try it with "
            "`cardtable bot check`, mend it, and run again."
        )
        return found
    if min((pair.sets for pair in standings.pairs), default=0) < FEW_SETS:
        found.append(
            f"Some pairs met in under {FEW_SETS} sets, so their head-to-head intervals are rough."
        )
    if standings.sets and not standings.elo_bounded:
        found.append(
            "Some bots took nothing from the others, so the Elo gap between them may be any "
            "amount larger than shown."
        )
    if standings.sprt and standings.sprt.accepted:
        found.append(
            "The run stopped when the test was decided, which biases the estimates. The test's "
            "error rates allow for that; the intervals do not."
        )
    return found
