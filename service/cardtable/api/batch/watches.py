"""The watches on one stream."""

import asyncio
from contextlib import aclosing

from cardtable.api.batch.formats import Format
from cardtable.api.batch.outbox import Outbox
from cardtable.api.dispatch import Dispatcher, Origin
from cardtable.api.errors import as_status
from cardtable.engine.errors import Refusal
from cardtable.runtime import budget
from cardtable.runtime.accounts import Hold
from cardtable.tables.model.caller import Caller
from cardtable.tables.model.errors import invalid
from cardtable.tables.streams.encoding import EncodedUpdate
from cardtable.tables.streams.feed import Outlet
from cardtable.v1.game_service_pb2 import BatchResponse, WatchRequest

_ENDINGS_PER_PASS = 128


class Watch:
    """It is open from when it is read, so that an `unwatch` can end it before it has started."""

    __slots__ = ("encode_update", "format", "id", "task")

    def __init__(self, watch_id: str, result_format: Format) -> None:
        self.id = watch_id
        self.format = result_format
        self.encode_update = result_format.update_encoder(watch_id)
        self.task: asyncio.Task[None] | None = None


class Watches:
    def __init__(self, dispatcher: Dispatcher, origin: Origin, outbox: Outbox) -> None:
        self.open: dict[str, Watch] = {}
        self._dispatcher = dispatcher
        self._origin = origin
        self._outbox = outbox

    def add(self, watch_id: str, result_format: Format) -> Watch:
        if watch_id in self.open:
            raise invalid("A watch with this id is open already. Use another id.", field="id")
        if len(self.open) >= (limit := budget.MAX_BATCH_WATCHES):
            message = f"This stream has its limit of {limit:,} watches. End one, or open another."
            raise Refusal("TOO_MANY_WATCHERS", message, max=limit)
        watch = self.open[watch_id] = Watch(watch_id, result_format)
        return watch

    async def start(self, watch: Watch, request: WatchRequest, caller: Caller, cost: int) -> None:
        """Returns once the watch has its cursor, so that the game's later calls come after it."""
        if not self._outbox.takes_updates():
            await self._outbox.await_room_for_updates()
        if self.open.get(watch.id) is not watch:
            return
        started, hold = asyncio.Event(), Hold(self._origin.hold.account, cost)

        def finish(_: object) -> None:
            started.set()
            hold.release()

        origin = self._origin._replace(hold=hold)
        watch.task = asyncio.create_task(self._run(watch, request, caller, origin, started))
        watch.task.add_done_callback(finish)
        await started.wait()

    def end(self, watch_id: str) -> None:
        if watch := self.open.get(watch_id):
            if watch.task:
                watch.task.cancel()
            self._say_done(watch, None)

    async def end_all(self) -> None:
        """A few at a time, since ending thousands at once would hold up every other call."""
        for count, watch_id in enumerate(list(self.open), 1):
            self.end(watch_id)
            if count % _ENDINGS_PER_PASS == 0:
                await asyncio.sleep(0)

    async def _run(
        self,
        watch: Watch,
        request: WatchRequest,
        caller: Caller,
        origin: Origin,
        started: asyncio.Event,
    ) -> None:
        outbox, put, encode = self._outbox, self._outbox.put, watch.encode_update

        def send(updates: list[EncodedUpdate]) -> None:
            for update in updates:
                put(encode(update))

        batches = self._dispatcher.watch(
            request, caller, origin, Outlet(outbox.takes_updates, send)
        )
        try:
            async with aclosing(batches):
                async for updates, is_last in batches:
                    send(updates)
                    # A watch that waits for a slow client then holds only its cursor.
                    updates.clear()
                    started.set()
                    if not (is_last or outbox.takes_updates()):
                        await outbox.await_room_for_updates()
        except Refusal as refusal:
            self._say_done(watch, refusal)
        else:
            self._say_done(watch, None)

    def _say_done(self, watch: Watch, refusal: Refusal | None) -> None:
        if self.open.get(watch.id) is watch:
            del self.open[watch.id]
            reply = BatchResponse()
            reply.results.add(id=watch.id, done=True, status=refusal and as_status(refusal))
            self._outbox.put(watch.format.encode(reply))
            self._outbox.needs_writing.set()
