"""Due work: the games that need a replica to act, for a house bot or at a clock's deadline."""

from typing import NamedTuple, Protocol

NOT_DUE = 0
# A shard with clocks running that nobody has polled for this long has had an outage.
OUTAGE_MS = 2000


class Claim(NamedTuple):
    """The due games that one poll of a shard leased."""

    game_ids: list[str]
    now: int
    leased_until: int
    # When the shard's last outage ended; 0 if it has had none.
    resumed_at: int
    next_due_at: int


class DueStore(Protocol):
    """`GameStore.commit` sets when a game is due."""

    async def claim(self, shard: int, lease_ms: int, limit: int) -> Claim:
        """Leases games that are due: each is due again when the lease ends, unless committed to."""

    async def release(self, game_id: str, leased_until: int, due_at: int) -> None:
        """Sets when a leased game is due, unless a commit or another lease has done so since."""
