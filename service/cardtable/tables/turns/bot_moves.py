"""House bots' moves."""

import hmac
from contextlib import suppress

import structlog

from cardtable.bots.registry import house_bot
from cardtable.engine.errors import Refusal
from cardtable.engine.moves import legal_moves
from cardtable.engine.notation import write_move
from cardtable.runtime.workload import SLICE, Overloaded
from cardtable.store.base import StoreUnavailable, is_in_reserve
from cardtable.tables.model.table import Table
from cardtable.tables.model.views import fill_view
from cardtable.tables.persistence.repository import Conflict, Repository
from cardtable.tables.persistence.transaction import Transaction
from cardtable.v1.event_pb2 import CAUSE_HOUSE_BOT, Cause
from cardtable.v1.view_pb2 import Move, View

_log = structlog.get_logger()

# A table of bots alone that needs more than this goes on after the call has returned.
_MAX_VERSIONS_PER_CALL = 10_000


def bot_view(table: Table, now: int) -> View:
    view = View()
    fill_view(view, table, table.turn, now)
    return view


def bot_seed(table: Table) -> int:
    message = b"cardtable/bot/%d" % table.move_count
    return int.from_bytes(hmac.digest(table.config.seed.encode(), message, "sha256")[:8]) >> 1


async def move_as(transaction: Transaction, bot: str, cause: Cause.ValueType) -> None:
    """Makes one move with a cheap bot, for the seat whose turn it is."""
    table = transaction.table
    view = bot_view(table, transaction.now)
    try:
        move = house_bot(table.config.game.name, bot).choose(view, bot_seed(table))
    except Exception as error:
        # The error's text may name the bot's cards.
        _log.error("house bot failed", bot=bot, error=type(error).__name__)
        move = Move()
    await make_choice(transaction, view, move, cause)


async def make_choice(
    transaction: Transaction, view: View, move: Move, cause: Cause.ValueType
) -> None:
    """A bot's mistake must not stop the table, and its refusal would show a caller its cards."""
    version = transaction.table.version
    try:
        await transaction.move(view.seat, move, write_move(move), cause)
    except Refusal:
        if transaction.table.version != version:
            raise
        _log.error("house bot gave no legal move", game_id=view.game_id, version=version)
        move = legal_moves(view.legal)[0]
        await transaction.move(view.seat, move, write_move(move), cause)


async def answer(transaction: Transaction) -> None:
    """Adds the moves of the cheap bots that are next, up to one slice."""
    table = transaction.table
    while len(transaction.entries) < SLICE and (seat := table.turn) is not None:
        if not table.config.answers_at_once(seat):
            return
        await move_as(transaction, table.config.bots[seat], CAUSE_HOUSE_BOT)


async def play_on(repository: Repository, first: Transaction) -> list[Transaction]:
    """Commits further slices while cheap bots are next. Returns `first` and those slices."""
    committed, table, workload = [first], first.table, repository.workload
    if not table.config.answers_at_once(table.turn) or workload.bot_moves.is_empty:
        return committed
    last_version = first.base.version + _MAX_VERSIONS_PER_CALL
    # After any of these, what is committed stands, and any replica will go on with the bots.
    with suppress(Conflict, StoreUnavailable, Refusal, Overloaded):
        async with workload.bulk():
            while table.config.answers_at_once(table.turn) and table.version < last_version:
                await workload.turn()
                if all(table.config.bots) and is_in_reserve(repository.store):
                    break
                transaction = committed[-1].follow_up()
                await answer(transaction)
                await repository.commit(transaction)
                workload.bot_moves.take(len(transaction.entries))
                committed.append(transaction)
                table = transaction.table
    return committed
