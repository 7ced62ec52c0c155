"""`cardtable tournament`, with its `merge` and `verify`."""

import asyncio
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from cardtable.cli.terminal.failures import FAILED, INTERRUPTED, quieten_grpc
from cardtable.cli.terminal.flags import flag, key_and_value
from cardtable.engine.wording import counted
from cardtable.tournament.errors import BadInput, TournamentError
from cardtable.tournament.folder import REPORT, ResultsFolder
from cardtable.tournament.machine import usable_cores
from cardtable.tournament.merge import merge as merge_folders
from cardtable.tournament.options import Options, read_options
from cardtable.tournament.output.terminal import plain_console, print_standings
from cardtable.tournament.output.wording import printable
from cardtable.tournament.run import run_tournament
from cardtable.tournament.stats.standings import Standings
from cardtable.tournament.verify import verify as verify_folder

_PROBLEMS_SHOWN = 30


@contextmanager
def reporting_errors() -> Iterator[None]:
    quieten_grpc()
    try:
        yield
    except (TournamentError, OSError) as error:
        print(printable(str(error)), file=sys.stderr)
        sys.exit(2 if isinstance(error, BadInput) else 1)


# A flag that is left out is None, so that the file's value, or else the default, stands.
@reporting_errors()
def play(
    context: typer.Context,
    game: Annotated[str | None, flag("--game", "GAME", "spades or stortok.")] = None,
    bots: Annotated[
        list[str] | None,
        flag(
            "--bot",
            "[NAME=]SPEC",
            "Once for each bot: random, heuristic, search, cmd:COMMAND, python:MODULE:CALLABLE, "
            "dir:PATH, an HTTP URL or remote.",
        ),
    ] = None,
    entries: Annotated[
        str | None, flag("--entries", "FOLDER", "Enters each folder in it that has a bot.toml.")
    ] = None,
    trust: Annotated[
        list[str] | None,
        flag("--trust", "NAME", "Runs that bot, or all, unconfined and on duplicate deals."),
    ] = None,
    withdraw: Annotated[
        list[str] | None, flag("--withdraw", "NAME", "Takes that bot's sets out of the standings.")
    ] = None,
    replay_forfeits: Annotated[
        list[str] | None,
        flag("--replay-forfeits", "NAME", "Plays that bot's forfeited sets again, with new deals."),
    ] = None,
    gauntlet: Annotated[
        bool | None, Option("--gauntlet", help="Plays the first bot against each of the rest.")
    ] = None,
    preset: Annotated[str | None, flag("--preset", "NAME", "Default: classic.")] = None,
    seats: Annotated[int | None, flag("--seats", "N", "The table's size. Default: 4.")] = None,
    rules: Annotated[
        list[str] | None, flag("--rule", "KEY=VALUE", "Overrides a rule, as target_score=200.")
    ] = None,
    deal_file: Annotated[
        str | None, flag("--deal-file", "FILE", "A TOML file of deals or positions to start from.")
    ] = None,
    sets: Annotated[
        int | None,
        flag("--sets", "N", "Seeds to play from every rotation. Default: to suit the field."),
    ] = None,
    out: Annotated[str | None, flag("--out", "FOLDER", "Default: results.")] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Deletes the folder's results instead of resuming.")
    ] = False,
    config: Annotated[
        Path | None, flag("--config", "FILE", "A TOML file of settings, which flags override.")
    ] = None,
    seed: Annotated[
        str | None, flag("--seed", "TEXT", "Repeats a run. Default: a random secret.")
    ] = None,
    sprt: Annotated[
        str | None,
        flag("--sprt", "ELO0,ELO1", "Stops once it is clear which is the first bot's lead."),
    ] = None,
    alpha: Annotated[
        float | None,
        flag("--alpha", "RATE", "The chance of wrongly choosing ELO1. Default: 0.05."),
    ] = None,
    beta: Annotated[
        float | None, flag("--beta", "RATE", "The chance of wrongly choosing ELO0. Default: 0.05.")
    ] = None,
    move_time: Annotated[
        float | None, flag("--move-time", "SECONDS", "The limit for one move. Default: 5.")
    ] = None,
    start_time: Annotated[
        float | None,
        flag("--start-time", "SECONDS", "Added to a process's first move. Default: 10."),
    ] = None,
    wait_time: Annotated[
        float | None,
        flag("--wait-time", "SECONDS", "How long to wait for an HTTP or remote bot that is down."),
    ] = None,
    bot_memory: Annotated[
        str | None, flag("--bot-memory", "SIZE", "The limit for each copy of a bot. Default: 2GiB.")
    ] = None,
    memory_budget: Annotated[
        str | None,
        flag("--memory-budget", "SIZE", "For all live copies of bots. Default: to suit the bots."),
    ] = None,
    listen: Annotated[
        str | None,
        flag("--listen", "HOST:PORT", "Where remote bots connect. Default: 127.0.0.1:8765."),
    ] = None,
    listen_cert: Annotated[
        str | None, flag("--listen-cert", "FILE", "A PEM certificate, for TLS on --listen.")
    ] = None,
    listen_key: Annotated[
        str | None, flag("--listen-key", "FILE", "The certificate's PEM key.")
    ] = None,
    jobs: Annotated[
        int | None, flag("--jobs", "N", "Bots that think at once. Default: one per core.")
    ] = None,
    concurrency: Annotated[
        int | None, flag("--concurrency", "N", "Sets in play at once. Default: to suit the bots.")
    ] = None,
    shard: Annotated[
        str | None, flag("--shard", "I/N", "Plays only part I of N, counting from 1.")
    ] = None,
    server: Annotated[
        str | None,
        flag("--server", "HOST:PORT", "A gRPC address, or several. Default: referee here."),
    ] = None,
    tls: Annotated[bool | None, Option("--tls", help="Reaches the server over TLS.")] = None,
    ca_cert: Annotated[
        str | None, flag("--ca-cert", "FILE", "The PEM authority to trust. Implies --tls.")
    ] = None,
) -> None:
    """Measures bots against each other. Run the same command again to resume or to catch up.

    \b
    cardtable tournament --game spades --bot heuristic --bot 'mine=cmd:node bot.js'
    cardtable tournament merge FOLDER... --out FOLDER
    cardtable tournament verify FOLDER

    CARDTABLE_API_KEY holds the server's key; CARDTABLE_TOURNAMENT_SECRET, the secret that shards
    share.
    """
    flags = {
        name: value
        for name, value in context.params.items()
        if name in Options.model_fields and value not in (None, (), [])
    }
    if bots:
        flags["bots"] = list(bots)
    if rules:
        flags["rules"] = dict(map(key_and_value, rules))
    options = read_options(config, flags)
    standings = asyncio.run(_run_until_stopped(options, overwrite, config))
    _show(standings, Path(options.out))
    part, parts = options.shard
    if not standings.complete and standings.sets < len(
        range(part, standings.planned_sets + 1, parts)
    ):
        print("Interrupted. Run the same command, without --overwrite, to go on.", file=sys.stderr)
        sys.exit(INTERRUPTED)


@reporting_errors()
def merge(
    folders: Annotated[list[Path], Argument(metavar="FOLDER", help="The shards' results.")],
    out: Annotated[Path, flag("--out", "FOLDER", "Where the whole tournament's results go.")],
    partial: Annotated[bool, Option("--partial", help="Merges even if sets are missing.")] = False,
) -> None:
    """Joins the shards of one tournament."""
    shards = [ResultsFolder(folder) for folder in folders]
    _show(merge_folders(shards, ResultsFolder(out), partial=partial), out)


@reporting_errors()
def verify(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="A tournament's results.")],
) -> None:
    """Replays every record, and works out the standings again. Exits with 1 if anything differs."""
    problems, games, notes = verify_folder(ResultsFolder(folder), usable_cores())
    console = plain_console()
    for problem in problems[:_PROBLEMS_SHOWN]:
        console.print(printable(problem))
    if problems:
        console.print(f"Not verified: {counted(len(problems), 'problem')}.", style="bold red")
        sys.exit(FAILED)
    console.print(f"Verified: {counted(games, 'game')}, and the standings.", style="bold green")
    for note in notes:
        console.print(note)


async def _run_until_stopped(options: Options, overwrite: bool, config: Path | None) -> Standings:
    console = plain_console(stderr=True)
    run = asyncio.create_task(run_tournament(options, console, overwrite=overwrite, config=config))

    def stop() -> None:
        if not run.cancelling():
            run.cancel()

    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop)
    try:
        return await run
    except asyncio.CancelledError:
        raise typer.Exit(INTERRUPTED) from None


def _show(standings: Standings, out: Path) -> None:
    console = plain_console()
    print_standings(console, standings)
    console.print(f"Report: {printable(str(out / REPORT))}")
