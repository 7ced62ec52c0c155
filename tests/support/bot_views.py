"""A view as a tournament's bot receives it."""

import orjson

from cardtable.tournament.players.views import printable_view


def view_for_bot(view):
    """The dict that a bot reads from its message."""
    return orjson.loads(orjson.dumps(printable_view(view)))
