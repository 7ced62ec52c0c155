"""The time that each seat has left. All times are in milliseconds.

Every change to a table first charges the seat to move for the time since the last change. Whether
that time counts depends only on the table as it stood, so pausing, stepping away and replacing a
seat need no arithmetic of their own, and can come in any order.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cardtable.store.due import Outage

# A seat with an empty bank still gets this long, which keeps the clock's own moves to a slow pace.
SHORTEST_TURN_MS = 100
# After an outage, a seat with no more than this left of its turn gets the whole turn again.
_FAIR_CHANCE_MS = 60_000


class TimeControl(NamedTuple):
    """A game's `Clock` message. A limit that it does not have is 0."""

    turn: int = 0
    bank: int = 0
    increment: int = 0


class Outages:
    """When one shard's players could not move, as far as this replica has heard."""

    __slots__ = ("_outages", "heard_at", "last_end")

    def __init__(self) -> None:
        self.learn((), 0)

    def learn(self, outages: Sequence[Outage], now: int) -> None:
        self._outages = outages
        self.last_end = outages[-1].end if outages else 0
        self.heard_at = now

    def since(self, start: int) -> int:
        """How much time they have taken since `start`."""
        if self.last_end <= start:
            return 0
        return sum(max(outage.end - max(outage.start, start), 0) for outage in self._outages)


@dataclass(slots=True)
class Clock:
    """The seats' times, as they stood at `counted_at`. It is never changed in place."""

    counted_at: int = 0
    # How much of its turn the seat to move has used.
    turn_used: int = 0
    # One entry a seat, or none if the game has no bank.
    banks: tuple[int, ...] = ()

    def time_left(self, control: TimeControl, seat: int) -> int:
        """What the seat to move has until its deadline. The game must have a turn or a bank."""
        used, turn = self.turn_used, control.turn
        if not self.banks:
            return turn - used
        # Every move comes here, and a comparison costs a fraction of `min` or `max`.
        left = self.banks[seat]
        if left < SHORTEST_TURN_MS - used:
            left = SHORTEST_TURN_MS - used
        return turn - used if 0 < turn < left + used else left

    def charged(self, control: TimeControl, seat: int, now: int, outages: Outages) -> "Clock":
        """At `now`, if the seat's time has been running."""
        since = self.counted_at
        if now <= since:
            # Replicas' clocks differ a little, and that must not move a deadline.
            return self
        lost = outages.since(since)
        used = max(min(now - since - lost, self.time_left(control, seat)), 0)
        turn_used = self.turn_used + used
        if lost and control.turn:
            left_after_outage = control.turn - turn_used + now - outages.last_end
            if left_after_outage <= _FAIR_CHANCE_MS:
                turn_used = 0
        # The store's time may be a little ahead of ours, and no outage may be counted twice.
        until = max(now, outages.last_end) if lost else now
        return Clock(until, turn_used, self.banks and self._with_added(seat, -used))

    def waited(self, now: int) -> "Clock":
        """At `now`, for a seat that has no limit. Only a bot's delay depends on it."""
        return Clock(now, self.turn_used + max(now - self.counted_at, 0), self.banks)

    def stopped(self, now: int) -> "Clock":
        """At `now`, if no time has been running."""
        return Clock(now, self.turn_used, self.banks)

    def next_turn(self, now: int, seat: int = 0, credit: int = 0) -> "Clock":
        """With a turn that begins at `now`, and `credit` added to the seat's bank."""
        banks = self._with_added(seat, credit) if credit and self.banks else self.banks
        return Clock(now, 0, banks)

    def _with_added(self, seat: int, amount: int) -> tuple[int, ...]:
        banks = list(self.banks)
        banks[seat] = max(banks[seat] + amount, 0)
        return tuple(banks)
