"""gRPC's standard health service."""

import asyncio
from contextlib import suppress
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2

from cardtable.api.grpc_calls import charge_call
from cardtable.api.methods import SERVICE
from cardtable.api.relay.relay import Relay
from cardtable.runtime import budget


class Health(health.aio.HealthServicer):
    """Its watches can be ended. Otherwise they would hold up a shutdown for its whole grace."""

    def __init__(self, relay: Relay) -> None:
        super().__init__()
        self.stopping = asyncio.Event()
        self._relay = relay

    async def set_serving(self, is_serving: bool) -> None:
        statuses = health_pb2.HealthCheckResponse
        for service in ("", SERVICE.full_name):
            await self.set(service, statuses.SERVING if is_serving else statuses.NOT_SERVING)

    async def Check(self, request: Any, context: Any) -> Any:
        await self._begin(request, context)
        return await super().Check(request, context)

    async def Watch(self, request: Any, context: Any) -> None:
        await self._begin(request, context)
        with suppress(ExceptionGroup):
            async with asyncio.TaskGroup() as tasks:
                watching = tasks.create_task(super().Watch(request, context))
                await self.stopping.wait()
                watching.cancel()
        context.set_code(grpc.StatusCode.UNAVAILABLE)

    async def _begin(self, request: Any, context: Any) -> None:
        self._relay.gate.note_handled()
        _, hold, _ = await charge_call(self._relay, context, request.ByteSize())
        hold.add(request.ByteSize() * budget.HTTP_COPIES)
