"""The SDK's errors, and how gRPC's become them."""

from contextlib import suppress
from typing import Any

import grpc
from google.protobuf.message import DecodeError
from google.rpc import error_details_pb2, status_pb2


class CardtableError(Exception):
    """A call failed. A status that has no class of its own is raised as this one."""

    status: str
    """The gRPC status, such as `FAILED_PRECONDITION`."""

    def __init__(self, message: str, reason: str = "", retry_after: float | None = None) -> None:
        super().__init__(message, reason, retry_after)
        self.message = message
        """What went wrong and what to do, for a person."""
        self.reason = reason
        """An `ErrorReason`'s name, such as `NOT_YOUR_TURN`; empty if no server answered."""
        self.retry_after = retry_after
        """The seconds that the server asked for before a retry, if it did."""
        self.metadata: dict[str, str] = {}
        """The facts in the message, such as `field` or `max`, for saying it in other words."""

    def __str__(self) -> str:
        return self.message


class InvalidArgument(CardtableError):
    """The request is malformed."""

    status = "INVALID_ARGUMENT"


class FailedPrecondition(CardtableError):
    """The rules or the state of the game forbid the call."""

    status = "FAILED_PRECONDITION"


class OutOfRange(CardtableError):
    """The etag is not in the game's history, or the notices at a cursor are lost."""

    status = "OUT_OF_RANGE"


class Unauthenticated(CardtableError):
    """The token, invite code or API key is missing or wrong."""

    status = "UNAUTHENTICATED"


class PermissionDenied(CardtableError):
    """The call needs the host token, or a backend's key."""

    status = "PERMISSION_DENIED"


class NotFound(CardtableError):
    """The game never existed, has expired or was deleted."""

    status = "NOT_FOUND"


class Aborted(CardtableError):
    """The game has changed since the etag given."""

    status = "ABORTED"


class ResourceExhausted(CardtableError):
    """A limit on size, rate or capacity was reached."""

    status = "RESOURCE_EXHAUSTED"


class DataLoss(CardtableError):
    """The stored game is damaged."""

    status = "DATA_LOSS"


class Unavailable(CardtableError):
    """Retries ran out. A change may or may not have been made."""

    status = "UNAVAILABLE"


_CLASSES = {kind.status: kind for kind in CardtableError.__subclasses__()}
_STATUS_NAMES = {code.value[0]: code.name for code in grpc.StatusCode}
# What gRPC itself reports when a connection or a stream breaks, or an attempt takes too long.
_TRANSPORT_FAILURES = {"UNAVAILABLE", "DEADLINE_EXCEEDED", "CANCELLED", "INTERNAL", "UNKNOWN"}
# gRPC's words for a mismatch over TLS do not say what to change.
_ADVICE = {
    "CERTIFICATE_VERIFY_FAILED": " (its certificate is not trusted; give its CA certificate)",
    "WRONG_VERSION_NUMBER": " (it does not use TLS; turn TLS off)",
    "Socket closed": " (if it uses TLS, turn TLS on)",
}


def from_status(status: status_pb2.Status) -> CardtableError:
    info, retry = error_details_pb2.ErrorInfo(), error_details_pb2.RetryInfo()
    retry_after = None
    for detail in status.details:
        if not detail.Unpack(info) and detail.Unpack(retry):
            retry_after = retry.retry_delay.ToTimedelta().total_seconds()
    name = _STATUS_NAMES.get(status.code, "UNKNOWN")
    error = _CLASSES.get(name, CardtableError)(status.message, info.reason, retry_after)
    error.status, error.metadata = name, dict(info.metadata)
    return error


def from_rpc_error(error: Any, address: str) -> CardtableError:
    """Takes the `grpc.RpcError` of a sync or an async call, which share no useful type."""
    for key, value in error.trailing_metadata() or ():
        if key == "grpc-status-details-bin":
            with suppress(DecodeError):
                return from_status(status_pb2.Status.FromString(value))
    if error.code().name in _TRANSPORT_FAILURES:
        return no_answer(address, error.details())
    return from_status(status_pb2.Status(code=error.code().value[0], message=error.details()))


def no_answer(address: str, cause: str) -> Unavailable:
    # A connection that breaks after it was made has nothing to do with TLS.
    while_connecting = cause if "last error" in (cause or "") else ""
    advice = next((text for sign, text in _ADVICE.items() if sign in while_connecting), "")
    return Unavailable(f"No answer from a cardtable server at {address}{advice}: {cause}")


def closed() -> RuntimeError:
    return RuntimeError("The client or batch is closed.")
