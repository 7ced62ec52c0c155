"""The servers that a client knows, and which of them to call next."""

import re
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar
from weakref import WeakSet

import grpc

from cardtable.client._errors import CardtableError, Unavailable, closed, from_rpc_error
from cardtable.v1.game_service_pb2 import BatchCall
from cardtable.v1.game_service_pb2_grpc import GameServiceStub

ChannelT = TypeVar("ChannelT", grpc.Channel, grpc.aio.Channel)
ChannelOptions = list[tuple[str, int | str]]

DEFAULT_PORT = 50051
REST_SECONDS = 5.0
"""How long an address that failed is passed over, while another has not."""

_OPTIONS: ChannelOptions = [
    # A name with several addresses, such as a headless service's, spreads calls over them all.
    ("grpc.lb_policy_name", "round_robin"),
    ("grpc.service_config_disable_resolution", 1),
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    # Despite its name, this is how long connecting may take.
    ("grpc.min_reconnect_backoff_ms", 5000),
    ("grpc.keepalive_time_ms", 30_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.max_receive_message_length", 16 << 20),
    ("grpc.use_local_subchannel_pool", 1),
]
_ADDRESS = re.compile(r"(?:dns:///)?(?P<host>[\w.-]+|\[[\w:.%]+\])(?::(?P<port>\d{1,5}))?", re.A)
_LOOPBACK = re.compile(r"(localhost|127(\.\d+){3}|\[::1\]):\d+")
_RPC_NAMES = {
    field.name: field.name.title().replace("_", "")
    for field in BatchCall.DESCRIPTOR.oneofs_by_name["call"].fields
    if field.name not in ("watch", "unwatch")
}


def parse_addresses(addresses: str | Iterable[str]) -> list[str]:
    listed = addresses if isinstance(addresses, str) else ",".join(addresses)
    parsed = []
    for address in listed.split(","):
        match = _ADDRESS.fullmatch(address.strip())
        if not match or not 0 < (port := int(match["port"] or DEFAULT_PORT)) < 65536:
            # The text is left out, as a pasted URL may hold a secret.
            raise ValueError(
                f"Give the server's gRPC address as HOST:PORT, such as localhost:{DEFAULT_PORT}, "
                "with commas between several."
            )
        parsed.append(f"{match['host']}:{port}")
    return parsed


@dataclass(repr=False)
class Replica(Generic[ChannelT]):
    """The channel to one address."""

    address: str
    channel: ChannelT
    rest_until: float = 0
    is_outdated: bool = False
    """Whether the connection leads to a replica that a rolling upgrade has yet to replace."""

    def __post_init__(self) -> None:
        self.stub: Any = GameServiceStub(self.channel)
        self.rpcs = {name: getattr(self.stub, rpc) for name, rpc in _RPC_NAMES.items()}

    def failed(self, rpc_error: grpc.RpcError) -> CardtableError:
        error = from_rpc_error(rpc_error, self.address)
        if isinstance(error, Unavailable):
            self.rest(error)
        return error

    def rest(self, error: Unavailable) -> None:
        self.is_outdated |= error.reason == "GAME_TOO_NEW"
        self.rest_until = time.monotonic() + REST_SECONDS


class Replicas(Generic[ChannelT]):
    """Takes the addresses in turn, from the first, and passes over those that just failed."""

    def __init__(
        self, addresses: list[str], connect: Callable[[str, ChannelOptions], ChannelT]
    ) -> None:
        self.addresses = addresses
        self.is_closed = False
        self._connect: Callable[[str, ChannelOptions], ChannelT] = connect
        self._replicas: list[Replica[ChannelT]] = []
        # Outdated channels stay open for as long as a call is using them.
        self._channels: WeakSet[ChannelT] = WeakSet()
        self._lock = threading.Lock()

    def next(self) -> Replica[ChannelT]:
        with self._lock:
            if self.is_closed:
                raise closed()
            # Not before the first call, because an async channel belongs to the running loop.
            self._replicas = self._replicas or [self._open(address) for address in self.addresses]
            now = time.monotonic()
            replica = min(self._replicas, key=lambda each: max(each.rest_until, now))
            self._replicas.remove(replica)
            if replica.is_outdated:
                # Behind a load balancer, only a new connection can reach another replica.
                replica = self._open(replica.address)
            self._replicas.append(replica)
            return replica

    def close(self) -> list[ChannelT]:
        """Refuses further calls, and returns the channels for the caller to close."""
        with self._lock:
            self.is_closed = True
            return list(self._channels)

    def _open(self, address: str) -> Replica[ChannelT]:
        # An HTTP proxy named in the environment cannot reach this machine's loopback.
        proxy = ("grpc.enable_http_proxy", int(not _LOOPBACK.fullmatch(address)))
        channel = self._connect(f"dns:///{address}", [*_OPTIONS, proxy])
        self._channels.add(channel)
        return Replica(address, channel)
