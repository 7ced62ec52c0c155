"""Due work: the games that need a replica to act, for a house bot or at a clock's deadline."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

NOT_DUE = 0
# A shard with clocks running that nobody has polled for this long has had an outage.
OUTAGE_MS = 2000
MAX_OUTAGES = 32
# The topic of roll calls, whose message is a time. Like a game's id, it opens with a shard.
ROLL_CALL = "00-roll-call"


class Outage(NamedTuple):
    """A time in which some players may have been unable to move."""

    start: int
    end: int


def with_outage(outages: Sequence[Outage], start: int, end: int) -> list[Outage]:
    """The latest outages, once one that has just ended takes in those that it touches."""
    earlier = [outage for outage in outages if outage.end < start]
    start = min([start, *(outage.start for outage in outages[len(earlier) :])])
    return [*earlier, Outage(start, end)][-MAX_OUTAGES:]


class Claim(NamedTuple):
    """The due games that one poll of a shard leased."""

    game_ids: list[str]
    now: int
    leased_until: int
    # The shard's latest outages, oldest first. They do not overlap.
    outages: Sequence[Outage]
    next_due_at: int


class DueStore(Protocol):
    """`GameStore.commit` sets when a game is due."""

    async def claim(self, shard: int, lease_ms: int, limit: int) -> Claim:
        """Leases games that are due: each is due again when the lease ends, unless committed to."""

    async def release(self, game_id: str, leased_until: int, due_at: int) -> None:
        """Sets when a leased game is due, unless a commit or another lease has done so since."""

    async def call_roll(self, called_at: int) -> int:
        """Announces `ROLL_CALL`, and returns how many running replicas have yet to answer it."""

    async def answer_roll(self, called_at: int) -> None:
        """Answers, for this replica, every roll call up to that time."""
