"""NewGame and DeleteGame."""

from google.protobuf.message import DecodeError

from cardtable.engine.errors import Refusal
from cardtable.storage.v1.table_pb2 import Grant
from cardtable.store.base import Memo, shard_of
from cardtable.tables import house, parts, players, refusals, tokens
from cardtable.tables.admission import Admission
from cardtable.tables.blueprint import Blueprint, plan
from cardtable.tables.caller import Caller
from cardtable.tables.checks import check_request_id
from cardtable.tables.draft import Draft
from cardtable.tables.grants import Application
from cardtable.tables.limits import Limits
from cardtable.tables.repository import Outdated, Repository
from cardtable.tables.setup import Setup
from cardtable.tables.table import Table
from cardtable.tables.views import show
from cardtable.v1 import game_service_pb2 as api
from cardtable.v1.event_pb2 import CAUSE_HOST


class Hosting:
    def __init__(self, repository: Repository, limits: Limits) -> None:
        self._repository = repository
        self._store = repository.store
        self._admission = Admission(self._store, limits)
        self._longest_ttl_ms = limits.game_ttl_seconds * 1000

    async def new_game(
        self, request: api.NewGameRequest, caller: Caller, response: api.NewGameResponse
    ) -> None:
        blueprint = plan(request, self._longest_ttl_ms)
        api_key = self._admission.checked_key(caller.api_key)
        application = Application(api_key, request, self._store.now())
        grant = application.grant
        # The shard follows from the request id, so that a game and its memo share a slot.
        grant.game_id = tokens.new_game_id(grant.key)
        try:
            await self._admission.admit()
            _give_tokens(response, application, grant, blueprint)
            table = await self._create(blueprint, application, response)
        except (Outdated, Refusal) as failure:
            # A repeat is no new game, so no cap refuses it.
            earlier = await self._recall(application)
            if earlier is None:
                if isinstance(failure, Refusal):
                    raise
                raise Refusal("STORE_UNAVAILABLE", "The game was not stored. Try again.") from None
            _give_tokens(response, application, earlier, blueprint)
            await self._store.confirm(earlier.game_id)
            table = await self._repository.load(earlier.game_id)
        show(response.view, table, None, self._store.now())

    async def delete_game(
        self, request: api.DeleteGameRequest, caller: Caller, response: api.DeleteGameResponse
    ) -> None:
        check_request_id(request.request_id)
        game_id, token = request.game_id, caller.token
        memo_name = f"deleted:{game_id}"
        try:
            table = await self._repository.load(game_id)
        except Refusal as refusal:
            if refusal.reason == "GAME_NOT_FOUND" and token and tokens.is_game_id(game_id):
                host_hash = await self._store.recall(shard_of(game_id), memo_name)
                if host_hash and tokens.matches(token, host_hash):
                    return await self._store.confirm(game_id)
            raise
        if token is None:
            raise refusals.token_needed("the host's")
        if table.setup.holder(token) is not None:
            raise refusals.host_only("delete the game")
        return await self._store.delete(game_id, Memo(memo_name, tokens.digest(token)))

    async def _create(
        self, blueprint: Blueprint, application: Application, issued: api.NewGameResponse
    ) -> Table:
        setup, grant = blueprint.setup, application.grant
        setup.frame.game_id = grant.game_id
        setup.created_at = grant.made_at
        setup.host_hash = tokens.digest(issued.host_token)
        setup.invite_hash = tokens.digest(issued.invite_code)
        for seat, asked in blueprint.own_seats.items():
            token = issued.seats[seat].token
            players.seat_player(setup, seat, asked.name, asked.player_id, token, by_creator=True)

        blank = Table(Setup(setup.SerializeToString()), blueprint.state, (b"",) * len(setup.seats))
        draft = Draft(blank, self._store)
        if application.is_repeatable:
            draft.memo = Memo(_memo_name(grant), grant.SerializeToString())
        for number, deck in enumerate(blueprint.decks, 1):
            draft.parts[parts.deck_name(number)] = bytes(deck)
        draft.new_version(CAUSE_HOST).events.add().game_created.players.extend(setup.frame.players)
        await draft.seat_players(setup)
        return (await house.commit_with_bots(self._repository, draft))[-1].table

    async def _recall(self, application: Application) -> Grant | None:
        grant = application.grant
        if not application.is_repeatable:
            return None
        memo = await self._store.recall(shard_of(grant.game_id), _memo_name(grant))
        if memo is None:
            return None
        try:
            earlier = Grant.FromString(memo)
        except DecodeError:
            raise refusals.game_unreadable() from None
        application.check_repeats(earlier)
        return earlier


def _memo_name(grant: Grant) -> str:
    return f"created:{grant.key.hex()}"


def _give_tokens(
    response: api.NewGameResponse, application: Application, grant: Grant, blueprint: Blueprint
) -> None:
    response.game_id = grant.game_id
    response.host_token = application.token(grant, "host")
    response.invite_code = application.token(grant, "inv")
    del response.seats[:]
    for seat in range(len(blueprint.setup.seats)):
        token = application.token(grant, "seat", seat) if seat in blueprint.own_seats else ""
        response.seats.add(seat=seat, token=token)
