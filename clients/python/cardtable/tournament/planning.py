"""From options to a plan: a new one, or the one that the results folder has begun."""

import os
import secrets
from importlib.metadata import version
from pathlib import Path

from cardtable.storage import FORMAT
from cardtable.tournament.deal_file import read_deals
from cardtable.tournament.errors import BadInput
from cardtable.tournament.options import Options
from cardtable.tournament.plan import Deal, Entrant, Plan
from cardtable.tournament.rules import resolve_rules
from cardtable.tournament.specs import BotSpec
from cardtable.tournament.stats.sprt import Sprt

SECRET_VARIABLE = "CARDTABLE_TOURNAMENT_SECRET"
DEFAULT_SETS = 100
# A sequential test is meant to stop by itself, and a low limit would leave it undecided.
DEFAULT_SPRT_SETS = 100_000
_MIN_SAFE_SECRET_LENGTH = 16


def new_plan(options: Options, bots: list[BotSpec]) -> Plan:
    secret = _given_secret(options)
    rules = resolve_rules(options.game, options.preset, options.rules, options.seats)
    deals = []
    if options.deal_file:
        deals = read_deals(Path(options.deal_file).expanduser(), options.game, rules, options.seats)
    if options.shard.parts > 1 and not secret:
        raise BadInput(
            f"Shards must share their seeds. Set {SECRET_VARIABLE} to the same random text for "
            "each, such as the output of `openssl rand -hex 16`, or give --seed."
        )
    return Plan(
        format=FORMAT,
        game=options.game,
        rules=rules,
        seats=options.seats,
        bots=[Entrant(name=b.name, spec=b.published, isolated=b.kind != "http") for b in bots],
        gauntlet=options.gauntlet,
        deals=tuple(deals),
        move_time=options.move_time,
        sprt=_sequential_test(options),
        secret=secret or secrets.token_hex(16),
        seed_guessable=bool(options.seed) or 0 < len(secret) < _MIN_SAFE_SECRET_LENGTH,
        sets=_set_count(options, deals),
        shard=options.shard,
        release=version("cardtable"),
    )


def resumed_plan(begun: Plan, asked: Plan, options: Options) -> Plan:
    """The plan to go on with. Only the number of sets may change."""
    if not _given_secret(options):
        asked = asked.model_copy(update={"secret": begun.secret})
    difference = begun.difference_from(asked)
    if begun.shard != asked.shard:
        difference = difference or "they differ in shard"
    if difference:
        raise BadInput(
            f"{options.out} holds another tournament than this one: {difference}. "
            "Choose another --out, or give --overwrite to delete it and start again."
        )
    return begun.model_copy(
        update={
            "format": FORMAT,
            "sets": options.sets or begun.sets,
            "seed_guessable": begun.seed_guessable or asked.seed_guessable,
            "merged": False,
        }
    )


def _set_count(options: Options, deals: list[Deal]) -> int:
    if not any(deal.deck for deal in deals):
        return options.sets or max(DEFAULT_SPRT_SETS if options.sprt else DEFAULT_SETS, len(deals))
    if options.sets and options.sets > len(deals):
        raise BadInput(
            f"--sets can be {len(deals):,} at most, one for each deal in {options.deal_file}. "
            "A deal that was played again would count twice, and a bot could remember it."
        )
    return options.sets or len(deals)


def _given_secret(options: Options) -> str:
    return options.seed or os.environ.get(SECRET_VARIABLE, "").strip()


def _sequential_test(options: Options) -> Sprt | None:
    rates = options.model_dump(include={"alpha", "beta"}, exclude_none=True)
    if options.sprt is None:
        if rates:
            raise BadInput("alpha and beta are the error rates of --sprt, which was not given.")
        return None
    if len(options.bots) != 2:
        raise BadInput(f"--sprt compares exactly two bots, not {len(options.bots)}.")
    if options.shard.parts > 1:
        raise BadInput("--sprt must see every set in order, so it cannot be used with --shard.")
    return Sprt(elo0=options.sprt[0], elo1=options.sprt[1], **rates)
