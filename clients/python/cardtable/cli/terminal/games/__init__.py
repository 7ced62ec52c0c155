"""How each game looks."""

from cardtable.cli.terminal.games import spades, stortok
from cardtable.cli.terminal.games.look import Look
from cardtable.tournament.errors import BadInput
from cardtable.v1.view_pb2 import View

_LOOKS: dict[str | None, Look] = {"spades": spades, "stortok": stortok}


def look_of(view: View) -> Look:
    look = _LOOKS.get(view.WhichOneof("game"))
    if look is None:
        raise BadInput("This table's game is newer than this release of cardtable. Upgrade it.")
    return look
