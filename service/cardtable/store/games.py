"""What a store keeps of each game: a snapshot, a log with one entry a version, and named parts."""

import enum
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from cardtable.store.backends import IndexRemoval, IndexUpdate

# How long a repeat of a call is recognised.
IDEMPOTENCY_MS = 10 * 60 * 1000


class IdempotencyRecord(NamedTuple):
    """A value kept for a while in a game's shard, so that a repeat of a call can be recognised."""

    key: str
    value: bytes
    lifetime_ms: int = IDEMPOTENCY_MS


@dataclass(slots=True)
class Commit:
    """One atomic change to a game."""

    game_id: str
    # The etag that the game must still have; empty to create it.
    expected_etag: str
    etag: str
    snapshot: bytes
    # The log's length before `entries`. Each entry must be unique, so that a commit that is sent
    # twice can be told from a rival's.
    log_length: int
    entries: Sequence[bytes]
    # Written once and read seldom, such as stacked decks.
    parts: Mapping[str, bytes]
    # None leaves the expiry, and whether the game counts as live, as they are.
    expire_at: int | None
    live: bool
    # When the game next needs a replica's attention: a time, NOT_DUE, or None for no change.
    due_at: int | None
    # Only when creating. If a record with this key exists, nothing is written.
    idempotency: IdempotencyRecord | None = None
    # For every commit to a backend's game, which then counts as live for that backend alone.
    index_update: IndexUpdate | None = None
    # False if this process's listener need not be told, because the committer tells its watchers.
    needs_echo: bool = True


class Outcome(enum.Enum):
    COMMITTED = enum.auto()
    CONFLICT = enum.auto()


class Page(NamedTuple):
    """A snapshot and part of the log, read at one instant."""

    snapshot: bytes
    entries: list[bytes]


class GameStore(Protocol):
    """A game that has expired reads as None, like one that never existed."""

    async def commit(self, commit: Commit) -> Outcome:
        """Compares and sets. A commit that has been applied already is COMMITTED."""

    async def confirm(self, game_id: str) -> None:
        """Returns once what was read of a game is as durable as a commit would be."""

    async def load(self, game_id: str) -> bytes | None:
        """The snapshot."""

    async def etag(self, game_id: str) -> str | None: ...

    async def read(self, game_id: str, start: int, count: int) -> Page | None:
        """Up to `count` (at least 1) log entries from index `start`, with the snapshot."""

    async def read_latest(self, game_id: str) -> Page | None:
        """The snapshot, with the log's last entry."""

    async def parts(self, game_id: str, names: Sequence[str]) -> list[bytes | None]: ...

    async def delete(
        self, game_id: str, record: IdempotencyRecord, removal: IndexRemoval | None = None
    ) -> None:
        """A backend's game needs `removal`."""

    async def idempotency_value(self, shard: int, key: str) -> bytes | None: ...

    async def count_live(self) -> int:
        """The unfinished games that belong to no backend."""
