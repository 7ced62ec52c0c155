"""A game's entries in its backend's index. This is stored data.

An entry is a term and then the game's sort key. A term is the hash of a subject (any game, a player
or a label) and a status (one, or any), so the games that a query wants lie side by side, in order
of creation.
"""

from cardtable.storage.v1.table_pb2 import Setup
from cardtable.tables.model.tokens import digest
from cardtable.v1.view_pb2 import GAME_STATUS_UNSPECIFIED, GameStatus, View

ANY_GAME = ""
# Sorts after every sort key.
END = "~"
_TERM_BYTES = 6
_ORDER_DIGITS = 17


def player_subject(player_id: str) -> str:
    return f"player:{player_id}"


def label_subject(label: str) -> str:
    """`label` is `KEY:VALUE`."""
    return f"label:{label}"


def subjects_of(view: View) -> set[str]:
    return {
        ANY_GAME,
        *(player_subject(player.player_id) for player in view.players if player.player_id),
        *(label_subject(f"{key}:{value}") for key, value in view.labels.items()),
    }


def term(subject: str, status: GameStatus.ValueType) -> str:
    """Two may collide, so a reader checks each game that it finds."""
    return digest(f"{status}/{subject}")[:_TERM_BYTES].hex()


def entries_of(setup: Setup, status: GameStatus.ValueType) -> list[str]:
    sort_key = f"{setup.created_at:011x}{setup.serial % 16**6:06x}{setup.frame.game_id}"
    subjects, statuses = subjects_of(setup.frame), (GAME_STATUS_UNSPECIFIED, status)
    return sorted({term(subject, each) + sort_key for subject in subjects for each in statuses})


def game_id_in(sort_key: str) -> str:
    return sort_key[_ORDER_DIGITS:]


def newest_first(sort_key: str) -> int:
    """Orders sort keys in reverse. All have the same length."""
    return -int.from_bytes(sort_key.encode())
