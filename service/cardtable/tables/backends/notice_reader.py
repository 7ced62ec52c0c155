"""One caller's place in its backend's notices."""

import asyncio
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from operator import attrgetter

from google.protobuf.message import DecodeError

from cardtable.engine.errors import Refusal
from cardtable.runtime.workload import SLICE, Workload
from cardtable.store.backends import (
    BackendStore,
    NoticePage,
    Position,
    PositionLost,
    Start,
    StoredNotice,
)
from cardtable.store.base import StoreDamaged, StoreUnavailable
from cardtable.tables.backends.merge import MAX_PAGE_BYTES, Merge, Run, share_of
from cardtable.v1.backend_pb2 import Notice

# A read of some kinds alone stops once it has looked at this many notices.
_MAX_EXAMINED = 500


class NoticeReader:
    def __init__(
        self,
        store: BackendStore,
        workload: Workload,
        backend: str,
        starts: Sequence[Start],
        kinds: Collection[str] = (),
    ) -> None:
        # One for each shard.
        self.places = list(starts)
        # Whether the last read may have left notices behind.
        self.has_more = False
        self._store = store
        self._workload = workload
        self._backend = backend
        # If there are any, notices of other kinds are passed over.
        self._kinds = kinds

    @property
    def positions(self) -> list[Position]:
        """The same, once every shard that had no position has been read."""
        return [place for place in self.places if isinstance(place, Position)]

    async def read(self, shards: Iterable[int], count: int) -> list[Notice]:
        """The oldest unread notices of these shards."""
        most = max(count, _MAX_EXAMINED) if self._kinds else count
        try:
            runs, outage = await self._first_runs(list(shards), share_of(most))
            read_after = partial(self._run_after, share_of(most))
            merged = Merge(runs, read_after, key=attrgetter("microseconds"))
            async with self._workload.bulk_if(most > SLICE and merged.exceeds(SLICE)):
                notices = await self._take(merged, count, most)
        except (PositionLost, StoreDamaged, DecodeError):
            raise Refusal(
                "NOTICES_LOST",
                "Notices at this cursor were trimmed, or lost in a failover. "
                "Start again with no cursor, and check ListGames for the games that you miss.",
            ) from None
        # One Cluster node that is down does not hold up the others' notices.
        if outage and not (notices and len(self.positions) == len(self.places)):
            raise outage
        self.has_more = merged.has_more or outage is not None
        return notices

    async def _first_runs(
        self, shards: list[int], count: int
    ) -> tuple[dict[int, Run[StoredNotice]], StoreUnavailable | None]:
        read = partial(self._store.read_notices, self._backend)
        asked = (read(shard, self.places[shard], count) for shard in shards)
        answers = await asyncio.gather(*asked, return_exceptions=True)
        runs, outage = {}, None
        for shard, answer in zip(shards, answers, strict=True):
            if isinstance(answer, NoticePage):
                self.places[shard] = answer.start
                runs[shard] = Run(answer.notices, answer.more)
            elif isinstance(answer, StoreUnavailable):
                outage = answer
            else:
                raise answer
        return runs, outage

    async def _run_after(self, count: int, shard: int, last: StoredNotice) -> Run[StoredNotice]:
        page = await self._store.read_notices(self._backend, shard, last.position, count)
        return Run(page.notices, page.more)

    async def _take(self, merged: Merge[StoredNotice], count: int, most: int) -> list[Notice]:
        notices: list[Notice] = []
        size = 0
        for _ in range(most):
            if (
                len(notices) == count
                or size >= MAX_PAGE_BYTES
                or not (taken := await merged.take())
            ):
                break
            shard, stored = taken
            notice = Notice.FromString(stored.data)
            if not self._kinds or notice.WhichOneof("kind") in self._kinds:
                notices.append(notice)
                size += len(stored.data)
            self.places[shard] = stored.position
        return notices
