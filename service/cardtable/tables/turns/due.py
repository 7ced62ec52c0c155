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
from cardtable.tables.turns.roll_call import RollCall
from cardtable.v1.event_pb2 import CAUSE_CLOCK, CAUSE_HOUSE_BOT
from cardtable.v1.view_pb2 import END_REASON_TIMEOUT, TIMEOUT_ACTION_FORFEIT

_log = structlog.get_logger()

# Nobody is timed out this soon after an outage, since their client may be waiting to retry.
_RECONNECT_MS = 2000
# How long a timeout waits here for a busy replica, and then how long it goes back in the queue.
_ROLL_CALL_MS = 250
# A timeout asks about outages again if what it knows of them is older than this.
_FRESH_MS = 100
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
        self,
        repository: Repository,
        bot_pool: BotPool,
        roll_call: RollCall,
        note_lateness: Callable[[float], None],
    ) -> None:
        self._repository = repository
        self._store = repository.store
        self._bot_pool = bot_pool
        self._roll_call = roll_call
        self._workload = repository.workload
        self._note_lateness = note_lateness
        # By whether a person sits at the table, and whether its bot is slow.
        self._backlogs = defaultdict[tuple[bool, bool], _Backlog](_Backlog)

    @property
    def thinking(self) -> int:
        """How many of the turns being taken wait for a slow bot."""
        return len(self._bot_pool.pending)

    async def take_turn(self, game_id: str, claim: Claim, is_crowded: bool) -> int | None:
        """Returns when the game is due instead, or None if a commit settles that.

        While due games crowd the replica, tables of bots alone give way to the others.
        """
        return await self._repository.update_stored(game_id, self._attempt, claim, is_crowded)

    async def _attempt(self, table: Table, claim: Claim, is_crowded: bool) -> int | None:
        seat, due_at = table.turn, table.due_at
        if seat is None or due_at == NOT_DUE or due_at > max(claim.now, self._store.now()):
            return due_at
        config = table.config
        bot, is_slow, has_people = config.bots[seat], config.slow_seats[seat], not all(config.bots)
        if not bot:
            return await self._run_clock(table, seat)
        if (config.game_id, table.etag) in self._bot_pool.pending:
            # The thought has outlasted its lease.
            return None
        if (is_crowded and not has_people) or not self._has_room(table, is_slow, has_people):
            return self._backlogs[has_people, is_slow].next_due_at(self._store.now())
        if is_slow:
            return await self._move_slow_bot(table, bot)
        if config.answers_at_once(seat) and not has_people:
            async with self._workload.bulk():
                await self._commit(await self._repository.begin(table))
            return None
        transaction = await self._repository.begin(table)
        await bot_moves.move_as(transaction, bot, CAUSE_HOUSE_BOT)
        await self._commit(transaction)
        return None

    async def _run_clock(self, table: Table, seat: int) -> int | None:
        """Times the seat out, unless the service may be why it has not moved."""
        if not await self._roll_call.wait_for(table.due_at, _ROLL_CALL_MS / 1000):
            return self._store.now() + _ROLL_CALL_MS
        # The clock waits while the player's own move could not be acknowledged.
        await self._store.games.confirm(table.config.game_id)
        transaction = await self._repository.begin(table, _FRESH_MS)
        if transaction.table.due_at > transaction.table.clock.counted_at:
            event = transaction.new_version(CAUSE_CLOCK).events.add(seat=seat)
            set_time(event.clock_restarted.deadline, transaction.table.due_at)
        elif transaction.now < table.outages.last_end + _RECONNECT_MS:
            return table.outages.last_end + _RECONNECT_MS
        else:
            await _time_out(transaction, seat)
        await self._commit(transaction)
        self._note_lateness(max(transaction.now - table.due_at, 0) / 1000)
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
            transaction = await self._repository.begin(table)
            if transaction.now < table.due_at + _STAND_IN_AFTER_MS:
                return transaction.now + _FAILED_PAUSE_MS
            await bot_moves.move_as(transaction, STAND_IN, CAUSE_HOUSE_BOT)
        else:
            transaction = await self._repository.begin(table)
            await bot_moves.make_choice(transaction, view, move, CAUSE_HOUSE_BOT)
        await self._commit(transaction)
        return None

    async def _commit(self, transaction: Transaction) -> None:
        await bot_moves.answer(transaction)
        await self._repository.commit(transaction)
        if all(transaction.table.config.bots):
            self._workload.bot_moves.take(len(transaction.entries))
        await bot_moves.play_on(self._repository, transaction)


async def _time_out(transaction: Transaction, seat: int) -> None:
    if transaction.table.config.read().frame.clock.on_timeout == TIMEOUT_ACTION_FORFEIT:
        transaction.forfeit(seat, END_REASON_TIMEOUT, CAUSE_CLOCK)
    else:
        await bot_moves.move_as(transaction, STAND_IN, CAUSE_CLOCK)
        count_timeout(transaction, seat)
