"""Where a watch stands, across the streams that carry it."""

import time

from cardtable.client._calls import Views, watch_fields
from cardtable.client._errors import CardtableError
from cardtable.client._retries import Retries
from cardtable.v1.event_pb2 import Update
from cardtable.v1.game_service_pb2 import WatchRequest
from cardtable.v1.view_pb2 import GAME_STATUS_OVER

# A stream that lasted this long was working, even if the game gave it nothing to say.
_SETTLED_SECONDS = 10


class WatchCursor:
    def __init__(
        self, game_id: str, after: str, from_start: bool, views: Views, retry_seconds: float
    ) -> None:
        self.finished = False
        self._request = WatchRequest(game_id=game_id, **watch_fields(after, from_start, views))
        self._retries = Retries(retry_seconds)
        self._opened_at = 0.0

    def next_request(self) -> WatchRequest:
        self._opened_at = time.monotonic()
        return self._request

    def advance(self, update: Update) -> bool:
        """Moves past an update, and says whether it is one for the caller."""
        self._retries.reset()
        if update.heartbeat:
            return False
        self._request.after = update.etag
        self.finished = update.view.status == GAME_STATUS_OVER
        return True

    def pause_after(self, error: CardtableError) -> float:
        """How long to wait before the next stream. Raises the error if there is to be none."""
        if error.reason == "UNKNOWN_ETAG" and self._request.after:
            self._request.ClearField("cursor")
            return 0
        if time.monotonic() - self._opened_at > _SETTLED_SECONDS:
            self._retries.reset()
        return self._retries.pause_after(error)
