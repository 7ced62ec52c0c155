"""Groups the unary calls of a busy process, so that they share a round trip to the store."""

import asyncio
import time

_SHORTEST_WAIT_MS, _LONGEST_WAIT_MS = 1, 8
_REVIEW_SECONDS = 0.02
# The share of a core above which the process is taken to be falling behind.
_BUSY = 0.85


class Convoy:
    """gRPC hands over one call in several turns of the loop, however many are waiting.

    Each would then go to the store alone, which costs more than its move. Larger groups are
    cheaper but slower, so the wait grows only while the process has no CPU time to spare.
    """

    def __init__(self) -> None:
        self._departure: asyncio.Event | None = None
        self._size = 0
        self.wait_ms = _SHORTEST_WAIT_MS
        self._reviewed = time.monotonic(), time.process_time()

    async def join(self, others_in_hand: int) -> None:
        """A caller with no company does not wait."""
        departure = self._departure
        if departure is None:
            if not others_in_hand and self._size <= 1:
                return
            self._review_wait()
            departure = self._departure = asyncio.Event()
            asyncio.get_running_loop().call_later(self.wait_ms / 1000, self._leave, departure)
            self._size = 0
        self._size += 1
        await departure.wait()

    def _review_wait(self) -> None:
        then, cpu_then = self._reviewed
        if (now := time.monotonic()) - then < _REVIEW_SECONDS:
            return
        cpu = time.process_time()
        self._reviewed = now, cpu
        if cpu - cpu_then > _BUSY * (now - then):
            self.wait_ms = min(self.wait_ms + 1, _LONGEST_WAIT_MS)
        else:
            self.wait_ms = max(self.wait_ms - 1, _SHORTEST_WAIT_MS)

    def _leave(self, departure: asyncio.Event) -> None:
        self._departure = None
        departure.set()
