"""Bid and Play."""

from collections.abc import Awaitable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from cardtable.engine.errors import Refusal
from cardtable.engine.notation import write_move
from cardtable.tables.calls.changes import commit_change, repeat_events
from cardtable.tables.model import idempotency
from cardtable.tables.model.caller import Caller
from cardtable.tables.model.errors import invalid, stale_etag, too_many
from cardtable.tables.model.idempotency import Receipt
from cardtable.tables.model.table import Table
from cardtable.tables.model.tokens import version_in
from cardtable.tables.model.validation import check_request_id
from cardtable.tables.model.views import append_events, fill_view
from cardtable.tables.persistence.repository import Repository
from cardtable.tables.turns.absence import mark_away
from cardtable.v1 import game_service_pb2 as api
from cardtable.v1.event_pb2 import CAUSE_PLAYER
from cardtable.v1.view_pb2 import Move

_Response: TypeAlias = api.BidResponse | api.PlayResponse

_MAX_NEXT_SEAT_TOKENS = 16


class _MoveCall(NamedTuple):
    token: str | None
    # The request id's hash, if one was given.
    key: bytes | None
    move: Move
    word: str
    etag: str
    next_seat_tokens: Sequence[str]
    omit_view: bool


class MoveCalls:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    def bid(
        self, request: api.BidRequest, caller: Caller, response: api.BidResponse
    ) -> Awaitable[None]:
        call = _read(request, caller, "Give tricks, as a number, or blind, as true or false.")
        return self._repository.update(request.game_id, self._move, call, response)

    def play(
        self, request: api.PlayRequest, caller: Caller, response: api.PlayResponse
    ) -> Awaitable[None]:
        call = _read(request, caller, "Give a card, such as AS, or pickUp: true.")
        return self._repository.update(request.game_id, self._move, call, response)

    async def _move(self, table: Table, call: _MoveCall, response: _Response) -> None:
        """One attempt. If `table` turns out not to be the stored one, it is made again."""
        seat = table.config.mover(call.token)
        if receipt := idempotency.find(table.receipts[seat], call.key, call.word):
            await self._repeat(table, receipt, call, response)
            return

        driven = _driven_seats(table, call)
        if None in driven:
            raise Refusal(
                "INVALID_TOKEN",
                "A token in nextSeatTokens is not a seat's, or has been replaced. Leave it out.",
            )
        if call.etag and call.etag != table.etag:
            await self._check_position(table, call.etag)

        transaction = await self._repository.begin(table)
        transaction.keep_receipt(seat, call.key, call.word)
        await transaction.move(seat, call.move, call.word, CAUSE_PLAYER)
        if table.config.is_halted and not transaction.table.is_over:
            # Everyone was away, and this player evidently is not.
            mark_away(transaction, transaction.table.config.read(), seat, False)
        committed = await commit_change(self._repository, transaction)

        for each in committed:
            append_events(response.events, each.entries, seat)
        if not call.omit_view:
            table = committed[-1].table
            viewer = table.turn if table.turn in driven else seat
            fill_view(response.view, table, viewer, committed[-1].now)

    async def _check_position(self, table: Table, etag: str) -> None:
        """Refuses an earlier version's etag, unless that version has the same position."""
        version = version_in(etag) or 0
        if table.position_version <= version < table.version:
            # After a failover, that version may be another than the caller saw.
            history = await self._repository.read(table.config.game_id, version, 1)
            if history.entries and history.entries[0].etag == etag:
                return
        raise stale_etag(table.version)

    async def _repeat(
        self, table: Table, receipt: Receipt, call: _MoveCall, response: _Response
    ) -> None:
        """Answers with the first call's events and the current view."""
        seat = table.config.mover(call.token)
        table = await repeat_events(self._repository, table, receipt, seat, response)
        # The current table may have replaced the token.
        table.config.mover(call.token)
        if not call.omit_view:
            # A token of nextSeatTokens that has been replaced since does not fail a repeat.
            is_driven = table.turn is not None and table.turn in _driven_seats(table, call)
            viewer = table.turn if is_driven else seat
            fill_view(response.view, table, viewer, self._repository.store.now())


def _driven_seats(table: Table, call: _MoveCall) -> list[int | None]:
    # A bot's or an open seat's token is empty, and drivers pass on what NewGame gave them.
    return [table.config.seat_of(token) for token in call.next_seat_tokens if token]


def _read(request: api.BidRequest | api.PlayRequest, caller: Caller, advice: str) -> _MoveCall:
    action = request.WhichOneof("action")
    if action is None:
        raise invalid(advice)
    value = getattr(request, action)
    move, word = _move_and_word(action, value.strip() if action == "card" else value)
    request_id, tokens = request.request_id, request.next_seat_tokens[:]
    check_request_id(request_id)
    if len(tokens) > _MAX_NEXT_SEAT_TOKENS:
        raise too_many("nextSeatTokens", _MAX_NEXT_SEAT_TOKENS, "tokens")
    key = idempotency.key_of(request_id)
    return _MoveCall(caller.token, key, move, word, request.etag, tokens, request.omit_view)


@lru_cache(maxsize=512)
def _move_and_word(action: str, value: Any) -> tuple[Move, str]:
    move = Move(**{action: value})
    return move, write_move(move)
