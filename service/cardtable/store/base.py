"""What the service needs of a store. Times are milliseconds since 1970, by the store's clock."""

import enum
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from cardtable.store.backends import BackendStore, Listing, Unlisting

# Part of the stored format: a game's id opens with its shard, in two hex digits.
SHARDS = 64
MEMO_MS = 10 * 60 * 1000
# A shard with clocks running that nobody has polled for this long has had an outage.
OUTAGE_MS = 2000
NOT_DUE = 0


def shard_of(game_id: str) -> int:
    return int(game_id[:2], 16)


class StoreUnavailable(Exception):
    """The store did not answer, or refused. A write that raised this may yet take effect."""


class StoreDamaged(Exception):
    """One game's keys are not as the service left them."""


class StoreMisconfigured(Exception):
    """The store cannot work with these settings, however long one waits."""


class Memo(NamedTuple):
    """A note that is kept for a while on a game's shard, so that a repeat can be recognised."""

    name: str
    value: bytes
    lifetime_ms: int = MEMO_MS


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
    # Only when creating. If a memo of this name exists, nothing is written.
    memo: Memo | None = None
    # For every commit to a backend's game, which then counts as live for that backend alone.
    listing: Listing | None = None


class Outcome(enum.Enum):
    COMMITTED = enum.auto()
    CONFLICT = enum.auto()


class Page(NamedTuple):
    """A snapshot and part of the log, read at one instant."""

    snapshot: bytes
    entries: list[bytes]


class Claim(NamedTuple):
    """The due games that one poll of a shard leased."""

    game_ids: list[str]
    now: int
    leased_until: int
    # When the shard's last outage ended; 0 if it has had none.
    resumed_at: int
    next_due_at: int


# Told a game's id and its new etag, or None where the game may have changed unannounced. A
# `notice_topic` can be subscribed to in the place of a game.
Listener = Callable[[str, str | None], None]


class Store(Protocol):
    """Keeps each game's snapshot and log. Any call may raise `StoreUnavailable`."""

    @property
    def backends(self) -> BackendStore: ...

    @property
    def reached(self) -> bool:
        """Whether the store has been found fit to keep games, at least once."""

    @property
    def healthy(self) -> bool:
        """Whether it has taken every command of the last few seconds."""

    async def open(self, listener: Listener) -> None:
        """Connects if it can, and goes on trying if not. May raise `StoreMisconfigured`."""

    async def close(self) -> None: ...

    def now(self) -> int: ...

    async def commit(self, commit: Commit) -> Outcome:
        """Compares and sets. A commit that has been applied already is COMMITTED."""

    async def confirm(self, game_id: str) -> None:
        """Returns once what was read of a game is as durable as a commit would be."""

    async def load(self, game_id: str) -> bytes | None: ...

    async def etag(self, game_id: str) -> str | None: ...

    async def read(self, game_id: str, start: int, count: int) -> Page | None:
        """Up to `count` (at least 1) log entries from index `start`, with the snapshot."""

    async def read_latest(self, game_id: str) -> Page | None:
        """The snapshot, with the log's last entry."""

    async def parts(self, game_id: str, names: Sequence[str]) -> list[bytes | None]: ...

    async def delete(self, game_id: str, memo: Memo, unlisting: Unlisting | None = None) -> None:
        """A backend's game needs `unlisting`."""

    async def recall(self, shard: int, name: str) -> bytes | None:
        """A memo's value."""

    async def count_live(self) -> int:
        """The unfinished games that belong to no backend."""

    async def claim(self, shard: int, lease_ms: int, limit: int) -> Claim:
        """Leases games that are due: each is due again when the lease ends, unless committed to."""

    async def release(self, game_id: str, leased_until: int, due_at: int) -> None:
        """Sets when a leased game is due, unless a commit or another lease has done so since."""

    def subscribe(self, game_id: str) -> None:
        """Has the listener told of the game's changes. Some may be missed."""

    def unsubscribe(self, game_id: str) -> None: ...
