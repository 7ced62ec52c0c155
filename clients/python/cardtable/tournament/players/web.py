"""A bot behind an HTTP URL."""

import asyncio
import itertools

import httpx

from cardtable.tournament.players import protocol
from cardtable.tournament.players.base import Chair, Limits, Misbehaved
from cardtable.tournament.players.logs import BotLog
from cardtable.tournament.players.outages import Outage, pauses
from cardtable.tournament.players.time_limit import TimeLimit
from cardtable.v1.view_pb2 import Move, View

# How long a run waits for a bot that has gone down.
DEFAULT_WAIT_TIME = 30.0
_HEADERS = {"content-type": "application/json", "accept-encoding": "identity"}
# What a busy server says, or a proxy whose server is restarting. Cloudflare has codes of its own.
_OUTAGE_STATUSES = (408, 429, 502, 503, 504, *range(520, 531))


class _Down(Misbehaved):
    """A failure that may pass, so the request is worth repeating."""


class WebPlayer:
    def __init__(self, url: str, limits: Limits, jobs: asyncio.Semaphore, log: BotLog) -> None:
        wait_time = DEFAULT_WAIT_TIME if limits.wait_time is None else limits.wait_time
        self.outage = Outage(self._answers_a_ping, wait_time)
        self._ping = b""
        self._url = url
        self._seconds = limits.move_time
        self._jobs = jobs
        self._log = log
        self._ids = itertools.count(1)
        self._client = httpx.AsyncClient(
            headers=_HEADERS,
            timeout=None,
            limits=httpx.Limits(max_connections=None),
            # A proxy named in the environment cannot reach this machine's loopback.
            trust_env=httpx.URL(url).host not in ("localhost", "127.0.0.1", "::1"),
        )

    async def problem(self) -> str | None:
        """Why nothing answers at the URL, if nothing does. Any status will do."""
        try:
            async with self._client.stream("HEAD", self._url, timeout=10):
                return None
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            return str(error) or "the connection timed out"
        except httpx.HTTPError:
            return None

    async def choose(self, chair: Chair, view: View) -> Move:
        await self.outage.wait_out()
        async with self._jobs:
            message_id, limit = next(self._ids), TimeLimit(self._seconds)
            question = protocol.message(message_id, "move", chair, view)
            failures: list[_Down] = []
            try:
                async with limit:
                    body = await self._post_until_up(question, failures)
            except TimeoutError:
                self._ping = protocol.message(next(self._ids), "ping", chair, view)
                self.outage.begin()
                late = Misbehaved("timeout", f"It gave no answer within {self._seconds:g} s.")
                raise (failures[-1] if failures else late) from None
            finally:
                chair.seconds += limit.elapsed
        self.outage.end()
        return protocol.move_in(protocol.read_answer(body), message_id, view)

    async def tell(self, chair: Chair, kind: str, view: View) -> None:
        if not self.outage.is_on:
            await self._notify(protocol.message(next(self._ids), kind, chair, view))

    async def close(self) -> None:
        await self._client.aclose()

    async def _answers_a_ping(self) -> bool:
        return await self._notify(self._ping)

    async def _notify(self, message: bytes) -> bool:
        """Sends a message that needs no answer, and says whether the bot was up."""
        try:
            async with self._jobs, TimeLimit(self._seconds):
                await self._post(message)
        except (TimeoutError, Misbehaved) as error:
            return not isinstance(error, TimeoutError | _Down)
        return True

    async def _post_until_up(self, message: bytes, failures: list[_Down]) -> bytes:
        backoff = pauses()
        while True:
            try:
                return await self._post(message)
            except _Down as failure:
                failures.append(failure)
                await asyncio.sleep(next(backoff))

    async def _post(self, message: bytes) -> bytes:
        body = b""
        try:
            async with self._client.stream("POST", self._url, content=message) as response:
                # Raw, since a small compressed body can unpack to any size.
                async for chunk in response.aiter_raw():
                    body += chunk
                    if len(body) > protocol.MAX_OUTPUT_BYTES:
                        raise protocol.flooded()
        except httpx.HTTPError as error:
            # The error's text may name the host, and a fault's detail is published.
            detail = f"The request failed ({type(error).__name__})."
            raise _Down("crash", detail, self._logged(str(error))) from None
        if not response.is_success:
            kind = _Down if response.status_code in _OUTAGE_STATUSES else Misbehaved
            text = self._logged(body[: protocol.STDERR_KEPT].decode(errors="replace"))
            raise kind("crash", f"It answered with HTTP status {response.status_code}.", text)
        return body

    def _logged(self, text: str) -> str:
        if text:
            self._log.write(f"{text}\n".encode())
        return text
