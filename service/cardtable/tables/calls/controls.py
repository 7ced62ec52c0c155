"""Resign, EndGame, PauseGame and SetAway."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeAlias

from cardtable.engine.errors import Refusal
from cardtable.engine.moves import game_over
from cardtable.engine.seats import check_seat
from cardtable.tables.calls.changes import commit_change, count_own_change, pace_host, repeat_events
from cardtable.tables.calls.limits import Limits
from cardtable.tables.model import errors, idempotency
from cardtable.tables.model.caller import Caller
from cardtable.tables.model.table import Table
from cardtable.tables.model.validation import check_request_id
from cardtable.tables.model.views import append_events, fill_view
from cardtable.tables.persistence.repository import Conflict, Repository
from cardtable.tables.persistence.transaction import Transaction
from cardtable.tables.turns.absence import mark_away
from cardtable.v1 import table_calls_pb2 as api
from cardtable.v1.event_pb2 import CAUSE_HOST, CAUSE_PLAYER
from cardtable.v1.game_service_pb2 import ResignRequest, ResignResponse
from cardtable.v1.view_pb2 import END_REASON_ADJUDICATED, END_REASON_RESIGNATION, PLAYER_KIND_PLAYER

_Request: TypeAlias = ResignRequest | api.EndGameRequest | api.PauseGameRequest | api.SetAwayRequest
_Response: TypeAlias = (
    ResignResponse | api.EndGameResponse | api.PauseGameResponse | api.SetAwayResponse
)


class _Control(NamedTuple):
    # Tells a repeat from another call with the same request id.
    word: str
    # The caller's seat, or None for the host. Refuses anyone who may not make the call.
    authorize: Callable[[Table], int | None]
    # Adds no version if the table is already as asked.
    apply: Callable[[Transaction, int | None], None]


class ControlCalls:
    def __init__(self, repository: Repository, limits: Limits) -> None:
        self._repository = repository
        self._max_seat_changes = limits.max_seat_changes

    async def resign(
        self, request: ResignRequest, caller: Caller, response: ResignResponse
    ) -> None:
        control = _Control(
            f"resign {request.seat}" if request.HasField("seat") else "resign",
            partial(_authorize_resignation, request, caller),
            partial(_apply_resignation, request),
        )
        await self._run(request, control, response)

    async def end_game(
        self, request: api.EndGameRequest, caller: Caller, response: api.EndGameResponse
    ) -> None:
        control = _Control(
            "end",
            lambda table: table.config.check_host(caller, "end the game"),
            lambda transaction, _: transaction.abort(),
        )
        await self._run(request, control, response)

    async def pause_game(
        self, request: api.PauseGameRequest, caller: Caller, response: api.PauseGameResponse
    ) -> None:
        if not request.HasField("paused"):
            raise errors.invalid("Give paused, as true or false.", field="paused")
        control = _Control(
            "pause" if request.paused else "resume",
            lambda table: table.config.check_host(caller, "pause or resume the game"),
            lambda transaction, _: self._apply_pause(request, transaction),
        )
        await self._run(request, control, response)

    async def set_away(
        self, request: api.SetAwayRequest, caller: Caller, response: api.SetAwayResponse
    ) -> None:
        if not request.HasField("away"):
            raise errors.invalid("Give away, as true or false.", field="away")
        control = _Control(
            f"{'away' if request.away else 'back'} {request.seat}",
            partial(_authorize_away, request, caller),
            partial(self._apply_away, request),
        )
        await self._run(request, control, response)

    async def _run(self, request: _Request, control: _Control, response: _Response) -> None:
        check_request_id(request.request_id)
        key = idempotency.key_of(request.request_id)
        await self._repository.update(request.game_id, self._attempt, control, key, response)

    async def _attempt(
        self, table: Table, control: _Control, key: bytes | None, response: _Response
    ) -> None:
        repository, holder = self._repository, control.authorize(table)
        if receipt := idempotency.find(table.receipts_of(holder), key, control.word):
            table = await repeat_events(repository, table, receipt, holder, response)
        else:
            if table.is_over:
                raise game_over()
            transaction = await repository.begin(table)
            control.apply(transaction, holder)
            if transaction.entries:
                transaction.keep_receipt(holder, key, control.word)
                for committed in await commit_change(repository, transaction):
                    append_events(response.events, committed.entries, holder)
                    table = committed.table
            else:
                table = await self._confirm_unchanged(table)
        fill_view(response.view, table, control.authorize(table), repository.store.now())

    async def _confirm_unchanged(self, table: Table) -> Table:
        current = await self._repository.confirm(table)
        if current.is_over or current.config.data != table.config.data:
            raise Conflict
        return current

    def _apply_pause(self, request: api.PauseGameRequest, transaction: Transaction) -> None:
        config = transaction.table.config
        if request.paused != config.paused:
            setup = config.read()
            pace_host(transaction, setup, self._max_seat_changes)
            setup.frame.paused = request.paused
            transaction.new_version(CAUSE_HOST).events.add().pause_changed.paused = request.paused
            transaction.configure(setup)

    def _apply_away(
        self, request: api.SetAwayRequest, transaction: Transaction, holder: int | None
    ) -> None:
        seat, setup = request.seat if holder is None else holder, transaction.table.config.read()
        player = setup.frame.players[seat]
        if player.kind != PLAYER_KIND_PLAYER:
            raise Refusal(
                "SEAT_HAS_NO_PLAYER",
                f"Seat {seat} is open or a house bot's. To change that, use ReplaceSeat.",
                seat=seat,
            )
        if player.away != request.away:
            if holder is None:
                pace_host(transaction, setup, self._max_seat_changes)
            elif request.away:
                if setup.frame.lock_seats:
                    raise errors.host_only("mark a player as away at this table")
                count_own_change(setup.seats[seat], self._max_seat_changes)
            transaction.new_version(CAUSE_HOST if holder is None else CAUSE_PLAYER)
            mark_away(transaction, setup, seat, request.away)


def _authorize_resignation(request: ResignRequest, caller: Caller, table: Table) -> int | None:
    holder = _holder_for_seat(request, caller, table, "forfeit another player's seat")
    if holder is None and not request.HasField("seat"):
        raise Refusal(
            "INVALID_TOKEN",
            "This call needs a seat's token. As the host, give the seat that is to lose.",
        )
    return holder


def _apply_resignation(
    request: ResignRequest, transaction: Transaction, holder: int | None
) -> None:
    config = transaction.table.config
    if holder is None:
        transaction.forfeit(request.seat, END_REASON_ADJUDICATED, CAUSE_HOST)
    elif config.lock_seats and not config.started:
        raise Refusal(
            "WAITING_FOR_PLAYERS",
            "At this table nobody can resign before the deal. Ask the host to replace you.",
        )
    else:
        transaction.forfeit(holder, END_REASON_RESIGNATION, CAUSE_PLAYER)


def _authorize_away(request: api.SetAwayRequest, caller: Caller, table: Table) -> int | None:
    holder = _holder_for_seat(request, caller, table, "mark another player as away or back")
    if holder is None and not request.HasField("seat"):
        raise errors.invalid("As the host, give the seat, as a number from 0.", field="seat")
    return holder


def _holder_for_seat(
    request: ResignRequest | api.SetAwayRequest, caller: Caller, table: Table, action: str
) -> int | None:
    """Refuses all but the host and the player of the seat that the request names."""
    holder = table.config.holder(caller, "the host's or that seat's")
    if request.HasField("seat"):
        check_seat(request.seat, table.config.seats, "seat")
        if holder not in (None, request.seat):
            raise errors.host_only(action)
    return holder
