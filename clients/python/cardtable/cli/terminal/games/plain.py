"""How a game with no look of its own looks: the fields of its view, by name."""

from collections.abc import Sequence
from typing import Any

from google.protobuf.text_format import MessageToString
from rich.text import Text

from cardtable.cli.terminal.games.look import Phrase
from cardtable.cli.terminal.text import safe
from cardtable.engine.registry import GAMES
from cardtable.v1.event_pb2 import Event
from cardtable.v1.view_pb2 import View

_LINES = 5


def heading(view: View) -> Text:
    game = GAMES[view.WhichOneof("game") or ""]
    return Text.assemble((game.title, "bold"), f": {safe(_board(view).rules.preset)}")


def reminder(view: View) -> Text:
    return Text()


def columns(view: View) -> dict[str, list[str]]:
    return {"Cards": [str(player.card_count) for player in view.players]}


def on_table(view: View) -> Sequence[str]:
    return ()


def middle(view: View, names: Sequence[str]) -> list[Text]:
    return list(map(Text, _fields(_board(view), but=("rules", "score_sheet"))[:_LINES]))


def question(view: View) -> Text:
    return Text("Your move.")


def tell(event: Event, names: Sequence[str]) -> list[Phrase]:
    kind = event.WhichOneof("kind")
    if kind == "dealt":
        return [Phrase(Text(f"{names[event.seat]} dealt.", "bold"))]
    if kind is None or kind not in GAMES:
        return []
    who = f"{names[event.seat]}: " if event.HasField("seat") else ""
    return [Phrase(Text(who + line)) for line in _fields(getattr(event, kind))]


def sheet(view: View) -> list[list[str]]:
    return [list(map(str, view.result.points))] if view.HasField("result") else []


def _board(view: View) -> Any:
    return getattr(view, view.WhichOneof("game") or "")


def _fields(message: Any, but: Sequence[str] = ()) -> list[str]:
    """A line for each field that is set."""
    alone = (
        type(message)(**{field.name: value})
        for field, value in message.ListFields()
        if field.name not in but
    )
    return [
        safe(MessageToString(each, as_one_line=True, use_short_repeated_primitives=True))
        for each in alone
    ]
