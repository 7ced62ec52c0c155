"""`cardtable bot check` and `cardtable bot connect`."""

import asyncio
import shlex
import sys
import tempfile
import textwrap
from contextlib import aclosing
from itertools import groupby
from typing import Annotated

from rich.console import Console
from typer import Argument, Context, Option

from cardtable.cli.terminal.flags import flag, key_and_value
from cardtable.cli.tournament import reporting_errors
from cardtable.engine.wording import counted
from cardtable.server.command_line import new_app
from cardtable.tournament.check import Finding, check_bot
from cardtable.tournament.connect import main as connect_command
from cardtable.tournament.entries import with_trust
from cardtable.tournament.errors import BadInput
from cardtable.tournament.options import DEFAULT_MOVE_TIME, DEFAULT_START_TIME, memory_size
from cardtable.tournament.outcomes import Fault
from cardtable.tournament.output.terminal import plain_console
from cardtable.tournament.output.wording import fault, printable
from cardtable.tournament.players.base import Limits
from cardtable.tournament.positions import TableKind, matching_tables
from cardtable.tournament.specs import BotSpec, parse_bot

app = new_app(no_args_is_help=True)


@app.callback()
def _group() -> None:
    """Tools for those who write bots."""


@app.command(no_args_is_help=True)
@reporting_errors()
def check(
    spec: Annotated[
        str,
        Argument(metavar="SPEC", help="cmd:COMMAND, python:MODULE:CALLABLE, dir:PATH or a URL."),
    ],
    game: Annotated[str | None, flag("--game", "GAME", "Checks one game, not all.")] = None,
    preset: Annotated[str | None, flag("--preset", "NAME", "Checks one preset, not all.")] = None,
    seats: Annotated[int | None, flag("--seats", "N", "Checks one size of table, not all.")] = None,
    rules: Annotated[
        list[str] | None, flag("--rule", "KEY=VALUE", "Overrides a rule, as nil_pass=2.")
    ] = None,
    move_time: Annotated[
        float, Option(metavar="SECONDS", help="The limit for one move.")
    ] = DEFAULT_MOVE_TIME,
    start_time: Annotated[
        float, Option(metavar="SECONDS", help="Added to a process's first move.")
    ] = DEFAULT_START_TIME,
    bot_memory: Annotated[
        str, Option(metavar="SIZE", help="The limit for the bot, with its children.")
    ] = "2GiB",
    trust: Annotated[
        str | None, flag("--trust", "NAME", "Runs it unconfined, given its name or all.")
    ] = None,
) -> None:
    """Takes a bot through every kind of turn, and says what it got wrong."""
    tables = matching_tables(game, preset, seats, dict(map(key_and_value, rules or ())))
    if not (0 < move_time <= 3600 and 0 <= start_time <= 3600):
        raise BadInput("--move-time is over 0 and --start-time 0 or more, up to 3600 seconds.")
    try:
        limits = Limits(move_time, start_time, memory_size(bot_memory))
    except ValueError as error:
        raise BadInput(f"--bot-memory {error}; not {bot_memory!r}.") from None
    [bot], console = with_trust([parse_bot(spec)], [trust] if trust else []), plain_console()
    games = {name: list(group) for name, group in groupby(tables, lambda table: table.game)}
    failed = [name for name in games if not asyncio.run(_passes(bot, games[name], limits, console))]
    if not failed:
        console.print(f"{bot.name} passed every check.", style="bold green")
        return
    hint = " To check only what it plays, give --game, --preset or --seats." * (len(tables) > 1)
    console.print(f"{bot.name} failed in {' and '.join(failed)}.{hint}", style="bold red")
    sys.exit(1)


# Its flags are read by the SDK's own parser, since the light install has no Typer.
@app.command(
    add_help_option=False,
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
)
def connect(context: Context) -> None:
    """Runs a bot here for a tournament elsewhere."""
    connect_command(context.args)


async def _passes(bot: BotSpec, tables: list[TableKind], limits: Limits, console: Console) -> bool:
    findings: list[Finding] = []
    async with aclosing(check_bot(bot, tables, limits)) as checks:
        async for finding in checks:
            if not findings:
                heading = f"{tables[0].game.title()}, at {counted(len(tables), 'kind')} of table"
                console.print(heading, style="bold")
            _print(console, finding, findings[-1].fault if findings else None)
            findings.append(finding)
    return not any(finding.fault for finding in findings)


def _print(console: Console, finding: Finding, last_fault: Fault | None) -> None:
    if finding.fault is None:
        console.print(f"  ok    {finding.task} ({counted(finding.passed, 'position')})")
        return
    console.print(f"  FAIL  {finding.task}", style="red")
    assert finding.table is not None
    console.print(" " * 8 + printable(f"At the table {shlex.join(finding.table.flags())}"))
    explanation = "As above." if finding.fault == last_fault else _explanation(finding)
    console.print(textwrap.indent(printable(explanation), " " * 8))


def _explanation(finding: Finding) -> str:
    assert finding.fault is not None
    with tempfile.NamedTemporaryFile(prefix="bot-input-", suffix=".jsonl", delete=False) as file:
        file.writelines(finding.sent)
    return f"{fault(finding.fault)}\nThe input that it failed on is in {file.name}"
