"""Runs a replica as this process's whole job."""

import asyncio
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from cardtable.runtime.memory import share_one_heap
from cardtable.server.replica import Addresses, Replica
from cardtable.server.settings import Settings


def run_replica(
    settings: Settings,
    on_listening: Callable[[Addresses], None],
    await_owners_end: Callable[[], object] | None = None,
) -> None:
    """If `await_owners_end` is given, the replica also stops when that returns."""

    async def run() -> None:
        replica, loop = Replica(settings), asyncio.get_running_loop()

        def follow_owner() -> None:
            if await_owners_end:
                await_owners_end()
                with suppress(RuntimeError):
                    loop.call_soon_threadsafe(replica.asked_to_stop.set)

        threading.Thread(target=follow_owner, daemon=True).start()
        await replica.run(on_listening)

    share_one_heap()
    if sys.platform == "win32":
        asyncio.run(run())
    else:
        import uvloop

        _allow_many_sockets()
        uvloop.run(run())


def _allow_many_sockets() -> None:
    """The usual soft limit, 1,024, would cap watchers long before the setting does."""
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    most = 1 << 20 if hard == resource.RLIM_INFINITY else hard
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))
