"""What an operator decides about tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from cardtable.tables.model.backend_keys import BackendKeys
from cardtable.tables.model.webhook import Webhook


@dataclass(frozen=True)
class Limits:
    """The server's settings of the same names describe each."""

    game_ttl_seconds: int
    max_live_games: int
    max_new_games_per_second: float
    max_seat_changes: int
    max_bot_moves_per_hour: int
    cache_games: int
    search_workers: int
    heartbeat_seconds: float
    api_keys: tuple[str, ...] = field(repr=False)
    backend_keys: BackendKeys
    backend_max_live_games: Mapping[str, int]
    backend_webhooks: Sequence[Webhook]

    @property
    def needs_key(self) -> bool:
        return bool(self.api_keys or self.backend_keys.names)
