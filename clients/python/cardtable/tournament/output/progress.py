"""A live bar and table on a terminal; elsewhere, a line now and then."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TextColumn,
    TimeElapsedColumn,
    TimeRemainingColumn,
)

from cardtable.tournament.output import wording
from cardtable.tournament.output.terminal import bot_table
from cardtable.tournament.play import Forfeit, OnForfeit
from cardtable.tournament.stats.standings import ratings_of, sprt_state
from cardtable.tournament.stats.tally import Tally

_REDRAW_SECONDS = 0.5
_LOG_SECONDS = 15
_MAX_ROWS = 12


@asynccontextmanager
async def showing_progress(tally: Tally, console: Console) -> AsyncIterator[None]:
    show = _redraw if console.is_terminal else _log
    task = asyncio.create_task(show(tally, console))
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])
        if not task.cancelled():
            task.result()


async def _redraw(tally: Tally, console: Console) -> None:
    # A sequential test's limit says nothing about when it will end.
    time_left = () if tally.plan.sprt else (TimeRemainingColumn(), TextColumn("left"))
    bar = Progress(BarColumn(), MofNCompleteColumn(), "sets", TimeElapsedColumn(), *time_left)
    task = bar.add_task("", total=len(tally.plan.set_numbers), completed=tally.played)
    with Live(console=console, auto_refresh=False, transient=True) as live:
        while True:
            started = time.monotonic()
            bar.update(task, total=len(tally.plan.set_numbers), completed=tally.played)
            live.update(Group(bar, *_so_far(tally)), refresh=True)
            # Drawing takes time from the games, so it gets a twentieth at most.
            await asyncio.sleep(max(_REDRAW_SECONDS, 20 * (time.monotonic() - started)))


async def _log(tally: Tally, console: Console) -> None:
    while True:
        await asyncio.sleep(_LOG_SECONDS)
        line = f"{tally.played:,} of {len(tally.plan.set_numbers):,} sets."
        test = sprt_state(tally)
        console.print(f"{line} {wording.sprt_progress(test)}" if test else line)


def _so_far(tally: Tally) -> list[RenderableType]:
    table = bot_table("Games", "Elo", "95% interval", "Score", "Forfeits")
    for index, rating in list(ratings_of(tally).items())[:_MAX_ROWS]:
        bot = tally.bots[index]
        table.add_row(
            tally.plan.bots[index].name,
            f"{bot.games:,}",
            wording.elo(rating.elo if rating else None),
            wording.elo_range((rating.low, rating.high) if rating else None),
            wording.share(bot.score.value if rating else None),
            f"{bot.forfeit_count:,}",
        )
    test = sprt_state(tally)
    return [table, wording.sprt_progress(test)] if test else [table]


def forfeit_announcer(names: Sequence[str], console: Console) -> OnForfeit:
    """Tells of each bot's first forfeit of each kind, so that a broken run can be stopped."""
    announced: set[tuple[int, str]] = set()

    def announce(forfeit: Forfeit) -> None:
        set_number, bot, fault = forfeit
        if (bot, fault.cause) not in announced:
            announced.add((bot, fault.cause))
            news = f"{names[bot]} forfeited a game of set {set_number}."
            console.print(news, wording.fault(fault), style="yellow")

    return announce
