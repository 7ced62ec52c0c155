"""Groups the unary calls of a busy process, so that they share a round trip to the store."""

import asyncio
import time

_LONGEST_WAIT_SECONDS = 0.005
# Turns of the loop without a new call, after which none is taken to be coming.
_IDLE_TURNS = 24
# After a group this large more calls are sure to come, and a timer costs less than looking.
_CROWD = 10


class Convoy:
    """gRPC hands over one call in several turns of the loop, however many are waiting.

    Each would then go to the store alone, which costs more than its move.
    """

    def __init__(self) -> None:
        self._departure: asyncio.Event | None = None
        self._size = 0

    async def join(self, others_in_hand: int) -> None:
        """Waits while further calls keep coming. A caller with no company does not wait."""
        departure = self._departure
        if departure is None:
            if not others_in_hand and self._size <= 1:
                return
            departure = self._departure = asyncio.Event()
            was_crowded, self._size = self._size >= _CROWD, 0
            if was_crowded:
                asyncio.get_running_loop().call_later(_LONGEST_WAIT_SECONDS, self._leave, departure)
            else:
                self._look(departure, time.monotonic() + _LONGEST_WAIT_SECONDS, 0, 0)
        self._size += 1
        await departure.wait()

    def _look(self, departure: asyncio.Event, leave_by: float, last_size: int, idle: int) -> None:
        idle = idle + 1 if self._size == last_size else 0
        if idle < _IDLE_TURNS and time.monotonic() < leave_by:
            asyncio.get_running_loop().call_soon(self._look, departure, leave_by, self._size, idle)
        else:
            self._leave(departure)

    def _leave(self, departure: asyncio.Event) -> None:
        self._departure = None
        departure.set()
