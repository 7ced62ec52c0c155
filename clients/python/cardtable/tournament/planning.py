"""From options to a plan: a new one, or the next step of the one in the results folder."""

import os
import secrets
from importlib.metadata import version
from pathlib import Path

from cardtable.storage import FORMAT
from cardtable.tournament import field, rounds
from cardtable.tournament.deal_file import read_deals
from cardtable.tournament.errors import BadInput
from cardtable.tournament.folder import ResultsFolder
from cardtable.tournament.options import Options
from cardtable.tournament.plan import Entrant, Plan, Round, derived
from cardtable.tournament.rules import resolve_rules
from cardtable.tournament.stats.sprt import Sprt

SECRET_VARIABLE = "CARDTABLE_TOURNAMENT_SECRET"
_MIN_SAFE_SECRET_LENGTH = 16
_START_AGAIN = "Choose another --out, or give --overwrite to delete it and start again."


def settings_of(options: Options) -> Plan:
    """A plan with no bots or rounds yet."""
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
    if any(deal.deck for deal in deals) and (options.sets or 0) > len(deals):
        raise BadInput(
            f"--sets can be {len(deals):,} at most, one for each deal in {options.deal_file}. "
            "A deal that was played again would count twice, and a bot could remember it."
        )
    return Plan(
        format=FORMAT,
        game=options.game,
        rules=rules,
        seats=options.seats,
        bots=[],
        gauntlet=options.gauntlet,
        deals=tuple(deals),
        move_time=options.move_time,
        sprt=_sequential_test(options),
        sets_asked=options.sets,
        seed_guessable=bool(options.seed) or 0 < len(secret) < _MIN_SAFE_SECRET_LENGTH,
        shard=options.shard,
        release=version("cardtable"),
    )


def first_plan(settings: Plan, entered: list[Entrant], options: Options) -> Plan:
    if options.withdraw or options.replay_forfeits:
        raise BadInput(
            f"--withdraw and --replay-forfeits change earlier results, and {options.out} has none."
        )
    plan = settings.changed(bots=entered)
    _check_field(plan)
    return _with_next_round(plan, options)


def resumed_plan(
    begun: Plan, settings: Plan, entered: list[Entrant], options: Options, folder: ResultsFolder
) -> Plan:
    """The plan to go on with. The field and the number of sets may change, but no setting."""
    _check_same_tournament(begun, settings, options)
    played = folder.count_sets(begun)
    plan = begun.changed(
        format=FORMAT,
        sets_asked=options.sets or begun.sets_asked,
        seed_guessable=begun.seed_guessable or settings.seed_guessable,
        merged=False,
    )
    plan = field.with_entrants(field.with_withdrawals(plan, options.withdraw), entered)
    plan = field.with_rematches(plan, options.replay_forfeits, folder.read_sets(), played)
    _check_field(plan)
    if (plan.gauntlet or plan.sprt) and entered[0].name != plan.bots[0].name:
        raise BadInput(
            f"{options.out} holds a test of {plan.bots[0].name}, which must be the first bot. "
            + _START_AGAIN
        )
    has_one_field, size = rounds.has_one_field(plan), rounds.full_size(plan)
    if has_one_field and played and plan.set_numbers[played - 1] > size:
        raise BadInput(
            f"{folder.path} already holds more than {size:,} sets. "
            "Ask for more, choose another --out, or give --overwrite."
        )
    last = plan.rounds[-1]
    is_open = played < len(plan.set_numbers) and not last.published
    if is_open and last.one_seat:
        plan = plan.changed(redeal=plan.redeal + 1)
    if plan.shard.parts > 1:
        if not has_one_field:
            raise BadInput(
                f"{options.out} holds a shard of other bots, or of other versions of them, and a "
                f"shard's field cannot change. {_START_AGAIN} Or merge the shards, and go on in "
                "the merged folder without --shard."
            )
        # A shard cannot tell whether a merge has published its secret, so more sets get a new one.
        return _with_next_round(plan.cut_after(size), options)
    if is_open and has_one_field and size >= last.first_set:
        resized = last.changed(sets=size - last.first_set + 1)
        return plan.changed(rounds=(*plan.rounds[:-1], resized))
    if is_open and _work(plan) == _work(begun):
        return plan
    return _with_next_round(plan.cut_after(played), options)


def plan_without(plan: Plan, bot: int, played: int, options: Options) -> Plan | None:
    """The rest of a run in which the bot can no longer play; None if it cannot go on so."""
    plan = field.with_absence(plan, bot)
    left = [plan.bots[each].name for each in rounds.field_of(plan)]
    if plan.shard.parts > 1 or plan.has_chosen_cards or len(left) < 2:
        return None
    if plan.challenger and plan.challenger not in left:
        return None
    return _with_next_round(plan.cut_after(played), options)


def _work(plan: Plan) -> object:
    """All that decides which sets are wanted."""
    who = plan.ranked, rounds.field_of(plan), rounds.needs_one_seat(plan)
    return who, plan.sets_asked, plan.rematches


def _with_next_round(plan: Plan, options: Options) -> Plan:
    added = rounds.next_round(plan, secret="")
    if added is None:
        return plan
    if plan.has_chosen_cards and added.numbers[-1] > len(plan.deals):
        raise BadInput(
            f"That needs {added.sets:,} more sets, but {options.deal_file} has too few deals that "
            f"have not been played. {_START_AGAIN}"
        )
    added = added.changed(secret=_new_secret(plan, added, options))
    return plan.changed(rounds=(*plan.rounds, added))


def _new_secret(plan: Plan, added: Round, options: Options) -> str:
    if options.seed and not plan.rounds:
        return options.seed
    given = _given_secret(options)
    # Formats 1 and 2 used the variable's own text as their secret, and published it.
    is_spent = not options.seed and any(each.secret == given for each in plan.rounds)
    if is_spent and plan.shard.parts > 1:
        raise BadInput(
            f"A merge of these shards publishes {SECRET_VARIABLE}, so no sets can be added with "
            "it. Merge them, and raise --sets in the merged folder without --shard."
        )
    return _shared_secret(given, plan, added) if given and not is_spent else secrets.token_hex(16)


def _shared_secret(given: str, plan: Plan, its: Round) -> str:
    """One that all shards agree on, and that differs for any other round or code."""
    code = " ".join(plan.bots[bot].code_hash for bot in its.field)
    return derived(given, f"round from set {its.first_set} for {code}")


def _check_same_tournament(begun: Plan, settings: Plan, options: Options) -> None:
    unlike, given, first = begun.setting_unlike(settings), _given_secret(options), begun.rounds[0]
    if begun.shard != settings.shard:
        unlike = unlike or "shard"
    if given and first.secret not in (given, _shared_secret(given, begun, first)):
        unlike = unlike or "seed or secret"
    if unlike:
        raise BadInput(
            f"{options.out} holds another tournament than this one: they differ in {unlike}. "
            + _START_AGAIN
        )


def _check_field(plan: Plan) -> None:
    if len(rounds.field_of(plan)) < 2:
        raise BadInput("A tournament needs at least two bots that can play.")
    if plan.sprt and len(plan.ranked) != 2:
        names = ", ".join(plan.bots[bot].name for bot in plan.ranked)
        raise BadInput(f"--sprt compares exactly two bots, not {len(plan.ranked)}: {names}.")


def _given_secret(options: Options) -> str:
    return options.seed or os.environ.get(SECRET_VARIABLE, "").strip()


def _sequential_test(options: Options) -> Sprt | None:
    rates = options.model_dump(include={"alpha", "beta"}, exclude_none=True)
    if options.sprt is None:
        if rates:
            raise BadInput("alpha and beta are the error rates of --sprt, which was not given.")
        return None
    if options.shard.parts > 1:
        raise BadInput("--sprt must see every set in order, so it cannot be used with --shard.")
    return Sprt(elo0=options.sprt[0], elo1=options.sprt[1], **rates)
