"""A view as a bot gets it: the API's JSON, with only what is listed here."""

from typing import Any

from cardtable.protojson import to_members
from cardtable.v1.view_pb2 import View

# Left out is all that could identify the game, its seed or the opponents, and the times.
_SHOWN = (
    *("status", "version", "seat", "hand", "turn", "yourTurn", "legal", "result", "dealer"),
    *(field.json_name for field in View.DESCRIPTOR.oneofs_by_name["game"].fields),
)


def printable_view(view: View) -> dict[str, Any]:
    """For orjson alone, since the parts of it that recur are printed already."""
    members = to_members(view)
    shown = {name: members[name] for name in _SHOWN if name in members}
    shown["players"] = [{"seat": p.seat, "cardCount": p.card_count} for p in view.players[:]]
    return shown
