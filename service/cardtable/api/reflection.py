"""gRPC reflection, with the fields' JSON names."""

from collections.abc import Iterable
from typing import Any

import grpc
from google.protobuf import descriptor_pool
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from grpc_reflection.v1alpha import reflection


def add_reflection(server: grpc.aio.Server, service_names: Iterable[str]) -> None:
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
    reflection.enable_server_reflection(names, server, pool)


def _name_fields(message: Any, descriptor: Any) -> None:
    for field in message.field:
        field.json_name = descriptor.fields_by_name[field.name].json_name
    for nested in message.nested_type:
        _name_fields(nested, descriptor.nested_types_by_name[nested.name])
