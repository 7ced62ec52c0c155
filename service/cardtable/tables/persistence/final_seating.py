"""The seating of a game that is ending, read from its log so that no earlier move pays for it."""

import copy
from dataclasses import dataclass, field

from cardtable.runtime.workload import Workload
from cardtable.store.base import Store
from cardtable.tables.model import errors
from cardtable.tables.model.seating import Seating
from cardtable.tables.model.views import read_entries
from cardtable.tables.persistence.transaction import Transaction
from cardtable.v1.record_pb2 import Tenure

_LOG_PAGE = 250
_KEPT = 32


@dataclass
class _Progress:
    seating: Seating = field(default_factory=Seating)
    # Of the last entry read.
    version: int = 0
    etag: str = ""


class FinalSeating:
    """Remembers how far it has read long logs.

    Otherwise a call that ends a long game of quick bots would lose every race with them.
    """

    def __init__(self, store: Store, workload: Workload) -> None:
        self._store = store
        self._workload = workload
        self._progress: dict[str, _Progress] = {}

    async def read(self, transaction: Transaction) -> list[Tenure]:
        """If the stored log is not that of the transaction's base, its commit will fail."""
        game_id, version = transaction.base.config.game_id, transaction.base.version
        progress = self._progress.pop(game_id, None)
        if progress is None or progress.version >= version:
            progress = _Progress()
        while progress.version < version:
            progress = await self._read_page(game_id, progress, version)
            # It takes turns with bulk work, but is never shed: it is part of a move.
            if progress.version < version:
                await self._workload.turn()
        seating = progress.seating
        if version > _LOG_PAGE:
            self._progress[game_id], seating = progress, copy.deepcopy(seating)
            if len(self._progress) > _KEPT:
                del self._progress[next(iter(self._progress))]
        seating.add(transaction.entries)
        return seating.tenures()

    async def _read_page(self, game_id: str, progress: _Progress, last_version: int) -> _Progress:
        """Reads the last entry again, and starts over if a failover has replaced it."""
        first = max(progress.version, 1)
        count = min(_LOG_PAGE, last_version - first + 1)
        page = await self._store.games.read(game_id, first - 1, count)
        if page is None:
            raise errors.game_not_found()
        if len(page.entries) < count:
            raise errors.game_unreadable()
        entries = read_entries(page.entries, first)
        if progress.version and entries.pop(0).etag != progress.etag:
            return _Progress()
        progress.seating.add(entries)
        return _Progress(progress.seating, first + count - 1, entries[-1].etag)
