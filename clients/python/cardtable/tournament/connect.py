"""`cardtable bot connect`: runs a bot here for a tournament elsewhere.

This and the modules that it imports are part of the light SDK install, so they need only
`websockets`.
"""

import argparse
import asyncio
import os
import signal
import ssl
import sys
import time
from asyncio.subprocess import PIPE, Process
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from websockets import CloseCode, ConnectionClosed, InvalidHandshake, InvalidStatus, InvalidURI
from websockets.asyncio.client import ClientConnection, connect
from websockets.headers import build_authorization_basic

from cardtable.tournament.errors import BadInput, TournamentError
from cardtable.tournament.specs import BotSpec, bot_environment, parse_bot

TOKEN_VARIABLE = "CARDTABLE_BOT_TOKEN"
# The runner's close codes: another connection has the token; the bot has forfeited a game.
REPLACED, FORFEITED = 4000, 4001
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 2.0
_INTERRUPTED = 130


class _LocalBot:
    """One process, which outlives a lost connection and is replaced if it ends."""

    def __init__(self, spec: BotSpec) -> None:
        if spec.kind == "remote":
            raise BadInput("Give the bot to run here, such as 'cmd:node bot.js'.")
        relay = [sys.executable, "-P", "-m", f"{__package__}.relay", spec.target]
        self._command = spec.command() if spec.is_program else relay
        self._folder = spec.folder
        self._process: Process | None = None

    async def start(self) -> Process:
        try:
            self._process = self._process or await asyncio.create_subprocess_exec(
                *self._command,
                stdin=PIPE,
                stdout=PIPE,
                cwd=self._folder,
                env=bot_environment(),
                start_new_session=True,
            )
        except OSError as error:
            raise BadInput(f"Cannot start {self._command[0]!r}: {error.strerror}.") from None
        return self._process

    async def stop(self, grace_seconds: float = 0) -> None:
        process, self._process = self._process, None
        if process is None or process.stdin is None:
            return
        process.stdin.close()
        with suppress(TimeoutError):
            await asyncio.wait_for(process.wait(), grace_seconds)
        with suppress(ProcessLookupError):
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)
        await process.communicate()

    async def play(self, connection: ClientConnection) -> None:
        """Passes lines both ways, until the connection or the bot ends."""
        process = await self.start()
        answering = asyncio.create_task(_pass_answers(process, connection))
        asking = asyncio.create_task(_pass_questions(connection, process))
        try:
            await asyncio.wait([answering, asking], return_when=asyncio.FIRST_COMPLETED)
            if answering.done() and answering.result():
                _say(f"The bot {answering.result()}. It will be started again.")
                await self.stop()
        finally:
            answering.cancel()
            asking.cancel()


async def _pass_questions(connection: ClientConnection, process: Process) -> None:
    assert process.stdin is not None
    with suppress(ConnectionClosed, ConnectionError):
        while True:
            process.stdin.write((await connection.recv(decode=False)).rstrip() + b"\n")
            await process.stdin.drain()


async def _pass_answers(process: Process, connection: ClientConnection) -> str | None:
    """Returns what went wrong, if it was the bot and not the connection."""
    assert process.stdout is not None
    try:
        async for line in process.stdout:
            if line.strip():
                await connection.send(line.decode(errors="replace"))
    except ConnectionClosed:
        return None
    except ValueError:
        return "wrote a line of more than 64 KiB"
    return "has ended"


async def play_remotely(url: str, spec: BotSpec, ca_cert: str | None, *, stay: bool) -> None:
    """Plays until the run is over, connecting again whenever the connection is lost."""
    bot, settings = _LocalBot(spec), _connection_settings(url, ca_cert)
    pause, is_waiting = _FIRST_PAUSE, False
    try:
        await bot.start()
        while True:
            began = time.monotonic()
            try:
                async with connect(url, **settings) as connection:
                    is_waiting = False
                    _say("Connected.")
                    await bot.play(connection)
                    code, reason = connection.close_code, connection.close_reason
            except (OSError, InvalidHandshake, InvalidURI) as error:
                _raise_if_lasting(error)
                if not is_waiting:
                    _say(f"Waiting for the tournament, which does not answer: {error}")
                is_waiting = True
            else:
                if code == REPLACED:
                    raise TournamentError("Another connection has taken over, with the same token.")
                if code == CloseCode.NORMAL_CLOSURE and not stay:
                    return _say("The run is over.")
                if code in (FORFEITED, CloseCode.POLICY_VIOLATION, CloseCode.MESSAGE_TOO_BIG):
                    _say(f"The runner hung up on the bot: {reason!r}")
                    await bot.stop()
                if time.monotonic() - began > _LONGEST_PAUSE:
                    pause = _FIRST_PAUSE
            await asyncio.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)
    finally:
        await bot.stop(grace_seconds=2)


def _connection_settings(url: str, ca_cert: str | None) -> dict[str, Any]:
    try:
        parts = urlsplit(url)
        is_usable = parts.scheme in ("ws", "wss") and parts.hostname and parts.port != 0
    except ValueError:
        is_usable = False
    if not is_usable:
        raise BadInput("The URL should look like wss://bot:TOKEN@host:8765/name.")
    settings: dict[str, Any] = {"compression": None, "close_timeout": 1}
    if parts.hostname in ("localhost", "127.0.0.1", "::1"):
        settings["proxy"] = None
    if not parts.password:
        if not (token := os.environ.get(TOKEN_VARIABLE, "").strip()):
            raise BadInput(f"The URL has no token in it, and {TOKEN_VARIABLE} is not set.")
        settings["additional_headers"] = {"Authorization": build_authorization_basic("bot", token)}
    if ca_cert is not None:
        if parts.scheme != "wss":
            raise BadInput("--ca-cert is for a wss:// URL.")
        try:
            settings["ssl"] = ssl.create_default_context(cafile=ca_cert)
        except OSError as error:
            raise BadInput(f"Cannot use --ca-cert {ca_cert}: {error.strerror}.") from None
    return settings


def _raise_if_lasting(error: Exception) -> None:
    """Raises for a failure that trying again would not mend."""
    if isinstance(error, InvalidURI):
        raise BadInput(f"The URL cannot be used: {error.msg}.")
    if isinstance(error, ssl.SSLCertVerificationError):
        raise BadInput(f"The certificate is not trusted: {error.verify_message}. See --ca-cert.")
    if isinstance(error, InvalidStatus) and error.response.status_code == 401:
        raise BadInput("The tournament has no bot with that name and token.")


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def main(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(
        "cardtable bot connect",
        description="Runs a bot here for a tournament elsewhere, and reconnects by itself.",
        epilog=f"{TOKEN_VARIABLE} holds the token, if the URL has none.",
    )
    parser.add_argument("url", metavar="URL", help="What the tournament printed for this bot.")
    parser.add_argument(
        "spec",
        metavar="SPEC",
        help="cmd:COMMAND, python:MODULE:CALLABLE, dir:PATH, an HTTP URL or a house bot.",
    )
    parser.add_argument("--ca-cert", metavar="FILE", help="The PEM authority to trust.")
    parser.add_argument("--stay", action="store_true", help="Waits for the next run too.")
    given = parser.parse_args(arguments)
    # So that the bot is stopped too.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        spec = parse_bot(given.spec)
        asyncio.run(play_remotely(given.url.strip(), spec, given.ca_cert, stay=given.stay))
    except TournamentError as error:
        _say(str(error))
        sys.exit(2 if isinstance(error, BadInput) else 1)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)


def light_command() -> None:
    """`cardtable`, where only the SDK is installed."""
    if sys.argv[1:3] != ["bot", "connect"]:
        sys.exit("This install has only `bot connect`. The package cardtable has the rest.")
    main(sys.argv[3:])
