"""A view, drawn."""

import math
from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from cardtable.cli.terminal.games import look_of
from cardtable.cli.terminal.text import names_of, safe
from cardtable.v1.catalog_pb2 import RulesText
from cardtable.v1.view_pb2 import PLAYER_KIND_BOT, PLAYER_KIND_OPEN, Player, View

_KINDS = {PLAYER_KIND_BOT: " bot", PLAYER_KIND_OPEN: " open"}


def names_in(view: View) -> list[str]:
    return names_of(view.players, view.seat if view.HasField("seat") else None)


def hindrance(view: View) -> str:
    """Why the viewer's turn will not simply come round; empty if it will."""
    if view.paused:
        return "The game is paused."
    return "You are away. Type back to play again." if view.players[view.seat].away else ""


def players(view: View) -> Table:
    columns = dict(look_of(view).columns(view))
    if view.clock.HasField("bank"):
        columns["Time"] = [_bank(player) for player in view.players]
    table = _table("Seat", "Player", figures=list(columns))
    for player, name, *figures in zip(view.players, names_in(view), *columns.values(), strict=True):
        to_move = view.HasField("turn") and view.turn == player.seat
        table.add_row(
            f"{'>' if to_move else ' '} {player.seat}",
            Text.assemble(name, (_KINDS.get(player.kind, ""), "dim")),
            *figures,
            style="bold yellow" if to_move else None,
        )
    return table


def board(view: View) -> RenderableType:
    """All that everyone at the table can see."""
    look = look_of(view)
    sides = Table.grid(padding=(0, 3))
    sides.add_column(no_wrap=True)
    sides.add_row(players(view), Group(*map(_one_line, look.middle(view, names_in(view)))))
    return Group(look.heading(view), look.reminder(view), sides)


def score_sheet(view: View) -> RenderableType:
    rows = look_of(view).sheet(view)
    if not rows:
        return Text("Nothing has been scored yet.")
    table = _table("", figures=names_in(view))
    for number, row in enumerate(rows, 1):
        table.add_row(str(number), *row)
    table.padding = (0, 0, 0, 3)
    return table


def rules_page(text: RulesText) -> RenderableType:
    return Text("\n").join(
        Text.assemble((f"{safe(section.title)}.", "bold"), " ", safe(section.text))
        for section in text.sections
    )


def _bank(player: Player) -> str:
    if player.kind == PLAYER_KIND_BOT:
        return ""
    minutes, seconds = divmod(math.ceil(player.time_left.ToMilliseconds() / 1000), 60)
    return f"{minutes}:{seconds:02}" if minutes < 60 else f"{minutes // 60}h {minutes % 60:02}m"


def _table(*headings: str, figures: Sequence[str]) -> Table:
    table = Table(box=None, padding=(0, 0, 0, 1), pad_edge=False, header_style="dim")
    for heading in headings:
        table.add_column(heading, no_wrap=True)
    for heading in figures:
        table.add_column(Text(heading), justify="right", no_wrap=True)
    return table


def _one_line(line: Text) -> Text:
    line.rstrip()
    line.no_wrap, line.overflow = True, "crop"
    return line
