"""Groups the unary calls of a busy process, so that they share a round trip to the store."""

import asyncio
import time

_TICK_SECONDS = 0.001
_LONGEST_WAIT_SECONDS = 0.008
# An event loop that has used this share of a core is taken to have more calls waiting.
_BUSY = 0.85


class Convoy:
    """gRPC hands over one call in several turns of the loop, however many are waiting.

    Each would then go to the store alone, which costs more than its move. Larger groups are
    cheaper but slower, so a group waits only while the loop has no time to spare.
    """

    def __init__(self) -> None:
        self._departure: asyncio.Event | None = None
        self._size = 0

    async def join(self, others_in_hand: int) -> None:
        """A caller with no company does not wait."""
        departure = self._departure
        if departure is None:
            if not others_in_hand and self._size <= 1:
                return
            departure = self._departure = asyncio.Event()
            self._size = 0
            self._wait(departure, time.monotonic(), time.thread_time())
        self._size += 1
        await departure.wait()

    def _wait(self, departure: asyncio.Event, since: float, cpu_then: float) -> None:
        loop = asyncio.get_running_loop()
        loop.call_later(_TICK_SECONDS, self._review, departure, since, cpu_then)

    def _review(self, departure: asyncio.Event, since: float, cpu_then: float) -> None:
        waited = time.monotonic() - since
        if waited < _LONGEST_WAIT_SECONDS and time.thread_time() - cpu_then > _BUSY * waited:
            self._wait(departure, since, cpu_then)
        else:
            self._departure = None
            departure.set()
