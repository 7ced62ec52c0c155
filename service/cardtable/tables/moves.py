"""Bid, Play and Resign."""

from collections.abc import Awaitable, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

from cardtable.engine.errors import Refusal
from cardtable.engine.notation import write_move
from cardtable.tables import house, receipts
from cardtable.tables.caller import Caller
from cardtable.tables.checks import check_request_id
from cardtable.tables.draft import Draft
from cardtable.tables.refusals import invalid
from cardtable.tables.repository import Outdated, Repository
from cardtable.tables.table import Table
from cardtable.tables.views import show, tell
from cardtable.v1 import game_service_pb2 as api
from cardtable.v1.event_pb2 import CAUSE_PLAYER
from cardtable.v1.view_pb2 import END_REASON_RESIGNATION, Move

Request: TypeAlias = api.BidRequest | api.PlayRequest | api.ResignRequest
Response: TypeAlias = api.BidResponse | api.PlayResponse | api.ResignResponse

_MOST_NEXT_SEAT_TOKENS = 16


class Moves:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    def bid(
        self, request: api.BidRequest, caller: Caller, response: api.BidResponse
    ) -> Awaitable[None]:
        move = _move_in(request, "Give tricks, as a number, or blind, as true or false.")
        return self._make(
            request, caller, response, move, request.etag, request.next_seat_tokens[:]
        )

    def play(
        self, request: api.PlayRequest, caller: Caller, response: api.PlayResponse
    ) -> Awaitable[None]:
        move = _move_in(request, "Give a card, such as AS, or pickUp: true.")
        return self._make(
            request, caller, response, move, request.etag, request.next_seat_tokens[:]
        )

    def resign(
        self, request: api.ResignRequest, caller: Caller, response: api.ResignResponse
    ) -> Awaitable[None]:
        return self._make(request, caller, response, (None, "resign"), "", ())

    def _make(
        self,
        request: Request,
        caller: Caller,
        response: Response,
        move_and_word: tuple[Move | None, str],
        etag: str,
        other_tokens: Sequence[str],
    ) -> Awaitable[None]:
        """Makes the move, or with none resigns."""
        repository, request_id = self._repository, request.request_id
        move, word = move_and_word
        check_request_id(request_id)
        if len(other_tokens) > _MOST_NEXT_SEAT_TOKENS:
            raise invalid(f"nextSeatTokens takes at most {_MOST_NEXT_SEAT_TOKENS} tokens.")
        key = receipts.key_of(request_id) if request_id else None

        async def attempt(table: Table, is_guess: bool) -> None:
            setup, first_version = table.setup, table.version + 1
            seat = setup.mover(caller.token)
            # A bot's or an open seat's token is empty, and drivers pass on what NewGame gave them.
            driven = [setup.seat_of(token) for token in other_tokens if token]
            earlier = table.receipts[seat]

            def sign(draft: Draft) -> None:
                if key:
                    versions = draft.table.version - first_version + 1
                    draft.set_receipts(
                        seat, receipts.added(earlier, key, word, first_version, versions)
                    )

            if key and (receipt := receipts.find(earlier, key, word)):
                if is_guess:
                    raise Outdated
                await repository.store.confirm(setup.game_id)
                history = await repository.read(setup.game_id, *receipt)
                tell(response.events, history.entries, seat)
                now = repository.store.now()
            else:
                # Not for a repeat, which must succeed though one has been replaced since.
                if None in driven:
                    raise Refusal(
                        "INVALID_TOKEN",
                        "A token in nextSeatTokens is not a seat's, or has been replaced. "
                        "Leave it out.",
                    )
                if etag and etag != table.etag:
                    raise _stale(table)
                draft = Draft(table, repository.store)
                if move is None:
                    draft.forfeit(seat, END_REASON_RESIGNATION, CAUSE_PLAYER)
                else:
                    await draft.move(seat, move, word, CAUSE_PLAYER)
                for stored in await house.commit_with_bots(repository, draft, sign):
                    tell(response.events, stored.entries, seat)
                    table, now = stored.table, stored.now
            turn = table.turn
            show(response.view, table, turn if turn is not None and turn in driven else seat, now)

        return repository.change(request.game_id, attempt)


def _move_in(request: api.BidRequest | api.PlayRequest, advice: str) -> tuple[Move, str]:
    action = request.WhichOneof("action")
    if action is None:
        raise invalid(advice)
    value = getattr(request, action)
    return _move_and_word(action, value.strip() if action == "card" else value)


@lru_cache(maxsize=512)
def _move_and_word(action: str, value: Any) -> tuple[Move, str]:
    move = Move(**{action: value})
    return move, write_move(move)


def _stale(table: Table) -> Refusal:
    return Refusal(
        "STALE_ETAG",
        f"The game is now at version {table.version}, which has another etag. "
        "Look at it again before you move.",
    )
