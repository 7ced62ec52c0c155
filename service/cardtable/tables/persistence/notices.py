"""The notices that a change to a backend's game gives.

They outlive the game, so they name players by id alone: deleting a game must delete its names.
"""

from collections.abc import Iterator
from functools import lru_cache

from cardtable.storage.v1.table_pb2 import LogEntry
from cardtable.store.backends import IndexRemoval
from cardtable.tables.model.table import Table
from cardtable.tables.model.views import fill_view, set_time
from cardtable.tables.persistence.final_seating import FinalSeating
from cardtable.tables.persistence.transaction import Transaction
from cardtable.v1.backend_pb2 import DeletedNotice, ExpiredNotice, Notice
from cardtable.v1.record_pb2 import Tenure
from cardtable.v1.view_pb2 import View

KINDS = tuple(field.name for field in Notice.DESCRIPTOR.oneofs_by_name["kind"].fields)

# A notice that no message could carry would hold up all those after it.
_MAX_TENURES = 1000


async def notices_of(transaction: Transaction, seating: FinalSeating) -> list[bytes]:
    base, table = transaction.base, transaction.table
    notices = [] if table.config is base.config else list(_table_notices(transaction))
    if table.config.notify_turns and _is_new_turn(base, table):
        notices.append(_turn(transaction))
    if table.is_over and not base.is_over:
        notices.append(_over(transaction, await seating.read(transaction)))
    return [table.config.notice_frame + notice.SerializeToString() for notice in notices]


def last_notice_prefix(table: Table) -> bytes:
    """The notice of the game's expiry at this version, in parts that are each made seldom.

    The store keeps it apart from the game, and adds the suffix from `expiry` or `deletion`. Parsing
    merges serialized parts, and the last kind in them wins.
    """
    config = table.config
    standing = _standing(table.seat_to_move, tuple(table.state.points))
    return config.notice_frame + _version(table.version) + _players(config.frame) + standing


def deletion(backend: str, now: int) -> IndexRemoval:
    return _removal(backend, Notice(deleted=DeletedNotice()), now)


def expiry(backend: str, expired_at: int) -> IndexRemoval:
    return _removal(backend, Notice(expired=ExpiredNotice()), expired_at)


def _removal(backend: str, notice: Notice, time: int) -> IndexRemoval:
    set_time(notice.time, time)
    return IndexRemoval(backend, notice.SerializeToString())


@lru_cache(maxsize=4096)
def _version(version: int) -> bytes:
    return Notice(version=version).SerializeToString()


@lru_cache(maxsize=1024)
def _players(frame: bytes) -> bytes:
    players = _without_names(View.FromString(frame)).players
    return Notice(expired=ExpiredNotice(players=players)).SerializeToString()


@lru_cache(maxsize=4096)
def _standing(turn: int | None, points: tuple[int, ...]) -> bytes:
    return Notice(expired=ExpiredNotice(turn=turn, points=points)).SerializeToString()


def _table_notices(transaction: Transaction) -> Iterator[Notice]:
    """Those of events that change the table's config."""
    for entry in transaction.entries:
        for event in entry.events:
            notice = _notice(entry)
            match event.WhichOneof("kind"):
                case "game_created" if transaction.rematch_of:
                    notice.rematch.previous_game_id = transaction.rematch_of
                    notice.rematch.players.extend(_public_view(transaction).players)
                case "game_started":
                    notice.started.SetInParent()
                case "pause_changed":
                    notice.paused.paused = event.pause_changed.paused
                case "away_changed":
                    notice.away.seat, notice.away.away = event.seat, event.away_changed.away
                    notice.away.player.CopyFrom(_public_view(transaction).players[event.seat])
                case _:
                    continue
            yield notice


def _waits_for_player(table: Table) -> bool:
    return table.seat_to_move is not None and not table.config.bots[table.seat_to_move]


def _is_new_turn(base: Table, table: Table) -> bool:
    """A turn is also new to someone who has taken the seat over, and after a pause."""
    if table.turn is None or not _waits_for_player(table):
        return False
    if table.move_count != base.move_count or not _waits_for_player(base):
        return True
    before, now = (each.config.read().frame.players[table.turn] for each in (base, table))
    return (before.kind, before.player_id, before.name) != (now.kind, now.player_id, now.name)


def _turn(transaction: Transaction) -> Notice:
    notice, view = _notice(transaction.entries[-1]), _public_view(transaction)
    notice.turn.seat = view.turn
    notice.turn.player.CopyFrom(view.players[view.turn])
    if view.HasField("deadline"):
        notice.turn.deadline.CopyFrom(view.deadline)
    return notice


def _over(transaction: Transaction, seating: list[Tenure]) -> Notice:
    notice, view = _notice(transaction.entries[-1]), _public_view(transaction)
    notice.over.result.CopyFrom(view.result)
    notice.over.players.extend(view.players)
    if len(seating) <= _MAX_TENURES:
        notice.over.seating.extend(seating)
    for tenure in notice.over.seating:
        tenure.player.ClearField("name")
    return notice


def _notice(entry: LogEntry) -> Notice:
    return Notice(version=entry.stamp.version, time=entry.stamp.time)


def _public_view(transaction: Transaction) -> View:
    view = View()
    fill_view(view, transaction.table, None, transaction.now)
    return _without_names(view)


def _without_names(view: View) -> View:
    for player in view.players:
        player.ClearField("name")
    return view
