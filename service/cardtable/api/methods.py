"""The service's calls, as the protos describe them."""

from dataclasses import dataclass
from typing import Any

from google.api import annotations_pb2
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message_factory import GetMessageClass

from cardtable.runtime import budget
from cardtable.v1 import game_service_pb2 as api

SERVICE = api.DESCRIPTOR.services_by_name["GameService"]


@dataclass(frozen=True, slots=True, eq=False)
class Method:
    name: str
    request_type: Any
    response_type: Any
    # Empty if the call is not served as REST.
    http_verb: str
    http_path: str
    # Whether its response has a field `view`.
    has_view: bool = False
    max_bytes: int = budget.MAX_REQUEST_BYTES
    # Its CPU time, in ordinary calls.
    cost: int = 1


def _described(method: MethodDescriptor) -> Method:
    options: Any = method.GetOptions()
    rule = options.Extensions[annotations_pb2.http]
    verb = rule.WhichOneof("pattern") or ""
    return Method(
        method.name,
        GetMessageClass(method.input_type),
        GetMessageClass(method.output_type),
        verb.upper(),
        getattr(rule, verb) if verb else "",
        "view" in method.output_type.fields_by_name,
        budget.MAX_BYTES_BY_CALL.get(method.name, budget.MAX_REQUEST_BYTES),
        budget.COST_BY_CALL.get(method.name, 1),
    )


METHODS = {method.name: _described(method) for method in SERVICE.methods}
WATCH, BATCH, LIST_UPDATES = METHODS["Watch"], METHODS["Batch"], METHODS["ListUpdates"]
NEW_GAME, LIST_NOTICES = METHODS["NewGame"], METHODS["ListNotices"]
MOVES = (METHODS["Bid"], METHODS["Play"])
UNARY = [method for method in METHODS.values() if method not in (WATCH, BATCH)]


def may_wait(method: Method, request: Any) -> bool:
    """Whether the call is a long poll, which counts as a watcher and not as work in flight."""
    is_poll = method is LIST_UPDATES or method is LIST_NOTICES
    return is_poll and bool(request.wait.seconds or request.wait.nanos >= 10**6)
