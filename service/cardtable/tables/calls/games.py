"""NewGame and DeleteGame."""

from google.protobuf.message import DecodeError

from cardtable.engine.errors import Refusal
from cardtable.runtime.budget import PARSED_RATIO
from cardtable.runtime.workload import SLICE
from cardtable.storage.unknown import has_unknown_field
from cardtable.storage.v1.table_pb2 import Grant
from cardtable.store.base import shard_of
from cardtable.store.games import IdempotencyRecord
from cardtable.tables.calls.admission import Admission
from cardtable.tables.calls.changes import commit_change
from cardtable.tables.calls.limits import Limits
from cardtable.tables.calls.new_game import NewTable, read_request
from cardtable.tables.calls.token_issuer import TokenIssuer
from cardtable.tables.model import errors, players, tokens
from cardtable.tables.model.caller import Caller
from cardtable.tables.model.table import Table
from cardtable.tables.model.validation import check_request_id
from cardtable.tables.model.views import fill_view
from cardtable.tables.persistence import notices
from cardtable.tables.persistence.repository import Conflict, Repository
from cardtable.tables.persistence.transaction import Transaction
from cardtable.v1 import game_service_pb2 as api
from cardtable.v1.event_pb2 import CAUSE_HOST


class GameCalls:
    def __init__(self, repository: Repository, admission: Admission, limits: Limits) -> None:
        self._repository = repository
        self._store = repository.store
        self._admission = admission
        self._max_ttl_ms = limits.game_ttl_seconds * 1000

    async def new_game(
        self, request: api.NewGameRequest, caller: Caller, response: api.NewGameResponse
    ) -> None:
        if not (_has_only_bots(request) or len(request.decks) > SLICE):
            return await self._new_game(request, caller, response)
        # It waits before anything is stored, so that it is either played or shed.
        async with self._repository.workload.bulk(request.ByteSize() * PARSED_RATIO):
            return await self._new_game(request, caller, response)

    async def _new_game(
        self, request: api.NewGameRequest, caller: Caller, response: api.NewGameResponse
    ) -> None:
        new_table = read_request(request, self._max_ttl_ms, caller.backend)
        api_key = self._admission.checked_key(caller)
        issuer = TokenIssuer(api_key, request, self._store.now(), caller.backend)
        grant = issuer.grant
        # The shard follows from the request id, so that a game and its record share a slot.
        grant.game_id = tokens.new_game_id(grant.key)
        try:
            self._check_bot_moves(request)
            await self._admission.admit(caller.backend)
            _give_tokens(response, issuer, grant, new_table)
            table = await self._create(new_table, issuer, response)
        except (Conflict, Refusal) as failure:
            # A repeat is no new game, so no cap refuses it.
            earlier = await self._earlier_grant(issuer)
            if earlier is None:
                if isinstance(failure, Refusal):
                    raise
                raise errors.not_stored() from None
            _give_tokens(response, issuer, earlier, new_table)
            await self._store.games.confirm(earlier.game_id)
            table = await self._repository.load(earlier.game_id)
        response.request_understood = not has_unknown_field(request)
        fill_view(response.view, table, None, self._store.now())

    async def delete_game(
        self, request: api.DeleteGameRequest, caller: Caller, response: api.DeleteGameResponse
    ) -> None:
        check_request_id(request.request_id)
        game_id = request.game_id
        idempotency_key = f"deleted:{game_id}"
        try:
            table = await self._repository.load(game_id)
        except Refusal as refusal:
            if refusal.reason == "GAME_NOT_FOUND" and tokens.is_game_id(game_id):
                record = await self._store.games.idempotency_value(
                    shard_of(game_id), idempotency_key
                )
                if record and _was_host(caller, record):
                    return await self._store.games.confirm(game_id)
            raise
        config = table.config
        config.check_host(caller, "delete the game")
        hosts = IdempotencyRecord(idempotency_key, config.read().host_hash + config.owner.encode())
        removal = notices.deletion(config.owner, self._store.now()) if config.owner else None
        return await self._store.games.delete(game_id, hosts, removal)

    def _check_bot_moves(self, request: api.NewGameRequest) -> None:
        allowance = self._repository.workload.bot_moves
        if _has_only_bots(request) and allowance.is_empty:
            raise Refusal(
                "RATE_LIMITED",
                f"Tables of house bots alone have used their {allowance.burst:,} moves per hour. "
                "Wait, and try again.",
                max=allowance.burst,
            )

    async def _create(
        self, new_table: NewTable, issuer: TokenIssuer, issued: api.NewGameResponse
    ) -> Table:
        setup, grant = new_table.setup, issuer.grant
        setup.frame.game_id = grant.game_id
        setup.created_at = grant.made_at
        setup.host_hash = tokens.digest(issued.host_token)
        setup.invite_hash = tokens.digest(issued.invite_code)
        if setup.frame.private:
            setup.watch_hash = tokens.digest(issued.watch_token)
        for seat, asked in new_table.own_seats.items():
            players.seat_player(setup, seat, asked.name, asked.player_id)
            players.give_token(setup, seat, issued.seats[seat].token, by_creator=True)

        record = (
            IdempotencyRecord(_idempotency_key(grant), grant.SerializeToString())
            if issuer.is_repeatable
            else None
        )
        transaction = await Transaction.create(
            setup, self._store, CAUSE_HOST, new_table.decks, record
        )
        return (await commit_change(self._repository, transaction))[-1].table

    async def _earlier_grant(self, issuer: TokenIssuer) -> Grant | None:
        grant = issuer.grant
        if not issuer.is_repeatable:
            return None
        record = await self._store.games.idempotency_value(
            shard_of(grant.game_id), _idempotency_key(grant)
        )
        if record is None:
            return None
        try:
            earlier = Grant.FromString(record)
        except DecodeError:
            raise errors.game_unreadable() from None
        issuer.check_repeats(earlier)
        return earlier


def _has_only_bots(request: api.NewGameRequest) -> bool:
    return bool(request.seats) and all(seat.bot for seat in request.seats)


def _was_host(caller: Caller, record: bytes) -> bool:
    """`record` is the hash of the deleted game's host token, then its owner's name, if any."""
    host_hash, owner = record[: tokens.DIGEST_BYTES], record[tokens.DIGEST_BYTES :]
    if caller.token is None:
        return bool(owner) and owner == caller.backend.encode()
    return tokens.matches(caller.token, host_hash)


def _idempotency_key(grant: Grant) -> str:
    return f"created:{grant.key.hex()}"


def _give_tokens(
    response: api.NewGameResponse, issuer: TokenIssuer, grant: Grant, new_table: NewTable
) -> None:
    response.game_id = grant.game_id
    response.host_token = issuer.token(grant, "host")
    response.invite_code = issuer.token(grant, "inv")
    if new_table.setup.frame.private:
        response.watch_token = issuer.token(grant, "watch")
    del response.seats[:]
    for seat in range(len(new_table.setup.seats)):
        token = issuer.token(grant, "seat", seat) if seat in new_table.own_seats else ""
        response.seats.add(seat=seat, token=token)
