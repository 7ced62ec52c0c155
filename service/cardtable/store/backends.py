"""What a store keeps for each backend, in each shard: an index of its games, and their notices."""

import struct
from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol, TypeAlias

# What each stored notice opens with: its sequence number, the bytes of the shard's notices so far,
# the time in microseconds, and a checksum of itself and all before it. notice_log.lua has the same.
NOTICE_HEADER = struct.Struct(">QQQI")
# A read of one shard's notices stops once it has this many bytes.
NOTICE_READ_BYTES = 64 << 10


class Retention(NamedTuple):
    """How long notices are kept, and how many bytes of them for one backend in all shards."""

    milliseconds: int
    max_bytes: int


DEFAULT_RETENTION = Retention(30 * 24 * 3600 * 1000, 256 << 20)


class IndexUpdate(NamedTuple):
    """What a commit to a backend's game writes besides the game."""

    backend: str
    # How a notice opens if the game expires or is deleted at this version.
    last_notice_prefix: bytes
    # All of the game's entries in the index, without white space; empty for no change.
    index_entries: Sequence[str] = ()
    notices: Sequence[bytes] = ()


class IndexRemoval(NamedTuple):
    """Takes a game out of its backend's index, with a last notice."""

    backend: str
    last_notice_suffix: bytes


class Expired(NamedTuple):
    backend: str
    game_id: str
    expired_at: int


class Position(NamedTuple):
    """A place in one shard's notices. After a failover a sequence number alone can recur."""

    sequence: int
    checksum: int


Start: TypeAlias = Position | Literal["oldest", "newest"]


class StoredNotice(NamedTuple):
    position: Position
    microseconds: int
    data: bytes


class NoticePage(NamedTuple):
    # The place just before the first of `notices`.
    start: Position
    notices: list[StoredNotice]
    more: bool


class PositionLost(Exception):
    """The notices after a position were trimmed, or those before it are no longer the same."""


def notice_topic(backend: str, shard: int) -> str:
    """What to subscribe to to hear of new notices. Like a game's id, it opens with the shard."""
    return f"{shard:02x}@{backend}"


def backend_in(topic: str) -> str:
    """Empty if the topic is a game."""
    return topic.partition("@")[2]


def notice_page(start: Start, entries: Sequence[bytes], more: bool) -> NoticePage:
    """`entries` are stored notices, of which the first is the one at `start`."""
    if not entries or any(len(entry) < NOTICE_HEADER.size for entry in entries):
        raise PositionLost
    notices = []
    for entry in entries:
        sequence, _, microseconds, checksum = NOTICE_HEADER.unpack_from(entry)
        data = entry[NOTICE_HEADER.size :]
        notices.append(StoredNotice(Position(sequence, checksum), microseconds, data))
    found = notices[0].position
    if isinstance(start, Position) and found != start:
        raise PositionLost
    if notices[-1].position.sequence != found.sequence + len(notices) - 1:
        raise PositionLost
    return NoticePage(found, notices[1:], more)


class BackendStore(Protocol):
    """`GameStore.commit` and `GameStore.delete` write what this reads."""

    async def count_live(self, backend: str) -> int: ...

    async def read_index(
        self, backend: str, shard: int, after: str, before: str, count: int, reverse: bool = False
    ) -> list[str]:
        """The first entries between the two, or the last. Some may be of expired games."""

    async def read_notices(self, backend: str, shard: int, start: Start, count: int) -> NoticePage:
        """Up to `count` notices, each as durable as a commit. May raise `PositionLost`."""

    async def find_expired(self, shard: int, limit: int) -> list[Expired]:
        """Games that have expired, and are still in an index."""

    async def unlist_expired(self, game_id: str, removal: IndexRemoval) -> bool:
        """Says whether this call did it. Only an unfinished game gets the notice."""

    async def trim_notices(self, shard: int) -> bool:
        """Drops a bounded number of notices that are past keeping. Says whether there were any."""

    async def lease_webhook(
        self, backend: str, holder: str, lease_ms: int, cursor: str = ""
    ) -> str | None:
        """Takes or renews the right to post a backend's notices, and stores any cursor given.

        Returns the stored cursor, which is empty at first, or None if another holder has the lease.
        """
