"""What the service needs of a store. Times are milliseconds since 1970, by the store's clock."""

from collections.abc import Callable
from typing import Protocol

from cardtable.store.backends import BackendStore
from cardtable.store.due import DueStore
from cardtable.store.games import GameStore
from cardtable.store.leases import LeaseStore

# Part of the stored format: a game's id opens with its shard, in two hex digits.
SHARDS = 64


def shard_of(game_id: str) -> int:
    return int(game_id[:2], 16)


class StoreUnavailable(Exception):
    """The store did not answer, or refused. A write that raised this may yet take effect."""


class StoreDamaged(Exception):
    """One game's data is not as the service left it."""


class StoreMisconfigured(Exception):
    """The store cannot work with these settings, however long one waits."""


# Called with a topic and the game's new etag, or None if the topic may have changed in any way.
# A topic is a game's id, a `notice_topic` or `ROLL_CALL`.
Listener = Callable[[str, str | None], None]


class Store(Protocol):
    """A connection to storage, with a part for each job. Any call may raise `StoreUnavailable`."""

    @property
    def games(self) -> GameStore: ...

    @property
    def due(self) -> DueStore: ...

    @property
    def backends(self) -> BackendStore: ...

    @property
    def leases(self) -> LeaseStore: ...

    @property
    def reached(self) -> bool:
        """Whether the store has been found fit to keep games, at least once."""

    @property
    def healthy(self) -> bool:
        """Whether it has taken every command of the last few seconds."""

    @property
    def fullness(self) -> float:
        """The share of its capacity that was in use when last measured, from 0 to 1."""

    async def open(self, listener: Listener) -> None:
        """Connects if it can, and goes on trying if not. May raise `StoreMisconfigured`."""

    async def close(self) -> None: ...

    def now(self) -> int: ...

    def subscribe(self, topic: str) -> None:
        """Has the listener told of the topic's changes. Some may be missed."""

    def unsubscribe(self, topic: str) -> None: ...


def is_in_reserve(store: Store) -> bool:
    """Whether only the last tenth is left, which is kept for people to finish their games."""
    return store.fullness >= 0.9
