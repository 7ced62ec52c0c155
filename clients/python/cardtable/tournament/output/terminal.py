"""The standings in a terminal."""

import io

from rich import box
from rich.console import Console
from rich.table import Table

from cardtable.tournament.games import profile
from cardtable.tournament.output import wording
from cardtable.tournament.stats.standings import Standings


def plain_console(*, stderr: bool = False) -> Console:
    """A console that takes nothing in a name or a bot's output for markup."""
    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)
    if isinstance(console.file, io.TextIOWrapper):
        # A name that the locale cannot show must not end the run.
        console.file.reconfigure(errors="backslashreplace")
    if not console.is_terminal:
        console.width = 200
    return console


def bot_table(*headings: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column("Bot", overflow="fold")
    for heading in headings:
        table.add_column(heading, justify="right", no_wrap=True)
    return table


def print_standings(console: Console, standings: Standings) -> None:
    heading = ", ".join([wording.title(standings), *wording.particulars(standings)])
    console.print(f"{heading}: {wording.size(standings)}", style="bold")
    wins = ["Wins"] if wording.has_winners(standings) else []
    table = bot_table("Rank", "Could be", "Elo", "95% interval", "Score", *wins, "Losses")
    for bot in standings.bots:
        table.add_row(
            bot.name,
            wording.rank(bot.rank),
            wording.span(*bot.rank_range),
            wording.elo(bot.elo),
            wording.elo_range(bot.elo_interval),
            wording.share(bot.score),
            *([wording.percent(bot.win_rate)] if wins else []),
            wording.percent(bot.loss_rate),
        )
    console.print(table, soft_wrap=False)
    if standings.challenger:
        console.print(_gauntlet_table(standings), soft_wrap=False)
    console.print(wording.verdict(standings), style="bold")
    if standings.sprt and not standings.never_moved:
        console.print(wording.sprt_progress(standings.sprt))
    for caution in wording.cautions(standings):
        console.print(caution, style="yellow")


def _gauntlet_table(standings: Standings) -> Table:
    unit = profile(standings.game).LEAD_UNIT
    table = bot_table("Score", "95% interval", unit.capitalize(), "95% interval")
    table.columns[0].header = f"{standings.challenger} against"
    for pair in standings.pairs:
        table.add_row(
            pair.opponent,
            wording.share(pair.score),
            wording.share_range(pair.score_interval),
            wording.points(pair.points_lead),
            wording.points_range(pair.points_lead_interval),
        )
    return table
