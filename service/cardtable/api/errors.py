"""Refusals as `google.rpc.Status`, the same on both transports."""

from typing import Any

import structlog
from google.protobuf.json_format import MessageToDict
from google.rpc import code_pb2, error_details_pb2, status_pb2

from cardtable.api.methods import Method
from cardtable.engine.errors import Refusal
from cardtable.runtime import budget
from cardtable.runtime.workload import Overloaded
from cardtable.store.base import StoreDamaged, StoreUnavailable
from cardtable.tables.model.errors import game_unreadable

_log = structlog.get_logger()

# Each status, with its HTTP code and its reasons. A test holds this to errors.proto.
_STATUSES = {
    "INVALID_ARGUMENT": (
        400,
        "INVALID_REQUEST INVALID_CARD INVALID_RULES INVALID_DECK REQUEST_ID_REUSED",
    ),
    "FAILED_PRECONDITION": (400, ""),
    "OUT_OF_RANGE": (400, "UNKNOWN_ETAG NOTICES_LOST"),
    "UNAUTHENTICATED": (401, "INVALID_TOKEN INVALID_INVITE INVALID_API_KEY"),
    "PERMISSION_DENIED": (403, "HOST_ONLY BACKEND_ONLY"),
    "NOT_FOUND": (404, "GAME_NOT_FOUND ROUTE_NOT_FOUND"),
    "UNIMPLEMENTED": (405, "METHOD_NOT_ALLOWED"),
    "ABORTED": (409, "STALE_ETAG"),
    "RESOURCE_EXHAUSTED": (
        429,
        "STORE_FULL REQUEST_TOO_LARGE "
        "TOO_MANY_GAMES TOO_MANY_WATCHERS RATE_LIMITED TOO_MANY_CHANGES "
        "TOO_MANY_TOKENS",
    ),
    "DATA_LOSS": (500, "GAME_UNREADABLE"),
    "INTERNAL": (500, "INTERNAL_ERROR"),
    "UNAVAILABLE": (503, "STORE_UNAVAILABLE SHUTTING_DOWN OVERLOADED GAME_TOO_NEW"),
}
_STATUS_BY_REASON = {
    reason: status for status, (_, reasons) in _STATUSES.items() for reason in reasons.split()
}
RETRY_AFTER_MS = {
    "SHUTTING_DOWN": 0,
    "GAME_TOO_NEW": 100,
    "OVERLOADED": 100,
    "STORE_UNAVAILABLE": 250,
    "RATE_LIMITED": 250,
    "TOO_MANY_WATCHERS": 1000,
}


def status_name(reason: str) -> str:
    """Any reason not listed is a rule's, so a new game's need no entry."""
    return _STATUS_BY_REASON.get(reason, "FAILED_PRECONDITION")


def http_code(reason: str) -> int:
    return 413 if reason == "REQUEST_TOO_LARGE" else _STATUSES[status_name(reason)][0]


def as_refusal(error: Exception) -> Refusal:
    """What a caller is told of any failure."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, StoreUnavailable):
        return Refusal("STORE_UNAVAILABLE", f"{error}. Try again with the same requestId.")
    if isinstance(error, Overloaded):
        return Refusal(
            "OVERLOADED",
            "This replica has no room for more long reads or tables of bots. "
            "Try again with the same requestId, and make fewer such calls at once.",
        )
    if isinstance(error, StoreDamaged):
        return game_unreadable()
    _log.error("call failed", exc_info=error)
    return Refusal("INTERNAL_ERROR", "The server met a bug. Its log has the details.")


def over_share() -> Refusal:
    return Refusal(
        "OVERLOADED",
        "This connection's open calls and unread replies hold too much memory. "
        "Make fewer calls at once, and try again with the same requestId.",
    )


def too_large(method: Method) -> Refusal:
    size = f"{method.max_bytes // budget.KIB:,} KiB"
    message = f"The request is over the limit for {method.name}, which is {size}."
    return Refusal("REQUEST_TOO_LARGE", message, max=method.max_bytes)


def as_status(refusal: Refusal) -> status_pb2.Status:
    code = code_pb2.Code.Value(status_name(refusal.reason))
    status = status_pb2.Status(code=code, message=refusal.message)
    info = error_details_pb2.ErrorInfo(reason=refusal.reason, domain="cardtable")
    info.metadata.update(refusal.metadata)
    status.details.add().Pack(info, deterministic=True)
    if refusal.reason in RETRY_AFTER_MS:
        retry = error_details_pb2.RetryInfo()
        retry.retry_delay.FromMilliseconds(RETRY_AFTER_MS[refusal.reason])
        status.details.add().Pack(retry)
    return status


def as_json(refusal: Refusal) -> dict[str, Any]:
    return {
        "error": {
            "code": http_code(refusal.reason),
            "status": status_name(refusal.reason),
            "message": refusal.message,
            "details": [MessageToDict(detail) for detail in as_status(refusal).details],
        }
    }
