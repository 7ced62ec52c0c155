"""gRPC reflection, with all that grpcurl needs: JSON names, methods and the details of errors."""

from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from typing import Any

import grpc
from google.protobuf import descriptor_pool
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.rpc import error_details_pb2
from grpc_reflection.v1alpha import reflection, reflection_pb2

from cardtable.api.grpc_calls import charge_call
from cardtable.api.relay.relay import Relay
from cardtable.runtime.workload import Workload, current_peer


def reflection_handler(
    service_names: Iterable[str], relay: Relay, workload: Workload
) -> grpc.GenericRpcHandler:
    """Python's stubs leave JSON names out, and without them grpcurl prints snake_case."""
    names = [*service_names, reflection.SERVICE_NAME]
    pool, added = descriptor_pool.DescriptorPool(), set()

    def add(file: Any) -> None:
        if file.name in added:
            return
        added.add(file.name)
        for dependency in file.dependencies:
            add(dependency)
        proto = FileDescriptorProto.FromString(file.serialized_pb)
        for message in proto.message_type:
            _name_fields(message, file.message_types_by_name[message.name])
        pool.Add(proto)

    for name in names:
        add(descriptor_pool.Default().FindServiceByName(name).file)
    add(error_details_pb2.DESCRIPTOR)
    servicer = _Reflection(names, _PoolWithMembers(pool), relay, workload)
    method = grpc.stream_stream_rpc_method_handler(
        servicer.answer,
        reflection_pb2.ServerReflectionRequest.FromString,
        reflection_pb2.ServerReflectionResponse.SerializeToString,
    )
    handlers = {"ServerReflectionInfo": method}
    return grpc.method_handlers_generic_handler(reflection.SERVICE_NAME, handlers)


class _Reflection:
    """All of its streams together take one peer's turns, since no game waits for them."""

    def __init__(self, names: list[str], pool: Any, relay: Relay, workload: Workload) -> None:
        self._servicer: Any = reflection.aio.ReflectionServicer(names, pool)
        self._relay = relay
        self._workload = workload

    async def answer(self, requests: Any, context: Any) -> AsyncIterator[Any]:
        self._relay.gate.note_handled()
        await charge_call(self._relay, context)
        current_peer.set(reflection.SERVICE_NAME)
        await self._workload.turn()
        async for response in self._servicer.ServerReflectionInfo(requests, context):
            yield response
            await self._workload.turn()


class _PoolWithMembers:
    """Protobuf's pool does not find the file of a method or a field by its name."""

    def __init__(self, pool: Any) -> None:
        self._pool = pool

    def FindFileContainingSymbol(self, symbol: str) -> Any:
        for find in (self._pool.FindMethodByName, self._pool.FindFieldByName):
            with suppress(KeyError):
                find(symbol)
                symbol = symbol.rpartition(".")[0]
        return self._pool.FindFileContainingSymbol(symbol)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._pool, name)


def _name_fields(message: Any, descriptor: Any) -> None:
    for field in message.field:
        field.json_name = descriptor.fields_by_name[field.name].json_name
    for nested in message.nested_type:
        _name_fields(nested, descriptor.nested_types_by_name[nested.name])
