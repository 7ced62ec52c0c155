"""gRPC's standard health service."""

import asyncio
from typing import Any

import grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse

from cardtable.api.errors import over_share
from cardtable.api.grpc_calls import abort, charge_call
from cardtable.api.methods import SERVICE
from cardtable.api.relay.relay import Relay
from cardtable.runtime.accounts import Account

HEALTH_SERVICE = "grpc.health.v1.Health"
_SERVICES = ("", SERVICE.full_name)


class Health:
    """The library's own has watches that cannot be ended, and would hold up a shutdown."""

    def __init__(self, relay: Relay) -> None:
        self._relay = relay
        self._status: Any = HealthCheckResponse.NOT_SERVING
        self._is_stopping = False
        self._changed = asyncio.Event()

    def handler(self) -> grpc.GenericRpcHandler:
        coders = HealthCheckRequest.FromString, HealthCheckResponse.SerializeToString
        handlers = {
            "Check": grpc.unary_unary_rpc_method_handler(self._check, *coders),
            "Watch": grpc.unary_stream_rpc_method_handler(self._watch, *coders),
        }
        return grpc.method_handlers_generic_handler(HEALTH_SERVICE, handlers)

    def set_serving(self, is_serving: bool) -> None:
        statuses = HealthCheckResponse
        self._status = statuses.SERVING if is_serving else statuses.NOT_SERVING
        self._wake_watches()

    def end_watches(self) -> None:
        self._is_stopping = True
        self._wake_watches()

    async def _check(self, request: Any, context: Any) -> Any:
        await self._begin(request, context)
        if request.service not in _SERVICES:
            await context.abort(grpc.StatusCode.NOT_FOUND)
        return HealthCheckResponse(status=self._status)

    async def _watch(self, request: Any, context: Any) -> None:
        account, told = await self._begin(request, context), None
        if account.is_over_share:
            await abort(context, over_share())
        is_known = request.service in _SERVICES
        while True:
            status = self._status if is_known else HealthCheckResponse.SERVICE_UNKNOWN
            if status != told:
                await context.write(HealthCheckResponse(status=(told := status)))
            elif self._is_stopping:
                context.set_code(grpc.StatusCode.UNAVAILABLE)
                return
            else:
                await self._changed.wait()

    async def _begin(self, request: Any, context: Any) -> Account:
        self._relay.gate.note_handled()
        link, hold, _ = await charge_call(self._relay, context, request.ByteSize())
        # It is held both as it came and parsed.
        hold.add(request.ByteSize())
        return link.account

    def _wake_watches(self) -> None:
        self._changed.set()
        self._changed.clear()
