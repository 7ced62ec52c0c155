"""Steps that the calls which change a table share."""

from functools import partial
from typing import Any

from cardtable.engine.errors import Refusal
from cardtable.storage.v1.table_pb2 import Seat, Setup
from cardtable.tables.model.idempotency import Receipt
from cardtable.tables.model.table import Table
from cardtable.tables.model.views import append_events, fill_view
from cardtable.tables.persistence.repository import Repository
from cardtable.tables.persistence.transaction import Transaction
from cardtable.tables.turns import bot_moves
from cardtable.v1.view_pb2 import View

# A table is restless after this many times `max_seat_changes` versions that are not moves.
_RESTLESS_FACTOR = 10
_RESTLESS_GAP_MS = 1000


async def commit_change(repository: Repository, transaction: Transaction) -> list[Transaction]:
    """Stores a change, and the moves of any house bots that it gives the turn."""
    await bot_moves.answer(transaction)
    await repository.commit(transaction)
    return await bot_moves.play_on(repository, transaction)


async def repeat_events(
    repository: Repository, table: Table, receipt: Receipt, seat: int | None, response: Any
) -> Table:
    """Gives a repeated call the first one's events. Returns the current table."""
    table = await repository.confirm(table)
    tell = partial(append_events, response.events, seat=seat)
    await repository.read_in_pages(table.config.game_id, *receipt, tell)
    return table


def show_to_former_player(view: View, table: Table, token: str, now: int) -> None:
    """For a token that may have been replaced. It then sees what the public does, if anything."""
    seat = table.config.seat_of(token)
    if seat is not None or not table.config.is_private:
        fill_view(view, table, seat, now)


def count_own_change(seat: Seat, limit: int) -> None:
    """Each change is logged, so without a limit one token could fill the store."""
    if seat.own_changes >= limit:
        raise Refusal(
            "TOO_MANY_CHANGES",
            f"This seat has replaced itself or gone away {limit:,} times, which is the limit. "
            "Ask the host.",
            max=limit,
        )
    seat.own_changes += 1


def is_restless(table: Table, seat_limit: int) -> bool:
    return table.version - table.move_count > _RESTLESS_FACTOR * seat_limit


def pace_host(transaction: Transaction, setup: Setup, seat_limit: int) -> None:
    """Anyone can be a host, so it needs a bound too: a rate, since it must never be shut out."""
    if is_restless(transaction.base, seat_limit):
        if abs(transaction.now - setup.host_changed_at) < _RESTLESS_GAP_MS:
            raise Refusal(
                "RATE_LIMITED",
                "This table has been changed so often that its host may now make one change "
                "per second. Wait, and try again.",
                max=1,
            )
        setup.host_changed_at = transaction.now
