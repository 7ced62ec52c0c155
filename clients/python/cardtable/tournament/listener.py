"""Where remote bots connect: a WebSocket server, and a token for each bot."""

import asyncio
import hmac
import json
import logging
import re
import resource
import secrets
import socket
import ssl
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from hashlib import sha256
from http import HTTPStatus
from pathlib import Path
from typing import ClassVar
from urllib.parse import quote, unquote

from rich.console import Console
from websockets import CloseCode, InvalidHeader, Request, Response
from websockets.asyncio.server import ServerConnection, serve
from websockets.headers import parse_authorization_basic

from cardtable.tournament.errors import BadInput
from cardtable.tournament.folder import ResultsFolder
from cardtable.tournament.options import Options
from cardtable.tournament.output.wording import printable
from cardtable.tournament.players.protocol import MAX_OUTPUT_BYTES
from cardtable.tournament.players.remote import RemotePlayer

# It holds only a hash of each token, so that it is safe in a folder that is published.
TOKENS = "remote.json"
DEFAULT_ADDRESS = "127.0.0.1:8765"
_HANDSHAKE_SECONDS = 5
_MOST_HANDSHAKES = 128
_MOST_BYTES_A_SECOND = 1 << 20


class _Connection(ServerConnection):
    """Bounds what a stranger or a flood can cost, below the level of messages."""

    # Those that have shown no token yet, the oldest first.
    strangers: ClassVar[dict[ServerConnection, None]] = {}
    _second = _bytes_this_second = 0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self.strangers[self] = None
        if len(self.strangers) > _MOST_HANDSHAKES:
            del self.strangers[oldest := next(iter(self.strangers))]
            oldest.transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self.strangers.pop(self, None)
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self._second != (second := int(time.monotonic())):
            self._second, self._bytes_this_second = second, 0
        self._bytes_this_second += len(data)
        if self._bytes_this_second > _MOST_BYTES_A_SECOND:
            self.transport.abort()
        else:
            super().data_received(data)


class Listener:
    """Making one checks the options, so that a mistake is refused before anything is changed."""

    def __init__(self, options: Options, console: Console) -> None:
        self._console = console
        self._folder = ResultsFolder(Path(options.out).expanduser())
        self._host, self._port = _host_and_port(options.listen or DEFAULT_ADDRESS)
        self._tls = _tls_context(options.listen_cert, options.listen_key)

    @asynccontextmanager
    async def serving(self, players: Mapping[str, RemotePlayer]) -> AsyncIterator[None]:
        hashes = self._read_hashes()
        _allow_many_files()

        def admit(connection: ServerConnection, request: Request) -> Response | None:
            name = _name_in(request)
            if name in players and hmac.compare_digest(_hash(_token_in(request)), hashes[name]):
                _Connection.strangers.pop(connection, None)
                return None
            refusal = "No bot here has that name and token.\n"
            return connection.respond(HTTPStatus.UNAUTHORIZED, refusal)

        async def attend(connection: ServerConnection) -> None:
            assert connection.request is not None
            name = _name_in(connection.request)
            if name not in arrived:
                arrived.add(name)
                self._console.print(printable(f"{name} has connected."))
            await players[name].attend(connection)

        arrived: set[str] = set()
        # Its own logger, with no handler, so that strangers cannot fill the terminal.
        silent = logging.Logger(__name__, logging.CRITICAL)
        try:
            server = await serve(
                attend,
                self._host,
                self._port,
                ssl=self._tls,
                process_request=admit,
                create_connection=_Connection,
                max_size=MAX_OUTPUT_BYTES,
                compression=None,
                open_timeout=_HANDSHAKE_SECONDS,
                close_timeout=1,
                server_header=None,
                logger=silent,
            )
        except OSError as error:
            raise BadInput(f"Cannot listen on {self._host}:{self._port}: {error}.") from None
        # After any other end than this one, the bots keep trying, so that a resumed run finds them.
        code = CloseCode.GOING_AWAY
        try:
            self._invite(list(players), hashes, next(iter(server.sockets)).getsockname()[1])
            yield
            code = CloseCode.NORMAL_CLOSURE
        finally:
            for stranger in list(_Connection.strangers):
                stranger.transport.abort()
            server.close(code=code)
            await server.wait_closed()

    def _invite(self, names: list[str], hashes: dict[str, str], port: int) -> None:
        """Prints each bot's URL, and adds a hash to `hashes` for each bot that is new."""
        host = socket.gethostname() if self._host in ("0.0.0.0", "::") else self._host
        address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        lines = []
        for name in names:
            if name in hashes:
                token, advice = "TOKEN", f"its token from before. For a new one, edit {TOKENS}"
            else:
                token, advice = secrets.token_hex(16), "this URL, whose token is shown only once"
                hashes[name] = _hash(token)
            url = f"{'wss' if self._tls else 'ws'}://bot:{token}@{address}/{quote(name, safe='')}"
            lines += [f"Waiting for {name}, with {advice}:", f"  cardtable bot connect {url} SPEC"]
        with self._folder.replacing(TOKENS) as file:
            file.write(json.dumps(hashes, indent=2) + "\n")
        self._console.print(printable("\n".join(lines)), soft_wrap=True)
        if not self._tls and self._host not in ("127.0.0.1", "::1", "localhost"):
            warning = "Tokens and cards will cross the network unencrypted. Give --listen-cert."
            self._console.print(warning, style="yellow")

    def _read_hashes(self) -> dict[str, str]:
        path = self._folder.path / TOKENS
        try:
            hashes = json.loads(path.read_bytes()) if path.exists() else {}
            return {name: bytes.fromhex(digest).hex() for name, digest in hashes.items()}
        except (ValueError, AttributeError, TypeError):
            raise BadInput(f"{path} is damaged. Delete it to give every bot a new token.") from None


def _allow_many_files() -> None:
    """So that strangers' unfinished TLS handshakes leave descriptors for the bots' pipes."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 1 << 16)), hard))


def _name_in(request: Request) -> str:
    return unquote(request.path.rpartition("/")[2])


def _token_in(request: Request) -> str:
    with suppress(LookupError, InvalidHeader, ValueError):
        return parse_authorization_basic(request.headers["Authorization"])[1]
    return ""


def _hash(token: str) -> str:
    return sha256(token.encode()).hexdigest()


def _host_and_port(address: str) -> tuple[str, int]:
    found = re.fullmatch(r"(?:\[?([\w.:-]*?)\]?:)?([0-9]{1,5})", address.strip())
    if not found or int(found[2]) > 65535:
        raise BadInput(f"--listen should be HOST:PORT, such as 0.0.0.0:8765; not {address!r}.")
    return found[1] or "127.0.0.1", int(found[2])


def _tls_context(certificate: str | None, key: str | None) -> ssl.SSLContext | None:
    if certificate is None:
        if key is not None:
            raise BadInput("--listen-key needs --listen-cert.")
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(Path(certificate).expanduser(), key and Path(key).expanduser(), "")
    except OSError as error:
        problem = f"Cannot use --listen-cert and --listen-key as a PEM pair: {error.strerror}."
        raise BadInput(problem) from None
    return context
