"""What the sync and async clients share: their settings, and how calls become methods."""

import inspect
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Generic, TypeVar

import grpc

from cardtable.client._errors import Unauthenticated
from cardtable.client._replicas import (
    DEFAULT_PORT,
    ChannelOptions,
    ChannelT,
    Replicas,
    parse_addresses,
)

Metadata = tuple[tuple[str, str], ...]
MethodT = TypeVar("MethodT", bound=Callable[..., Any])


class BaseClient(ABC, Generic[ChannelT]):
    def __init__(
        self,
        address: str | Iterable[str] = f"127.0.0.1:{DEFAULT_PORT}",
        *,
        api_key: str | None = None,
        tls: bool | grpc.ChannelCredentials = False,
        ca_cert: str | os.PathLike[str] | None = None,
        attempt_seconds: float = 10,
        retry_seconds: float = 60,
    ) -> None:
        """Connects on the first call.

        Args:
            address: `HOST:PORT`, or several, in a list or with commas between.
            api_key: An API key or a backend's key, if the server has keys.
            tls: True to trust the usual authorities, or gRPC credentials of your own.
            ca_cert: A PEM file with the authority to trust. It turns TLS on.
            attempt_seconds: How long one attempt may take before it is made again.
            retry_seconds: How long to go on after a first failure: 0 to `math.inf`.
        """
        if not (0 < attempt_seconds <= 86400 and retry_seconds >= 0):
            raise ValueError("attempt_seconds is over 0, up to a day; retry_seconds is 0 or more.")
        api_key = (api_key or "").strip()
        if not _fits_header(api_key):
            raise ValueError("An API key is printable ASCII text.")
        self._key_metadata: Metadata = (("x-api-key", api_key),) if api_key else ()
        self._credentials = _credentials(tls, ca_cert)
        self._attempt_seconds = attempt_seconds
        self._retry_seconds = retry_seconds
        self._replicas: Replicas[ChannelT] = Replicas(parse_addresses(address), self._connect)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({','.join(self._replicas.addresses)!r})"

    @abstractmethod
    def _connect(self, target: str, options: ChannelOptions) -> ChannelT: ...

    def _metadata(self, token: str) -> Metadata:
        if not token:
            return self._key_metadata
        # gRPC would refuse it too, but with the token in the message.
        if not _fits_header(token):
            raise Unauthenticated("The token has characters that no token has.", "INVALID_TOKEN")
        return (*self._key_metadata, ("authorization", f"Bearer {token}"))


def _fits_header(text: str) -> bool:
    return text.isascii() and text.isprintable()


def _credentials(
    tls: bool | grpc.ChannelCredentials, ca_cert: str | os.PathLike[str] | None
) -> grpc.ChannelCredentials | None:
    if isinstance(tls, grpc.ChannelCredentials):
        if ca_cert is not None:
            raise ValueError("Give credentials of your own or ca_cert, not both.")
        return tls
    if ca_cert is None:
        return grpc.ssl_channel_credentials() if tls else None
    authority = Path(ca_cert).read_bytes()
    if b"-----BEGIN CERTIFICATE-----" not in authority:
        raise ValueError(f"{ca_cert} holds no PEM certificate.")
    return grpc.ssl_channel_credentials(authority)


def described_as(build: Callable[..., Any], method: MethodT) -> MethodT:
    """Gives a method the name, text and parameters of the call it makes, for `help()`."""
    own = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    signature = inspect.Signature([own, *inspect.signature(build).parameters.values()])
    method.__name__ = method.__qualname__ = build.__name__
    method.__doc__ = build.__doc__
    vars(method)["__signature__"] = signature
    return method
