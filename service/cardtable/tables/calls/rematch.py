"""Rematch."""

import os

from cardtable.engine.errors import Refusal
from cardtable.engine.shuffle import commitment
from cardtable.storage.v1.table_pb2 import Setup
from cardtable.store.base import Store, shard_of
from cardtable.store.games import IDEMPOTENCY_MS, IdempotencyRecord
from cardtable.tables.calls.admission import Admission
from cardtable.tables.calls.changes import commit_change, show_to_former_player
from cardtable.tables.model import errors, tokens
from cardtable.tables.model.caller import Caller
from cardtable.tables.model.table import Table
from cardtable.tables.model.validation import check_request_id
from cardtable.tables.persistence.repository import Conflict, Repository
from cardtable.tables.persistence.transaction import Transaction
from cardtable.v1 import table_calls_pb2 as api
from cardtable.v1.event_pb2 import CAUSE_PLAYER
from cardtable.v1.view_pb2 import PLAYER_KIND_PLAYER


class RematchCalls:
    """An idempotency record names a game's one successor, and is stored along with that."""

    def __init__(self, repository: Repository, admission: Admission) -> None:
        self._repository = repository
        self._store = repository.store
        self._admission = admission

    async def rematch(
        self, request: api.RematchRequest, caller: Caller, response: api.RematchResponse
    ) -> None:
        check_request_id(request.request_id)
        old = await self._repository.load(request.game_id)
        seat = old.config.mover(caller.token)
        if not old.config.allow_rematch:
            raise Refusal(
                "REMATCH_NOT_ALLOWED", "This game has no rematch. Its host can create a new game."
            )
        if not old.is_over:
            raise Refusal("GAME_NOT_OVER", "Ask for a rematch after the game ends.")
        response.game_id = await rematch_of(old, self._store) or await self._create(old, seat)
        await self._repository.update(response.game_id, self._accept, caller.token or "", response)

    async def _create(self, old: Table, seat: int) -> str:
        now = self._store.now()
        setup = _carried_over(old.config.read(), seat, now)
        game_id = setup.frame.game_id
        # It outlives the old game, so that deleting the rematch does not allow another.
        record = IdempotencyRecord(
            _idempotency_key(old), game_id.encode(), max(old.expire_at - now, 0) + IDEMPOTENCY_MS
        )
        try:
            await self._admission.admit(setup.owner)
            transaction = await Transaction.create(
                setup, self._store, CAUSE_PLAYER, idempotency=record
            )
            transaction.rematch_of = old.config.game_id
            await commit_change(self._repository, transaction)
        except (Conflict, Refusal) as failure:
            # Another seat was first, and no cap refuses a game that exists.
            if rival := await rematch_of(old, self._store):
                return rival
            raise failure if isinstance(failure, Refusal) else errors.not_stored() from None
        return game_id

    async def _accept(self, table: Table, token: str, response: api.RematchResponse) -> None:
        seat, setup = table.config.seat_of(token), table.config.read()
        if seat is not None and setup.frame.players[seat].awaited and not table.is_over:
            setup.frame.players[seat].ClearField("awaited")
            transaction = await self._repository.begin(table)
            event = transaction.new_version(CAUSE_PLAYER).events.add(seat=seat)
            event.rematch_accepted.SetInParent()
            await transaction.seat_players(setup)
            table = (await commit_change(self._repository, transaction))[-1].table
        else:
            table = await self._repository.confirm(table)
        show_to_former_player(response.view, table, token, self._store.now())


async def rematch_of(old: Table, store: Store) -> str | None:
    """The id of a finished game's rematch, if it has one."""
    shard = shard_of(old.config.game_id)
    game_id = await store.games.idempotency_value(shard, _idempotency_key(old))
    return None if game_id is None else game_id.decode(errors="replace")


def _idempotency_key(old: Table) -> str:
    return f"rematch:{old.config.game_id}"


def _carried_over(setup: Setup, first_to_ask: int, now: int) -> Setup:
    frame = setup.frame
    frame.game_id = tokens.new_game_id(bytes([shard_of(frame.game_id)]))
    setup.created_at, setup.started, setup.stacked_decks = now, False, 0
    setup.restarted_move = 0
    setup.first_dealer = (setup.first_dealer + 1) % len(setup.seats)
    setup.seed, setup.salt = tokens.new_seed(), os.urandom(16)
    # Nobody has this invite code. If one is needed, the host asks ReplaceSeat for another.
    setup.invite_hash = os.urandom(16)
    frame.commitment = commitment(setup.salt, setup.seed, [])
    frame.creator_chose_cards = frame.paused = False
    for seat, player in zip(setup.seats, frame.players, strict=True):
        del seat.grants[:]
        seat.timeouts = seat.own_changes = 0
        player.ClearField("away")
        player.ClearField("awaited")
        if player.kind == PLAYER_KIND_PLAYER and player.seat != first_to_ask:
            player.awaited = True
    return setup
