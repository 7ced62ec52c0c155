"""Joins the shards of one tournament."""

import heapq
import shutil
from collections.abc import Iterator
from itertools import groupby, repeat

from cardtable.storage import FORMAT
from cardtable.tournament.errors import BadInput
from cardtable.tournament.folder import PLAN, ResultsFolder, record_name
from cardtable.tournament.outcomes import SetOutcome
from cardtable.tournament.output.files import write_outputs
from cardtable.tournament.plan import Plan, Shard
from cardtable.tournament.stats.standings import Standings
from cardtable.tournament.stats.tally import Tally


def merge(shards: list[ResultsFolder], out: ResultsFolder, *, partial: bool = False) -> Standings:
    plans = _plans(shards)
    plan = plans[0].model_copy(
        update={
            "format": FORMAT,
            "shard": Shard(),
            "merged": True,
            "sets": max(each.sets for each in plans),
            "seed_guessable": any(each.seed_guessable for each in plans),
        }
    )
    if any(shard.path.resolve() == out.path.resolve() for shard in shards):
        raise BadInput(f"--out {out.path} is one of the folders to merge. Choose another.")
    _check_sets(shards, plan, max(each.shard.parts for each in plans), partial)
    with out.locked():
        earlier = out.read_plan()
        if earlier and (not earlier.merged or earlier.difference_from(plan)):
            raise BadInput(f"{out.path} holds another run's results. Choose another --out.")
        if earlier and (earlier.seed_guessable or _was_extended(out, earlier, plan)):
            plan = plan.model_copy(update={"seed_guessable": True})
        out.clear()
        out.write_plan(plan)
        tally = Tally(plan)
        for outcome, shard in _in_order(shards):
            for name in _record_names(outcome):
                shutil.copyfile(shard.path / name, out.path / name)
            out.add_set(outcome)
            tally.add(outcome)
        return write_outputs(out, tally)


def _was_extended(out: ResultsFolder, earlier: Plan, plan: Plan) -> bool:
    """Whether the shards played on after an earlier merge had published their secret."""
    return earlier.sets < plan.sets and sum(1 for _ in out.read_sets()) >= earlier.sets


def _plans(shards: list[ResultsFolder]) -> list[Plan]:
    plans: list[Plan] = []
    for shard in shards:
        plan = shard.read_plan()
        if plan is None:
            raise BadInput(f"{shard.path} is not a results folder: it has no {PLAN}.")
        plans.append(plan)
        if difference := plan.difference_from(plans[0]):
            raise BadInput(
                f"{shards[0].path} and {shard.path} are not of one tournament: {difference}."
            )
    return plans


def _check_sets(shards: list[ResultsFolder], plan: Plan, parts: int, partial: bool) -> None:
    missing = [len(range(part, plan.sets, parts)) for part in range(min(parts, plan.sets))]
    for outcome, shard in _in_order(shards):
        missing[(outcome.number - 1) % parts] -= 1
        for name in _record_names(outcome):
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


def _record_names(outcome: SetOutcome) -> list[str]:
    return [record_name(outcome.number, game + 1) for game in range(len(outcome.games))]
