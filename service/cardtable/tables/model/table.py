"""A game at one version."""

from dataclasses import dataclass
from typing import Any

from cardtable.engine.errors import Refusal
from cardtable.store.due import NOT_DUE
from cardtable.tables.model.config import TableConfig

# How long a cheap bot's turn is left to the call that is making its moves, in case that call dies.
_TAKEOVER_MS = 1000


@dataclass(slots=True)
class Table:
    """Only a `Transaction` changes one, and then its own copy. The fields are a `Snapshot`'s."""

    config: TableConfig
    state: Any
    receipts: tuple[bytes, ...]
    version: int = 0
    etag: str = ""
    move_count: int = 0
    turn_started_at: int = 0
    expire_at: int = 0
    sheet_rows: int = 0
    # Follows from `state`, and is kept because a move asks for it often.
    turn: int | None = None

    def copy(self) -> "Table":
        return Table(
            self.config,
            self.state,
            self.receipts,
            self.version,
            self.etag,
            self.move_count,
            self.turn_started_at,
            self.expire_at,
            self.sheet_rows,
            self.turn,
        )

    def receipts_of(self, seat: int | None) -> bytes:
        """A seat's receipts, or for None the host's, which follow the seats' once it has any."""
        return b"".join(self.receipts[self.config.seats :]) if seat is None else self.receipts[seat]

    def check_etag(self, etag: str) -> None:
        """Refuses a caller who has named another state than this."""
        if etag and etag != self.etag:
            raise Refusal(
                "STALE_ETAG",
                f"The game is now at version {self.version}, which has another etag. "
                "Look at it again first.",
                version=self.version,
            )

    @property
    def is_over(self) -> bool:
        return self.config.game.result(self.state) is not None

    @property
    def due_at(self) -> int:
        """When a replica must next act unasked: for a house bot, or at the clock's deadline."""
        config, turn = self.config, self.turn
        if turn is None or config.paused:
            return NOT_DUE
        if config.bots[turn]:
            wait = _TAKEOVER_MS if config.answers_at_once(turn) else config.bot_delay_ms
            return self.turn_started_at + wait
        return self.turn_started_at + config.turn_ms if config.turn_ms else NOT_DUE
