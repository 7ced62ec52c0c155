"""Joins the shards of one tournament."""

import heapq
import shutil
from collections.abc import Iterator
from itertools import groupby, repeat

from cardtable.storage import FORMAT
from cardtable.tournament.errors import BadInput
from cardtable.tournament.field import is_same_version
from cardtable.tournament.folder import PLAN, ResultsFolder, records_of
from cardtable.tournament.outcomes import SetOutcome
from cardtable.tournament.output.files import write_outputs
from cardtable.tournament.plan import Plan, Shard
from cardtable.tournament.stats.standings import Standings
from cardtable.tournament.stats.tally import Tally


def merge(shards: list[ResultsFolder], out: ResultsFolder, *, partial: bool = False) -> Standings:
    plans = _plans(shards)
    plan = max(plans, key=lambda each: each.sets).changed(
        format=FORMAT,
        shard=Shard(),
        merged=True,
        redeal=max(each.redeal for each in plans),
        seed_guessable=any(each.seed_guessable for each in plans),
    )
    if any(shard.path.resolve() == out.path.resolve() for shard in shards):
        raise BadInput(f"--out {out.path} is one of the folders to merge. Choose another.")
    tally = Tally.of(plan, (outcome for outcome, _ in _in_order(shards)))
    _check_sets(shards, plan, max(each.shard.parts for each in plans), partial or tally.complete)
    with out.locked():
        earlier = out.read_plan()
        if earlier and (not earlier.merged or _difference(earlier, plan)):
            raise BadInput(f"{out.path} holds another run's results. Choose another --out.")
        out.clear()
        out.write_plan(plan)
        for outcome, shard in _in_order(shards):
            for name in records_of(outcome):
                shutil.copyfile(shard.path / name, out.path / name)
            out.add_set(outcome)
        return write_outputs(out, tally)


def _difference(one: Plan, other: Plan) -> str | None:
    """What keeps the sets of the two from being counted together. One may have more rounds."""
    if setting := one.setting_unlike(other):
        return setting
    if len(one.bots) != len(other.bots) or one.rematches != other.rematches:
        return "bots"
    for bot, twin in zip(one.bots, other.bots, strict=True):
        if (bot.name, bot.withdrawn) != (twin.name, twin.withdrawn):
            return "bots"
        if not is_same_version(bot, twin):
            return f"the code of {bot.name}"
    for its, theirs in zip(one.rounds, other.rounds, strict=False):
        if its.secret != theirs.secret:
            return "seed or secret, or in the --sets that they began with"
        if its.one_seat != theirs.one_seat:
            return "--trust"
    return None


def _plans(shards: list[ResultsFolder]) -> list[Plan]:
    plans: list[Plan] = []
    for shard in shards:
        plan = shard.read_plan()
        if plan is None:
            raise BadInput(f"{shard.path} is not a results folder: it has no {PLAN}.")
        for earlier, its_plan in zip(shards, plans, strict=False):
            if difference := _difference(its_plan, plan):
                raise BadInput(
                    f"{earlier.path} and {shard.path} are not of one tournament: "
                    f"they differ in {difference}."
                )
        plans.append(plan)
    return plans


def _check_sets(shards: list[ResultsFolder], plan: Plan, parts: int, partial: bool) -> None:
    missing = [len(range(part, plan.sets, parts)) for part in range(min(parts, plan.sets))]
    for outcome, shard in _in_order(shards):
        missing[(outcome.number - 1) % parts] -= 1
        for name in records_of(outcome):
            if not (shard.path / name).is_file():
                raise BadInput(f"{shard.path / name} is missing. Copy each shard's whole folder.")
    if any(missing) and not partial:
        behind = [f"{part}/{parts}" for part, count in enumerate(missing, 1) if count]
        raise BadInput(
            f"{sum(missing):,} of the {plan.sets:,} sets are missing, from shard "
            f"{', '.join(behind)}. Finish or add those, or give --partial to merge what there is."
        )


def _in_order(shards: list[ResultsFolder]) -> Iterator[tuple[SetOutcome, ResultsFolder]]:
    """A set that is in several folders is taken once, from the first."""
    streams = [zip(shard.read_sets(), repeat(shard)) for shard in shards]
    merged = heapq.merge(*streams, key=lambda found: found[0].number)
    for _, copies in groupby(merged, key=lambda found: found[0].number):
        yield next(copies)
