"""What is done for a game that is due: a house bot's move, or the clock's."""

from collections import defaultdict
from collections.abc import Callable

import structlog

from cardtable.store.base import is_in_reserve
from cardtable.store.due import NOT_DUE, Claim
from cardtable.tables.model.config import STAND_IN
from cardtable.tables.model.table import Table
from cardtable.tables.model.views import set_time
from cardtable.tables.persistence.repository import Repository
from cardtable.tables.persistence.transaction import Transaction
from cardtable.tables.turns import bot_moves
from cardtable.tables.turns.absence import count_timeout
from cardtable.tables.turns.bot_pool import BotPool
from cardtable.tables.turns.bot_worker import BotFailed
from cardtable.v1.event_pb2 import CAUSE_CLOCK, CAUSE_HOUSE_BOT
from cardtable.v1.view_pb2 import END_REASON_TIMEOUT, TIMEOUT_ACTION_FORFEIT

_log = structlog.get_logger()

# After an outage, a seat gets its whole turn again unless it has had this long to move.
_FAIR_CHANCE_MS = 60_000
_REVISIT_GAP_MS = 20
_FAILED_PAUSE_MS = 2000
# How long other replicas get to run a slow bot that fails here, before a cheap one stands in.
_STAND_IN_AFTER_MS = 20_000


class _Backlog:
    """Spaces out the tables that must wait, so that looking at them costs the same however many."""

    def __init__(self) -> None:
        self._last_due_at = 0

    def next_due_at(self, now: int) -> int:
        self._last_due_at = max(self._last_due_at, now) + _REVISIT_GAP_MS
        return self._last_due_at


class DueTurns:
    def __init__(
        self, repository: Repository, bot_pool: BotPool, note_lateness: Callable[[float], None]
    ) -> None:
        self._repository = repository
        self._store = repository.store
        self._bot_pool = bot_pool
        self._workload = repository.workload
        self._note_lateness = note_lateness
        # By whether a person sits at the table, and whether its bot is slow.
        self._backlogs = defaultdict[tuple[bool, bool], _Backlog](_Backlog)

    @property
    def thinking(self) -> int:
        """How many of the turns being taken wait for a slow bot."""
        return len(self._bot_pool.pending)

    async def take_turn(self, game_id: str, claim: Claim) -> int | None:
        """Returns when the game is due instead, or None if a commit settles that."""
        return await self._repository.update_stored(game_id, self._attempt, claim)

    async def _attempt(self, table: Table, claim: Claim) -> int | None:
        seat, due_at = table.turn, table.due_at
        if seat is None or due_at == NOT_DUE or due_at > max(claim.now, self._store.now()):
            return due_at
        config = table.config
        if (config.game_id, table.etag) in self._bot_pool.pending:
            # The thought has outlasted its lease.
            return None
        bot, is_slow, has_people = config.bots[seat], config.slow_seats[seat], not all(config.bots)
        if not self._has_room(table, is_slow, has_people):
            return self._backlogs[has_people, is_slow].next_due_at(self._store.now())
        if is_slow:
            return await self._move_slow_bot(table, bot)
        if config.answers_at_once(seat) and not has_people:
            async with self._workload.bulk():
                await self._commit(Transaction(table, self._store))
            return None
        if not bot:
            # The clock waits while the player's own move could not be acknowledged.
            await self._store.games.confirm(table.config.game_id)
        transaction = Transaction(table, self._store)
        if bot:
            await bot_moves.move_as(transaction, bot, CAUSE_HOUSE_BOT)
        else:
            await _time_out(transaction, seat, claim.resumed_at)
        await self._commit(transaction)
        if not bot:
            self._note_lateness(max(transaction.now - due_at, 0) / 1000)
        return None

    def _has_room(self, table: Table, is_slow: bool, has_people: bool) -> bool:
        if not has_people and (self._workload.bot_moves.is_empty or is_in_reserve(self._store)):
            return False
        if is_slow:
            return self._bot_pool.has_room(has_people)
        return has_people or not table.config.answers_at_once(table.turn) or self._workload.has_room

    async def _move_slow_bot(self, table: Table, bot: str) -> int | None:
        view = bot_moves.bot_view(table, self._store.now())
        try:
            game, seed = table.config.game.name, bot_moves.bot_seed(table)
            move = await self._bot_pool.choose(game, bot, view, seed)
        except BotFailed as error:
            _log.error("house bot failed", bot=bot, error=str(error))
            transaction = Transaction(table, self._store)
            if transaction.now < table.due_at + _STAND_IN_AFTER_MS:
                return transaction.now + _FAILED_PAUSE_MS
            await bot_moves.move_as(transaction, STAND_IN, CAUSE_HOUSE_BOT)
        else:
            transaction = Transaction(table, self._store)
            await bot_moves.make_choice(transaction, view, move, CAUSE_HOUSE_BOT)
        await self._commit(transaction)
        return None

    async def _commit(self, transaction: Transaction) -> None:
        await bot_moves.answer(transaction)
        await self._repository.commit(transaction)
        if all(transaction.table.config.bots):
            self._workload.bot_moves.take(len(transaction.entries))
        await bot_moves.play_on(self._repository, transaction)


async def _time_out(transaction: Transaction, seat: int, resumed_at: int) -> None:
    table = transaction.table
    if table.due_at - resumed_at < min(table.config.turn_ms, _FAIR_CHANCE_MS):
        table.turn_started_at = max(transaction.now, resumed_at)
        event = transaction.new_version(CAUSE_CLOCK).events.add(seat=seat)
        set_time(event.clock_restarted.deadline, table.due_at)
    elif table.config.read().frame.clock.on_timeout == TIMEOUT_ACTION_FORFEIT:
        transaction.forfeit(seat, END_REASON_TIMEOUT, CAUSE_CLOCK)
    else:
        await bot_moves.move_as(transaction, STAND_IN, CAUSE_CLOCK)
        count_timeout(transaction, seat)
