"""Copies everything from one store to another, as opaque bytes."""

import asyncio
from collections import Counter
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing
from typing import NamedTuple, Protocol, TypeAlias

from cardtable.store.backends import NOTICE_HEADER, IndexUpdate
from cardtable.store.base import Store
from cardtable.store.due import Outage
from cardtable.store.games import Commit, IdempotencyRecord, Outcome

_ITEMS_AT_ONCE = 64
# A Lua script cannot take many thousands of arguments at once.
_ENTRIES_PER_COMMIT = 1000
_HOUR_MS = 3_600_000
# How many notices an export puts in one item.
NOTICES_PER_ITEM = 200


class SavedGame(NamedTuple):
    game_id: str
    etag: str
    snapshot: bytes
    log: Sequence[bytes]
    parts: dict[str, bytes]
    # In the past for a backend's game that has expired, and is still owed its last notice.
    expire_at: int
    live: bool
    due_at: int
    index_update: IndexUpdate | None


class SavedRecord(NamedTuple):
    shard: int
    record: IdempotencyRecord


class SavedNotices(NamedTuple):
    """The next entries of one log. Each keeps its header, so that backends' cursors stay good."""

    backend: str
    shard: int
    entries: Sequence[bytes]


class SavedWebhookCursor(NamedTuple):
    backend: str
    cursor: str


class SavedHeartbeat(NamedTuple):
    """When clocks last ran, so that no seat is charged for the time since. It follows the games."""

    polled_at: int
    outages: Sequence[Outage]


Extra: TypeAlias = SavedRecord | SavedNotices | SavedWebhookCursor | SavedHeartbeat


class CopyableStore(Store, Protocol):
    def export(self) -> AsyncGenerator[SavedGame | Extra, None]:
        """All that it holds. Nothing may change it meanwhile."""

    async def restore(self, item: Extra) -> None:
        """Adds what `GameStore.commit` cannot."""

    async def is_served(self) -> bool:
        """Whether a server is found to be using it."""


class CopyFailed(Exception):
    """Its text is for the operator."""


async def copy_store(source: CopyableStore, target: CopyableStore) -> Counter[str]:
    """Returns how many "games" and "notices" it copied."""
    async with aclosing(target.export()) as existing:
        async for item in existing:
            if not isinstance(item, SavedRecord):
                raise CopyFailed("TO already holds games or notices. Copy to an empty store.")
    counts, etags = Counter[str](), dict[str, str]()
    async for items in _in_batches(source.export()):
        games = [item for item in items if isinstance(item, SavedGame)]
        await asyncio.gather(*(_restore_game(target, game) for game in games))
        etags.update((game.game_id, game.etag) for game in games if game.expire_at > source.now())
        for item in items:
            if not isinstance(item, SavedGame):
                await target.restore(item)
            if isinstance(item, SavedNotices):
                counts["notices"] += sum(len(entry) > NOTICE_HEADER.size for entry in item.entries)
    await _check_unchanged(source, list(etags.items()))
    counts["games"] = len(etags)
    return counts


async def _in_batches(
    items: AsyncIterator[SavedGame | Extra],
) -> AsyncIterator[list[SavedGame | Extra]]:
    batch = []
    async for item in items:
        batch.append(item)
        if len(batch) == _ITEMS_AT_ONCE:
            yield batch
            batch = []
    yield batch


async def _restore_game(store: Store, game: SavedGame) -> None:
    for start in range(0, len(game.log), _ENTRIES_PER_COMMIT):
        end = start + _ENTRIES_PER_COMMIT
        commit = Commit(
            game.game_id,
            game.etag if start else "",
            game.etag,
            game.snapshot,
            start,
            game.log[start:end],
            {} if start else game.parts,
            # It must not expire between two of these commits.
            game.expire_at if end >= len(game.log) else store.now() + _HOUR_MS,
            game.live,
            game.due_at,
            index_update=game.index_update,
        )
        if await store.games.commit(commit) is not Outcome.COMMITTED:
            raise CopyFailed("TO changed during the copy. Stop its servers first.")


async def _check_unchanged(source: Store, etags: list[tuple[str, str]]) -> None:
    """A data file is locked against servers, but one may start on a Redis at any time."""
    for start in range(0, len(etags), _ITEMS_AT_ONCE):
        batch = etags[start : start + _ITEMS_AT_ONCE]
        found = await asyncio.gather(*(source.games.etag(game_id) for game_id, _ in batch))
        if any(now not in (None, then) for now, (_, then) in zip(found, batch, strict=True)):
            raise CopyFailed(
                "FROM changed during the copy. Stop its servers, empty TO, and copy again."
            )
