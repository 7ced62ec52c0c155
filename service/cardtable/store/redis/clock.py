"""Redis's clock, which every process follows so that all agree on deadlines."""

import time

from cardtable.store.redis.link import Link


class Clock:
    def __init__(self) -> None:
        self._offset_ns = time.time_ns() - time.monotonic_ns()

    def now(self) -> int:
        return (time.monotonic_ns() + self._offset_ns) // 1_000_000

    async def set_from(self, link: Link) -> None:
        sent = time.monotonic_ns()
        seconds, microseconds = await link.send(("TIME",))
        told = int(seconds) * 10**9 + int(microseconds) * 1000
        # Redis read its clock between our asking and hearing. An offset that fits that is kept,
        # so a slow reply does not shake the time.
        least, most = told - time.monotonic_ns(), told - sent
        self._offset_ns = min(max(self._offset_ns, least), most)
