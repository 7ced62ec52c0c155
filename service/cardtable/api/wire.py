"""Requests from protobuf's binary form."""

from typing import Any

from google.protobuf.message import DecodeError

from cardtable.api.errors import too_large
from cardtable.api.methods import Method
from cardtable.runtime import budget
from cardtable.tables.model.errors import invalid


def parse_request(method: Method, data: bytes) -> Any:
    """gRPC could do this, but it reports a failure as INTERNAL."""
    if len(data) > method.max_bytes:
        raise too_large(method)
    try:
        request = method.request_type.FromString(data)
    except DecodeError:
        name = method.request_type.DESCRIPTOR.name
        raise invalid(f"The bytes are not a {name}, or its text is not UTF-8.") from None
    if len(data) > budget.CALL_SIZED_BYTES:
        check_lists(request)
    return request


def check_lists(request: Any) -> None:
    """An empty entry takes two bytes to send, and dozens to hold."""
    for field, value in request.ListFields():
        if field.is_repeated and len(value) > budget.MAX_LIST_ENTRIES:
            name, limit = field.json_name, budget.MAX_LIST_ENTRIES
            message = f"{name} has {len(value):,} entries; the limit is {limit:,}."
            raise invalid(message, field=name, max=limit)
