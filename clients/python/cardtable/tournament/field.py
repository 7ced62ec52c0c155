"""Changes to a plan's field: late and changed bots, withdrawals and replayed forfeits."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from cardtable.engine.wording import listed
from cardtable.tournament.code_hash import code_hash
from cardtable.tournament.errors import BadInput
from cardtable.tournament.outcomes import SetOutcome
from cardtable.tournament.plan import Entrant, Plan, Rematch
from cardtable.tournament.specs import BotSpec


def entrant_for(bot: BotSpec, results: Path) -> Entrant:
    # An HTTP bot's code cannot be read, so its URL stands for it.
    url_hash = hashlib.sha256(bot.published.encode()).hexdigest()
    return Entrant(
        name=bot.name,
        spec=bot.published,
        code_hash=url_hash if bot.kind == "http" else code_hash(bot, results),
        isolated=bot.needs_fresh_deals or bot.kind not in ("http", "remote"),
        trusted=bot.trusted and bot.kind != "built-in",
        needs_fresh_deals=bot.needs_fresh_deals,
    )


def is_same_version(old: Entrant, new: Entrant) -> bool:
    """A folder holds its own command, so it is the same bot wherever it is kept."""
    if old.code_hash and new.code_hash and old.code_hash != new.code_hash:
        return False
    return old.spec == new.spec or all(bot.spec.startswith("dir:") for bot in (old, new))


def with_entrants(plan: Plan, entered: Sequence[Entrant]) -> Plan:
    """Adds new bots and new versions. A bot that is not entered again keeps its results."""
    bots = list(plan.bots)
    places = {bots[place].name: place for place in plan.ranked}
    for new in entered:
        place = places.pop(new.name, None)
        if place is None:
            bots.append(new)
        elif is_same_version(old := bots[place], new):
            bots[place] = new.changed(
                version=old.version,
                isolated=old.isolated and new.isolated,
                trusted=old.trusted or new.trusted,
            )
        else:
            bots[place] = old.changed(replaced=True)
            bots.append(new.changed(version=old.version + 1))
    for place in places.values():
        bots[place] = bots[place].changed(absent=True)
    return plan.changed(bots=bots)


def with_absence(plan: Plan, bot: int) -> Plan:
    bots = list(plan.bots)
    bots[bot] = bots[bot].changed(absent=True)
    return plan.changed(bots=bots)


def with_withdrawals(plan: Plan, names: Sequence[str]) -> Plan:
    _check_known("--withdraw", names, [bot.name for bot in plan.bots])
    bots = [bot.changed(withdrawn=True) if bot.name in names else bot for bot in plan.bots]
    return plan.changed(bots=bots)


def with_rematches(
    plan: Plan, names: Sequence[str], outcomes: Iterable[SetOutcome], played: int
) -> Plan:
    """Takes the sets in which those bots forfeited out of the standings."""
    places = {plan.bots[n].name: n for n in plan.ranked if not plan.bots[n].absent}
    _check_known("--replay-forfeits", names, list(places))
    # The command that began an interrupted rematch only resumes it.
    last = plan.rounds[-1]
    begun = {each.bot for each in plan.rematches if each.after + 1 == last.first_set}
    wanted = [places[name] for name in names if played >= plan.sets or places[name] not in begun]
    forfeited: dict[int, list[int]] = {}
    for outcome in outcomes if wanted else ():
        culprits = {game.forfeited_bot for game in outcome.games}
        bot = next((bot for bot in wanted if bot in culprits), None)
        if bot is not None and plan.counts(outcome.number):
            forfeited.setdefault(bot, []).append(outcome.number)
    added = [Rematch(bot=bot, sets=tuple(sets), after=played) for bot, sets in forfeited.items()]
    return plan.changed(rematches=(*plan.rematches, *added))


def _check_known(flag: str, names: Sequence[str], known: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            choices = listed(list(dict.fromkeys(known)), "or")
            raise BadInput(f"{flag} names {name!r}, which is not in the field. Give {choices}.")
