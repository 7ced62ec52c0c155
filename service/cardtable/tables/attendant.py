"""What is done for a game that is due: a house bot's move, or the clock's."""

from collections.abc import Callable

import structlog

from cardtable.store.base import NOT_DUE, Claim
from cardtable.tables import house
from cardtable.tables.draft import Draft
from cardtable.tables.repository import Repository
from cardtable.tables.table import Table
from cardtable.tables.thinker import ThinkingFailed
from cardtable.tables.thinking import Thinkers
from cardtable.tables.views import set_time
from cardtable.v1.event_pb2 import CAUSE_CLOCK, CAUSE_HOUSE_BOT
from cardtable.v1.view_pb2 import END_REASON_TIMEOUT, TIMEOUT_ACTION_FORFEIT

_log = structlog.get_logger()

# After an outage, a seat gets its whole turn again unless it has had this long to move.
_FAIR_CHANCE_MS = 60_000
_BUSY_PAUSE_MS = 250
_FAILED_PAUSE_MS = 2000
# How long other replicas get to run a slow bot that fails here, before a cheap one stands in.
_STAND_IN_AFTER_MS = 20_000


class Attendant:
    def __init__(
        self, repository: Repository, thinkers: Thinkers, note_lateness: Callable[[float], None]
    ) -> None:
        self._repository = repository
        self._store = repository.store
        self._thinkers = thinkers
        self._note_lateness = note_lateness

    async def attend(self, game_id: str, claim: Claim) -> int | None:
        """Returns when the game is due instead, or None if a commit has settled that."""

        async def attempt(table: Table, is_guess: bool) -> int | None:
            seat, due_at = table.turn, table.due_at
            if seat is None or due_at == NOT_DUE or due_at > max(claim.now, self._store.now()):
                return due_at
            if table.setup.slow_seats[seat]:
                return await self._think(table, table.setup.bots[seat])
            draft = Draft(table, self._store)
            if bot := table.setup.bots[seat]:
                await house.move_as(draft, bot, CAUSE_HOUSE_BOT)
            else:
                await _time_out(draft, seat, claim.resumed_at)
            await house.commit_with_bots(self._repository, draft)
            if not bot:
                self._note_lateness(max(draft.now - due_at, 0) / 1000)
            return None

        return await self._repository.change(game_id, attempt, may_guess=False)

    async def _think(self, table: Table, bot: str) -> int | None:
        if self._thinkers.are_busy:
            return self._store.now() + _BUSY_PAUSE_MS
        view = house.bots_view(table, self._store.now())
        try:
            game, seed = table.setup.game.name, house.bots_seed(table)
            move = await self._thinkers.choose(game, bot, view, seed)
        except ThinkingFailed as error:
            _log.error("house bot failed", bot=bot, error=str(error))
            draft = Draft(table, self._store)
            if draft.now < table.due_at + _STAND_IN_AFTER_MS:
                return draft.now + _FAILED_PAUSE_MS
            await house.move_as(draft, house.STAND_IN, CAUSE_HOUSE_BOT)
        else:
            draft = Draft(table, self._store)
            await house.make_choice(draft, view, move, CAUSE_HOUSE_BOT)
        await house.commit_with_bots(self._repository, draft)
        return None


async def _time_out(draft: Draft, seat: int, resumed_at: int) -> None:
    table = draft.table
    if table.due_at - resumed_at < min(table.setup.turn_ms, _FAIR_CHANCE_MS):
        table.turn_started_at = max(draft.now, resumed_at)
        event = draft.new_version(CAUSE_CLOCK).events.add(seat=seat)
        set_time(event.clock_restarted.deadline, table.due_at)
    elif table.setup.read().frame.clock.on_timeout == TIMEOUT_ACTION_FORFEIT:
        draft.forfeit(seat, END_REASON_TIMEOUT, CAUSE_CLOCK)
    else:
        await house.move_as(draft, house.STAND_IN, CAUSE_CLOCK)
