"""A game at one version."""

from dataclasses import dataclass
from typing import Any

from cardtable.store.due import NOT_DUE
from cardtable.tables.model.clock import Clock, Outages
from cardtable.tables.model.config import TableConfig

# How long a cheap bot's turn is left to the call that is making its moves, in case that call dies.
_TAKEOVER_MS = 1000
_NO_OUTAGES = Outages()


@dataclass(slots=True)
class Table:
    """Only a `Transaction` changes one, and then its own copy. Most fields are a `Snapshot`'s."""

    config: TableConfig
    state: Any
    receipts: tuple[bytes, ...]
    clock: Clock
    version: int = 0
    etag: str = ""
    position_version: int = 0
    move_count: int = 0
    expire_at: int = 0
    sheet_rows: int = 0
    # Follows from `state`, and is kept because a move asks for it often.
    turn: int | None = None
    # Those of the game's shard. The repository sets it, and keeps it up to date.
    outages: Outages = _NO_OUTAGES

    def copy(self) -> "Table":
        return Table(
            self.config,
            self.state,
            self.receipts,
            self.clock,
            self.version,
            self.etag,
            self.position_version,
            self.move_count,
            self.expire_at,
            self.sheet_rows,
            self.turn,
            self.outages,
        )

    def receipts_of(self, seat: int | None) -> bytes:
        """A seat's receipts, or for None the host's, which follow the seats' once it has any."""
        return b"".join(self.receipts[self.config.seats :]) if seat is None else self.receipts[seat]

    @property
    def seat_to_move(self) -> int | None:
        """As `turn`, but a paused game is nobody's turn."""
        return None if self.config.paused else self.turn

    @property
    def is_over(self) -> bool:
        return self.state.result is not None

    @property
    def timed_seat(self) -> int | None:
        """The seat whose time is running, if there is one."""
        config, turn = self.config, self.turn
        return None if turn is None or config.is_halted or not config.timed[turn] else turn

    def clock_at(self, now: int) -> Clock:
        config, seat = self.config, self.timed_seat
        if seat is not None:
            return self.clock.charged(config.time_control, seat, now, self.outages)
        return self.clock.stopped(now) if config.is_halted else self.clock.waited(now)

    @property
    def deadline(self) -> int | None:
        """When the person to move runs out of time, if a clock is running for one."""
        seat = self.timed_seat
        if seat is None or self.config.bots[seat]:
            return None
        return self.waits_until + self.outages.since(self.clock.counted_at)

    @property
    def due_at(self) -> int:
        """When a replica must next act unasked: for a house bot, or for the clock."""
        return NOT_DUE if self.config.is_halted else self.waits_until

    @property
    def waits_until(self) -> int:
        """When the game would be due, if nothing held it up from its last change on."""
        config, turn, clock = self.config, self.turn, self.clock
        if turn is None:
            return NOT_DUE
        is_timed = config.timed[turn]
        if not config.bots[turn]:
            if not is_timed:
                return NOT_DUE
            wait = clock.time_left(config.time_control, turn)
        elif config.answers_at_once(turn):
            wait = _TAKEOVER_MS
        else:
            wait = config.bot_delay_ms - clock.turn_used
            if is_timed:
                # Stepping away wins no time.
                wait = min(wait, clock.time_left(config.time_control, turn))
        return clock.counted_at + wait
