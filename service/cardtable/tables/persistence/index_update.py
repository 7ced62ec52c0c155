"""What a change to a backend's game adds to that backend's index and notices."""

from cardtable.store.backends import IndexUpdate
from cardtable.tables.model import index
from cardtable.tables.model.table import Table
from cardtable.tables.persistence.final_seating import FinalSeating
from cardtable.tables.persistence.notices import last_notice_prefix, notices_of
from cardtable.tables.persistence.transaction import Transaction
from cardtable.v1.view_pb2 import (
    GAME_STATUS_OVER,
    GAME_STATUS_PLAYING,
    GAME_STATUS_WAITING,
    GameStatus,
)


async def index_update_for(transaction: Transaction, seating: FinalSeating) -> IndexUpdate:
    base, table = transaction.base, transaction.table
    config, prefix = table.config, last_notice_prefix(table)
    # Most moves change nothing else.
    if config is base.config and table.turn is not None and not config.notify_turns:
        return IndexUpdate(config.owner, prefix)
    notices = await notices_of(transaction, seating)
    return IndexUpdate(config.owner, prefix, _changed_entries(base, table), notices)


def _status(table: Table) -> GameStatus.ValueType:
    if table.turn is not None:
        return GAME_STATUS_PLAYING
    return GAME_STATUS_OVER if table.is_over else GAME_STATUS_WAITING


def _changed_entries(base: Table, table: Table) -> list[str]:
    is_listed, status = base.version > 0, _status(table)
    if is_listed and status == _status(base) and table.config.frame == base.config.frame:
        return []
    return index.entries_of(table.config.read(), status)
