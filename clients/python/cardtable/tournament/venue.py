"""Where a run's sets are played: it checks the bots, and then provides what they need."""

import os
import textwrap
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from pathlib import Path

from rich.console import Console

from cardtable.tournament.admission import Verdict, examine
from cardtable.tournament.errors import BadInput
from cardtable.tournament.folder import JOURNAL, LOGS, PLAN, RECORDS
from cardtable.tournament.games import profile
from cardtable.tournament.listener import Listener
from cardtable.tournament.machine import usable_cores, usable_memory
from cardtable.tournament.options import Options
from cardtable.tournament.output.wording import printable
from cardtable.tournament.play import Director, OnForfeit
from cardtable.tournament.players.base import Limits, in_units
from cardtable.tournament.players.remote import RemotePlayer
from cardtable.tournament.players.roster import GAMES_PER_JOB, Roster, Setup
from cardtable.tournament.positions import first_turns
from cardtable.tournament.referees.local import local_referee
from cardtable.tournament.referees.server import check_server, server_referee
from cardtable.tournament.rules import resolve_rules
from cardtable.tournament.runner import PlaySet
from cardtable.tournament.specs import BOT_FILE, BotSpec
from cardtable.tournament.workers.pool import worker_pool

# Quick bots need full batches to keep a server busy. Slow ones gain nothing from many sets in
# play, and lose them all when the run stops.
_QUICK_CONCURRENCY = 48
# A bot under this size starts quickly, so a large field does not keep all of its copies alive.
_SMALL_BOT = 100 << 20
_SMALL_BOTS_PER_JOB = 256 << 20


class Venue:
    def __init__(self, options: Options, console: Console, config: Path | None) -> None:
        self._config = config
        self._options = options
        self._console = console
        self._jobs = options.jobs or usable_cores()
        self._limits = Limits(
            options.move_time, options.start_time, options.bot_memory, options.wait_time
        )
        self._rules = resolve_rules(options.game, options.preset, options.rules, options.seats)
        self._results = Path(options.out).expanduser()
        self._listener = Listener(options, console)
        self._verdicts: dict[str, Verdict] = {}

    async def admit(self, bots: list[BotSpec]) -> list[BotSpec]:
        """Checks the bots and any server, and returns the bots that can play.

        An entry that fails is left out. A bot that was named with --bot stops the run.
        """
        options = self._options
        if options.server is not None:
            await check_server(options)
        elif options.tls or options.ca_cert:
            raise BadInput("--tls and --ca-cert are for a --server, and none was given.")
        turns = first_turns(options.game, self._rules, options.seats)
        private = list(self._private_paths(bots))
        verdicts = await examine(bots, options.game, turns, self._limits, self._jobs, private)
        admitted, refusals = [], []
        for bot, verdict in zip(bots, verdicts, strict=True):
            problem = textwrap.indent(verdict.problem or "", "  ").lstrip()
            if not verdict.is_fatal:
                admitted.append(bot)
                self._verdicts[bot.name] = verdict
                if problem:
                    self._warn(f"{bot.name} failed its check, and may forfeit. {problem}")
            elif bot.is_entry:
                self._warn(f"The entry {bot.name!r} is left out. {problem}")
            else:
                refusals.append(f"Cannot use the bot {bot.name!r}. {problem}")
        if refusals or len(admitted) < 2:
            raise BadInput("\n".join(refusals) or "A run needs at least two bots that can play.")
        return admitted

    @asynccontextmanager
    async def open(
        self, bots: list[BotSpec], sets: int, on_forfeit: OnForfeit
    ) -> AsyncIterator[tuple[PlaySet, int]]:
        """A function that plays a set between these bots, and how many to play at once."""
        options, setup = self._options, self._setup(bots)
        remotes = {bot.name: RemotePlayer(self._limits) for bot in bots if bot.kind == "remote"}
        if options.server is None and not remotes:
            concurrency = options.concurrency or setup.jobs
            workers = min(usable_cores(), setup.jobs, concurrency, sets)
            async with worker_pool(workers, setup, on_forfeit) as play_set:
                yield play_set, concurrency
            return
        # A worker could not reach a remote bot's connection, and a server needs no workers.
        async with AsyncExitStack() as stack:
            if remotes:
                await stack.enter_async_context(self._listener.serving(remotes))
            roster = await stack.enter_async_context(aclosing(Roster(setup, remotes)))
            if options.server is None:
                referee = local_referee(GAMES_PER_JOB * setup.jobs)
            else:
                referee = await stack.enter_async_context(server_referee(options))
            usual = _QUICK_CONCURRENCY if roster.all_quick else GAMES_PER_JOB * setup.jobs
            yield Director(referee, roster, on_forfeit).play_set, options.concurrency or usual

    def _setup(self, bots: list[BotSpec]) -> Setup:
        checked = {bot.name: self._verdicts[bot.name] for bot in bots if bot.is_program}
        programs = {name: each.program for name, each in checked.items() if each.program}
        sizes = {name: each.size for name, each in checked.items()}
        budget = self._memory_budget(bots, list(sizes.values())) if sizes else 0
        game = self._options.game
        return Setup(bots, game, self._limits, self._jobs, programs, sizes, budget, self._results)

    def _memory_budget(self, bots: list[BotSpec], sizes: list[int]) -> int:
        """Chooses the budget for live copies, and says what to expect."""
        seats = self._options.seats
        sides = profile(self._options.game).sides(self._rules, seats)
        # A bot needs a copy for each seat that it has in each of a set's games.
        per_set = seats * -(-sides // len(bots))
        copies = self._jobs * (GAMES_PER_JOB if any(b.needs_fresh_deals for b in bots) else per_set)
        budget = usable_memory() // 2
        if len(sizes) > sides:
            large = sum(size for size in sizes if size > _SMALL_BOT)
            budget = min(budget, self._jobs * _SMALL_BOTS_PER_JOB + copies * large)
        budget = self._options.memory_budget or budget

        if wanted := copies * sum(sizes):
            one_game = sum(sorted(sizes * seats if len(bots) < seats else sizes)[-seats:])
            memory = min(wanted, max(budget, self._jobs * one_game))
            processes = round(copies * len(sizes) * memory / wanted)
            advice = " A larger --memory-budget would save restarts." * (memory < wanted)
            self._console.print(
                f"Expect about {processes} bot processes, using {in_units(memory)}.{advice}"
            )
        return budget

    def _private_paths(self, bots: list[BotSpec]) -> Iterator[Path]:
        """What no confined bot may read, other than its own folder."""
        options = self._options
        named = (self._config, options.deal_file, options.listen_cert, options.listen_key)
        yield from (Path(each).expanduser() for each in (*named, options.entries) if each)
        # An entry that is only a link to /usr must not hide that from the others.
        folders = [bot.folder for bot in bots if bot.kind == "dir"]
        yield from (folder for folder in folders if os.path.lexists(folder / BOT_FILE))
        # One by one too, in case the results are written into a bot's own folder.
        yield from (self._results / name for name in (".", PLAN, JOURNAL, RECORDS, LOGS))
        # The runner's output, if it goes to a file, tells of forfeited hands and of tokens.
        yield from (Path("/dev/stdout"), Path("/dev/stderr"))

    def _warn(self, text: str) -> None:
        self._console.print(printable(text), style="yellow")
