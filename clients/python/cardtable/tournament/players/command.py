"""A bot that is a program, spoken to a line at a time."""

import asyncio
import itertools

from cardtable.tournament.outcomes import Fault
from cardtable.tournament.players import protocol
from cardtable.tournament.players.base import Chair, Limits, Misbehaved
from cardtable.tournament.players.logs import BotLog
from cardtable.tournament.players.process import BotProcess, Program
from cardtable.tournament.players.time_limit import TimeLimit
from cardtable.tournament.players.watchdog import Watchdog
from cardtable.v1.view_pb2 import Move, View


class CommandPlayer:
    """One copy of a bot. It plays one game at a time, and its process is replaced if it fails."""

    def __init__(
        self,
        program: Program,
        limits: Limits,
        jobs: asyncio.Semaphore,
        watchdog: Watchdog,
        log: BotLog,
    ) -> None:
        # The most memory that it has been seen to take.
        self.size = 0
        self._program = program
        self._watchdog = watchdog
        self._log = log
        self._limits = limits
        self._jobs = jobs
        self._process: BotProcess | None = None
        self._ids = itertools.count(1)
        # Messages that need no answer, and that the bot is not yet known to have got past.
        self._notices: list[int] = []

    async def choose(self, chair: Chair, view: View) -> Move:
        async with self._jobs:
            try:
                return await self._ask_or_restart(chair, view)
            except Misbehaved as error:
                if not self._notices:
                    raise
                # Another game's result may have done it. A new process settles whose fault it is.
                self._notices.clear()
                move = await self._ask_or_restart(chair, view)
                chair.excused.append(error.fault)
                return move

    async def tell(self, chair: Chair, kind: str, view: View) -> None:
        if self._process is not None:
            self._notices.append(next(self._ids))
            self._process.send(protocol.message(self._notices[-1], kind, chair, view))

    async def close(self, *, politely: bool = True) -> None:
        process, self._process = self._process, None
        if process is not None:
            await process.stop(politely=politely)

    async def fails_to_start(self, fault: Fault) -> bool:
        """Whether it ends with an error even when it is asked nothing, as with a mistyped path."""
        if fault.cause != "crash":
            return False
        try:
            self._process = await self._start()
            async with TimeLimit(self._limits.start_time + 1, self._process.measure):
                return await self._process.finish() != 0 and bool(fault.stderr)
        except (Misbehaved, TimeoutError) as error:
            return isinstance(error, Misbehaved)

    async def _start(self) -> BotProcess:
        self._ids = itertools.count(1)
        return await BotProcess.start(self._program, self._limits.memory, self._watchdog, self._log)

    async def _ask_or_restart(self, chair: Chair, view: View) -> Move:
        is_first = self._process is None
        self._process = process = self._process or await self._start()
        seconds = self._limits.move_time + is_first * self._limits.start_time
        limit = TimeLimit(seconds, process.measure)
        try:
            move = await self._ask(process, chair, view, limit)
            if is_first:
                process.measure()
            process.end_turn()
            self.size = max(self.size, process.usage.resident_bytes)
            return move
        except Misbehaved as error:
            await self.close(politely=False)
            detail = process.explained(error.fault.detail)
            raise Misbehaved(error.fault.cause, detail, process.stderr) from None
        except asyncio.CancelledError:
            # Its late answer would be taken for that of the next question.
            await self.close(politely=False)
            raise
        finally:
            chair.seconds += 0 if is_first else limit.elapsed

    async def _ask(self, process: BotProcess, chair: Chair, view: View, limit: TimeLimit) -> Move:
        message_id = next(self._ids)
        process.send(protocol.message(message_id, "move", chair, view))
        process.begin_turn()
        try:
            async with limit:
                while True:
                    answer = protocol.read_answer(await process.read_line())
                    if answer.get("id") not in self._notices:
                        break
        except EOFError:
            raise Misbehaved("crash", await process.why_output_ended()) from None
        except TimeoutError:
            detail = f"It gave no answer within {limit.seconds:g} s."
            if process.has_unread_output:
                detail += " It wrote something, but no newline after it."
            elif message_id == 1:
                detail += " Does it flush its output after each line?"
            raise Misbehaved("timeout", detail) from None
        if answer.get("id") == message_id:
            self._notices.clear()
        move = protocol.move_in(answer, message_id, view)
        if process.has_unread_output:
            raise Misbehaved("garbage", "It wrote more after its answer. Print notes to stderr.")
        return move
