"""Backends' indexes and notices, for the memory store."""

import bisect
import time
import zlib
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from cardtable.store.backends import (
    NOTICE_HEADER,
    NOTICE_READ_BYTES,
    Expired,
    IndexRemoval,
    IndexUpdate,
    NoticePage,
    PositionLost,
    Retention,
    Start,
    notice_page,
    notice_topic,
)
from cardtable.store.base import SHARDS, Listener, shard_of
from cardtable.store.games import Commit


class _NoticeLog:
    """The first entry is only the header of the last notice that was trimmed."""

    def __init__(self) -> None:
        self._entries = deque([bytes(NOTICE_HEADER.size)])

    def append(self, notice: bytes) -> None:
        sequence, size, _, checksum = self._header(-1)
        size += NOTICE_HEADER.size + len(notice)
        now, checksum = time.time_ns() // 1000, zlib.crc32(notice, checksum)
        self._entries.append(NOTICE_HEADER.pack(sequence + 1, size, now, checksum) + notice)

    def trim(self, max_bytes: int, before_microseconds: int) -> bool:
        entries = self._entries
        length = len(entries)
        while len(entries) > 1:
            is_too_big = len(entries) > 2 and self._header(-1)[1] - self._header(0)[1] > max_bytes
            if not is_too_big and self._header(1)[2] >= before_microseconds:
                break
            entries.popleft()
            entries[0] = entries[0][: NOTICE_HEADER.size]
        return len(entries) < length

    def read(self, start: Start, count: int) -> NoticePage:
        last = len(self._entries) - 1
        if isinstance(start, str):
            first = 0 if start == "oldest" else last
        else:
            first = start.sequence - self._header(0)[0]
        if not 0 <= first <= last:
            raise PositionLost
        taken, size = [self._entries[first]], 0
        for entry in islice(self._entries, first + 1, first + 1 + count):
            if size >= NOTICE_READ_BYTES:
                break
            taken.append(entry)
            size += len(entry)
        return notice_page(start, taken, first + len(taken) <= last)

    def _header(self, index: int) -> tuple[int, int, int, int]:
        return NOTICE_HEADER.unpack_from(self._entries[index])


@dataclass(slots=True)
class _ListedGame:
    last_notice_prefix: bytes = b""
    index_entries: Sequence[str] = ()
    expire_at: int = 0


@dataclass(slots=True)
class _Share:
    """One backend's part of one shard."""

    games: dict[str, _ListedGame] = field(default_factory=dict)
    # The unfinished games' expiry times.
    live: dict[str, int] = field(default_factory=dict)
    index: list[str] = field(default_factory=list)
    notices: _NoticeLog = field(default_factory=_NoticeLog)

    def reindex(self, game: _ListedGame, entries: Sequence[str]) -> None:
        for entry in game.index_entries:
            del self.index[bisect.bisect_left(self.index, entry)]
        for entry in entries:
            bisect.insort(self.index, entry)
        game.index_entries = entries


class MemoryBackendStore:
    def __init__(self, retention: Retention, now: Callable[[], int], announce: Listener) -> None:
        self._retention = retention
        self._now = now
        self._announce = announce
        self._shards = [defaultdict[str, _Share](_Share) for _ in range(SHARDS)]

    def commit(self, commit: Commit, update: IndexUpdate) -> None:
        game_id, shard = commit.game_id, shard_of(commit.game_id)
        share = self._shards[shard][update.backend]
        game = share.games.setdefault(game_id, _ListedGame())
        game.last_notice_prefix = update.last_notice_prefix
        if commit.expire_at is not None:
            game.expire_at = share.live[game_id] = commit.expire_at
            if not commit.live:
                del share.live[game_id]
        if update.index_entries:
            share.reindex(game, update.index_entries)
        for notice in update.notices:
            self._append(update.backend, shard, notice)

    def unlist(self, game_id: str, removal: IndexRemoval, notify: bool = True) -> None:
        shard = shard_of(game_id)
        share = self._shards[shard][removal.backend]
        if game := share.games.pop(game_id, None):
            share.live.pop(game_id, None)
            share.reindex(game, ())
            if notify:
                notice = game.last_notice_prefix + removal.last_notice_suffix
                self._append(removal.backend, shard, notice)

    async def count_live(self, backend: str) -> int:
        now = self._now()
        return sum(at > now for shard in self._shards for at in shard[backend].live.values())

    async def read_index(
        self, backend: str, shard: int, after: str, before: str, count: int
    ) -> list[str]:
        index = self._shards[shard][backend].index
        first = bisect.bisect_right(index, after)
        return index[first : min(first + count, bisect.bisect_left(index, before))]

    async def read_notices(self, backend: str, shard: int, start: Start, count: int) -> NoticePage:
        return self._shards[shard][backend].notices.read(start, count)

    async def find_expired(self, shard: int, limit: int) -> list[Expired]:
        now = self._now()
        expired = (
            Expired(backend, game_id, game.expire_at)
            for backend, share in self._shards[shard].items()
            for game_id, game in share.games.items()
            if game.expire_at < now
        )
        return list(islice(expired, limit))

    async def unlist_expired(self, game_id: str, removal: IndexRemoval) -> bool:
        share = self._shards[shard_of(game_id)][removal.backend]
        game = share.games.get(game_id)
        if game is None or game.expire_at > self._now():
            return False
        self.unlist(game_id, removal, notify=game_id in share.live)
        return True

    async def trim_notices(self, shard: int) -> bool:
        before = (self._now() - self._retention.milliseconds) * 1000
        logs = [share.notices for share in self._shards[shard].values()]
        return sum(log.trim(self._retention.max_bytes // SHARDS, before) for log in logs) > 0

    def _append(self, backend: str, shard: int, notice: bytes) -> None:
        log = self._shards[shard][backend].notices
        log.append(notice)
        log.trim(self._retention.max_bytes // SHARDS, 0)
        self._announce(notice_topic(backend, shard), None)
