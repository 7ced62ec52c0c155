"""House bots' moves."""

import asyncio
import hmac
from collections.abc import Callable

import structlog

from cardtable.bots.registry import house_bot
from cardtable.engine.errors import Refusal
from cardtable.engine.moves import legal_moves
from cardtable.engine.notation import write_move
from cardtable.store.base import StoreUnavailable
from cardtable.tables.draft import Draft
from cardtable.tables.repository import Outdated, Repository
from cardtable.tables.table import Table
from cardtable.tables.views import show
from cardtable.v1.event_pb2 import CAUSE_HOUSE_BOT, Cause
from cardtable.v1.view_pb2 import Move, View

_log = structlog.get_logger()

STAND_IN = "heuristic"
# Other tables wait while bots move, so their moves are made and stored a slice at a time.
_SLICE = 32
# A table of bots alone that needs more than this goes on after the call has returned.
_MOST_VERSIONS_A_CALL = 10_000


def bots_view(table: Table, now: int) -> View:
    view = View()
    show(view, table, table.turn, now)
    return view


def bots_seed(table: Table) -> int:
    message = b"cardtable/bot/%d" % table.move_count
    return int.from_bytes(hmac.digest(table.setup.seed.encode(), message, "sha256")[:8]) >> 1


async def move_as(draft: Draft, bot: str, cause: Cause.ValueType) -> None:
    """Makes one move with a cheap bot, for the seat whose turn it is."""
    table = draft.table
    view = bots_view(table, draft.now)
    try:
        move = house_bot(table.setup.game.name, bot).choose(view, bots_seed(table))
    except Exception as error:
        # The error's text may name the bot's cards.
        _log.error("house bot failed", bot=bot, error=type(error).__name__)
        move = Move()
    await make_choice(draft, view, move, cause)


async def make_choice(draft: Draft, view: View, move: Move, cause: Cause.ValueType) -> None:
    """A bot's mistake must not stop the table, and its refusal would show a caller its cards."""
    version = draft.table.version
    try:
        await draft.move(view.seat, move, write_move(move), cause)
    except Refusal:
        if draft.table.version != version:
            raise
        _log.error("house bot gave no legal move", game_id=view.game_id, version=version)
        move = legal_moves(view.legal)[0]
        await draft.move(view.seat, move, write_move(move), cause)


def bot_is_next(table: Table) -> bool:
    return table.setup.answers_at_once(table.turn)


async def let_bots_answer(draft: Draft) -> None:
    table = draft.table
    while len(draft.entries) < _SLICE and (seat := table.turn) is not None:
        if not table.setup.answers_at_once(seat):
            return
        await move_as(draft, table.setup.bots[seat], CAUSE_HOUSE_BOT)


async def commit_with_bots(
    repository: Repository, draft: Draft, before_commit: Callable[[Draft], None] | None = None
) -> list[Draft]:
    """Commits a change and the cheap bots' answers to it. Returns all that was stored."""
    stored: list[Draft] = []
    last_version = draft.base.version + _MOST_VERSIONS_A_CALL
    while True:
        try:
            if bot_is_next(draft.table):
                await let_bots_answer(draft)
            if before_commit:
                before_commit(draft)
            await repository.commit(draft)
        except (Outdated, StoreUnavailable, Refusal):
            if not stored:
                raise
            # The caller's own change stands, and any replica will go on with the bots.
            return stored
        stored.append(draft)
        if not bot_is_next(draft.table) or draft.table.version >= last_version:
            return stored
        await asyncio.sleep(0)
        draft = Draft(draft.table, repository.store)
