"""Where things live in Redis. This is stored data: it never changes without a migration."""

from functools import lru_cache
from typing import NamedTuple

from cardtable.store.backends import notice_topic
from cardtable.store.base import SHARDS, shard_of
from cardtable.store.due import ROLL_CALL


class ShardKeys(NamedTuple):
    """A shard's keys. They share a hash tag, and so a Cluster slot, with its games' keys."""

    stem: str
    # Sorted sets of game keys: the unfinished by expiry, and the timed by when they are due.
    live: str
    due: str
    # A hash of when the shard was last polled, and of its latest outages: see claim.lua.
    clock: str
    # Sorted sets for the sweep: backends' games as `NAME:ID` by expiry, and backends by the time
    # of their oldest notice.
    listed: str
    oldest_notices: str
    # A sorted set of leases, such as those of connected seats, by when they end.
    leases: str

    def game(self, game_id: str) -> str:
        """A hash of `etag`, `snapshot` and the parts. Also the channel of the game's changes."""
        return f"{self.stem}game:{game_id}"

    def log(self, game_id: str) -> str:
        """A list with one entry a version."""
        return f"{self.stem}log:{game_id}"

    def idempotency(self, key: str) -> str:
        """An idempotency record's value."""
        return f"{self.stem}memo:{key}"


class BackendKeys(NamedTuple):
    """One backend's keys in one shard."""

    # A sorted set of its unfinished games' keys, by expiry.
    live: str
    # The index: a sorted set whose members are read in the order of their text.
    sorted_entries: str
    # A list, and the channel that tells of additions to it.
    notices: str
    channel: str
    # A hash, by game id, of how the notice of its expiry or deletion would open.
    prefixes: str
    # A hash, by game id, of its index entries with spaces between.
    entries: str
    # The keys that index_update.lua takes.
    for_index_update: tuple[str, ...]


class Keys:
    def __init__(self, prefix: str) -> None:
        stems = [f"{prefix}:{{{shard:02x}}}:" for shard in range(SHARDS)]
        names = ("live", "due", "clock", "listed", "oldest-notices", "leases")
        self.shards = [ShardKeys(stem, *(stem + name for name in names)) for stem in stems]
        # A sorted set of replicas, by the last roll call that each has answered.
        self.roll_answers = stems[shard_of(ROLL_CALL)] + "roll-answers"
        # The keys that roll_call.lua takes.
        self.for_roll_call = (self.roll_answers, self.game(ROLL_CALL))
        self.prefix = prefix
        self.backend = lru_cache(maxsize=256 * SHARDS)(self._backend)

    def game(self, game_id: str) -> str:
        return self.shards[shard_of(game_id)].game(game_id)

    def webhook(self, backend: str) -> str:
        """A hash, in shard 0, of a webhook's `cursor`, and of its `holder` `until` a time."""
        return f"{self.shards[0].stem}backend:{backend}:webhook"

    def game_id_on(self, shard: int, key: bytes) -> str | None:
        """The id in a game's key, or None if no game of that shard has such a key."""
        game_id = key.rpartition(b":")[2].decode(errors="replace")
        is_own = game_id.startswith(f"{shard:02x}") and self.game(game_id).encode() == key
        return game_id if is_own else None

    def _backend(self, name: str, shard: int) -> BackendKeys:
        shared = self.shards[shard]
        live, index, notices, prefixes, entries = (
            f"{shared.stem}backend:{name}:{kind}"
            for kind in ("live", "index", "notices", "prefixes", "entries")
        )
        for_index_update = (prefixes, shared.listed, index, entries, notices, shared.oldest_notices)
        channel = shared.game(notice_topic(name, shard))
        return BackendKeys(live, index, notices, channel, prefixes, entries, for_index_update)


def game_id_in(game_key: bytes) -> str:
    return game_key.rpartition(b":")[2].decode()
