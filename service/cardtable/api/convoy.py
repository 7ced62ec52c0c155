"""Groups the unary calls of a busy process, so that they share a round trip to the store."""

import asyncio

# Up to 8 ms saves a tenth of the CPU time at the top rate, but adds 40% to p99 at half of it.
_WAIT_SECONDS = 0.001


class Convoy:
    """gRPC hands over one call in several turns of the loop, however many are waiting.

    Each would then go to the store alone, which costs more than its move.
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
            asyncio.get_running_loop().call_later(_WAIT_SECONDS, self._leave, departure)
            self._size = 0
        self._size += 1
        await departure.wait()

    def _leave(self, departure: asyncio.Event) -> None:
        self._departure = None
        departure.set()
