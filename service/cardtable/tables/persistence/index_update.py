"""What a change to a backend's game adds to that backend's index and notices."""

from functools import lru_cache

from cardtable.storage.v1.table_pb2 import LogEntry
from cardtable.store.backends import IndexRemoval, IndexUpdate
from cardtable.tables.model import index
from cardtable.tables.model.table import Table
from cardtable.tables.model.views import fill_view, set_time
from cardtable.tables.persistence.final_seating import FinalSeating
from cardtable.tables.persistence.transaction import Transaction
from cardtable.v1.backend_pb2 import DeletedNotice, ExpiredNotice, Notice
from cardtable.v1.record_pb2 import Tenure
from cardtable.v1.view_pb2 import (
    GAME_STATUS_OVER,
    GAME_STATUS_PLAYING,
    GAME_STATUS_WAITING,
    GameStatus,
    View,
)

# A notice that no message could carry would hold up all those after it.
_MAX_TENURES = 1000


async def index_update_for(transaction: Transaction, seating: FinalSeating) -> IndexUpdate:
    base, table = transaction.base, transaction.table
    config = table.config
    prefix = config.notice_frame + _version_field(table.version)
    if config is base.config and table.turn is not None and not config.notify_turns:
        return IndexUpdate(config.owner, prefix)

    notices = []
    if config.started and not base.config.started:
        notices.append(_started(transaction))
    if config.notify_turns and _is_new_turn(base, table):
        notices.append(_turn(transaction))
    if table.is_over and not base.is_over:
        notices.append(_over(transaction, await seating.read(transaction)))
    stored = [config.notice_frame + notice.SerializeToString() for notice in notices]
    return IndexUpdate(config.owner, prefix, _changed_entries(base, table), stored)


def deletion(backend: str, now: int) -> IndexRemoval:
    return _removal(backend, Notice(deleted=DeletedNotice()), now)


def expiry(backend: str, expired_at: int) -> IndexRemoval:
    return _removal(backend, Notice(expired=ExpiredNotice()), expired_at)


def _removal(backend: str, notice: Notice, time: int) -> IndexRemoval:
    set_time(notice.time, time)
    return IndexRemoval(backend, notice.SerializeToString())


@lru_cache(maxsize=4096)
def _version_field(version: int) -> bytes:
    return Notice(version=version).SerializeToString()


def _status(table: Table) -> GameStatus.ValueType:
    if table.turn is not None:
        return GAME_STATUS_PLAYING
    return GAME_STATUS_OVER if table.is_over else GAME_STATUS_WAITING


def _changed_entries(base: Table, table: Table) -> list[str]:
    is_listed, status = base.version > 0, _status(table)
    if is_listed and status == _status(base) and table.config.frame == base.config.frame:
        return []
    return index.entries_of(table.config.read(), status)


def _waits_for_player(table: Table) -> bool:
    return table.turn is not None and not (table.config.paused or table.config.bots[table.turn])


def _is_new_turn(base: Table, table: Table) -> bool:
    """A turn is also new to someone who has taken the seat over, and after a pause."""
    if table.turn is None or not _waits_for_player(table):
        return False
    if table.move_count != base.move_count or not _waits_for_player(base):
        return True
    before, now = (each.config.read().frame.players[table.turn] for each in (base, table))
    return (before.kind, before.player_id, before.name) != (now.kind, now.player_id, now.name)


def _started(transaction: Transaction) -> Notice:
    entries = transaction.entries
    notice = _notice(next(e for e in entries if any(v.HasField("game_started") for v in e.events)))
    notice.started.SetInParent()
    return notice


def _turn(transaction: Transaction) -> Notice:
    notice, view = _notice(transaction.entries[-1]), _public_view(transaction)
    notice.turn.seat = view.turn
    notice.turn.player.CopyFrom(view.players[view.turn])
    return notice


def _over(transaction: Transaction, seating: list[Tenure]) -> Notice:
    notice, view = _notice(transaction.entries[-1]), _public_view(transaction)
    notice.over.result.CopyFrom(view.result)
    notice.over.players.extend(view.players)
    if len(seating) <= _MAX_TENURES:
        notice.over.seating.extend(seating)
    return notice


def _notice(entry: LogEntry) -> Notice:
    return Notice(version=entry.stamp.version, time=entry.stamp.time)


def _public_view(transaction: Transaction) -> View:
    view = View()
    fill_view(view, transaction.table, None, transaction.now)
    return view
