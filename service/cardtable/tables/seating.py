"""JoinGame and ReplaceSeat."""

from cardtable.engine.errors import Refusal
from cardtable.engine.moves import game_over
from cardtable.engine.seats import check_seat
from cardtable.engine.wording import listed
from cardtable.storage.v1.table_pb2 import Setup
from cardtable.tables import checks, house, players, receipts, refusals, tokens
from cardtable.tables.caller import Caller
from cardtable.tables.draft import Draft
from cardtable.tables.grants import Application
from cardtable.tables.repository import Outdated, Repository
from cardtable.tables.table import Table
from cardtable.tables.views import show
from cardtable.v1 import game_service_pb2 as api
from cardtable.v1.event_pb2 import CAUSE_HOST, CAUSE_PLAYER, Cause
from cardtable.v1.view_pb2 import PLAYER_KIND_BOT, PLAYER_KIND_OPEN


class Seating:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._store = repository.store

    async def join_game(
        self, request: api.JoinGameRequest, caller: Caller, response: api.JoinGameResponse
    ) -> None:
        checks.check_player(request.name, request.player_id)
        checks.check_secret_request_id(request.request_id)
        invite_code = request.invite_code.strip()
        application = Application(invite_code, request, self._store.now())

        async def attempt(table: Table, is_guess: bool) -> None:
            setup = table.setup.read()
            if not tokens.matches(invite_code, setup.invite_hash):
                raise Refusal(
                    "INVALID_INVITE", "The inviteCode is not this game's. Ask its host for it."
                )
            if earlier := application.find_in(setup):
                await self._confirm(table, is_guess)
                seat, grant = earlier
                token = application.token(grant, "seat", seat)
            else:
                if table.is_over:
                    raise game_over()
                seat = _free_seat(setup, request.seat if request.HasField("seat") else None)
                token = application.token(application.grant, "seat", seat)
                held = setup.frame.players[seat]
                name, player_id = request.name or held.name, request.player_id or held.player_id
                players.seat_player(setup, seat, name, player_id, token, by_creator=False)
                application.remember_in(setup, seat)
                table = await self._commit(Draft(table, self._store), setup, seat, CAUSE_PLAYER)
            response.seat, response.token = seat, token
            # A repeat by someone who has since been replaced must not show the seat's cards.
            still_seated = tokens.matches(token, setup.seats[seat].token_hash)
            show(response.view, table, seat if still_seated else None, self._store.now())

        await self._repository.change(request.game_id, attempt)

    async def replace_seat(
        self, request: api.ReplaceSeatRequest, caller: Caller, response: api.ReplaceSeatResponse
    ) -> None:
        _check_replacement(request)
        seat = request.seat
        application = Application(caller.token or "", request, self._store.now())

        async def attempt(table: Table, is_guess: bool) -> None:
            setup = table.setup.read()
            # Before the token is checked, since a seat that replaced itself no longer has one.
            if earlier := application.find_in(setup):
                await self._confirm(table, is_guess)
                grant = earlier[1]
            else:
                by_host = _may_replace(table, request, caller)
                grant = application.grant
                _replace(setup, request, application.token(grant, "seat", seat), by_host)
                application.remember_in(setup, seat)
                draft = Draft(table, self._store)
                if not request.new_token:
                    draft.set_receipts(seat, b"")
                cause = CAUSE_HOST if by_host else CAUSE_PLAYER
                table = await self._commit(draft, setup, seat, cause)
            if request.new_token:
                response.token = application.token(grant, "seat", seat)
            show(response.view, table, None, self._store.now())

        await self._repository.change(request.game_id, attempt)

    async def _confirm(self, table: Table, is_guess: bool) -> None:
        if is_guess:
            raise Outdated
        await self._store.confirm(table.setup.game_id)

    async def _commit(self, draft: Draft, setup: Setup, seat: int, cause: Cause.ValueType) -> Table:
        base, player = draft.base, setup.frame.players[seat]
        draft.new_version(cause).events.add(seat=seat).seat_changed.player.CopyFrom(player)
        # A running clock goes on, or a seat could win time by renewing its token.
        if seat == base.turn and (player.bot or base.setup.bots[seat]):
            draft.table.turn_started_at = draft.now
        await draft.seat_players(setup)
        return (await house.commit_with_bots(self._repository, draft))[-1].table


def _free_seat(setup: Setup, wanted: int | None) -> int:
    free = [player.seat for player in setup.frame.players if player.kind == PLAYER_KIND_OPEN]
    if wanted is None:
        if not free:
            raise Refusal("TABLE_FULL", "Every seat is taken. You can still watch the game.")
        return free[0]
    check_seat(wanted, len(setup.seats), "seat")
    if wanted not in free:
        advice = f"Choose seat {listed(map(str, free))}" if free else "So is every other"
        raise Refusal("SEAT_TAKEN", f"Seat {wanted} is taken. {advice}.")
    return wanted


def _check_replacement(request: api.ReplaceSeatRequest) -> None:
    if not request.HasField("seat"):
        raise refusals.invalid("Give the seat to replace, as a number from 0.")
    if not (request.bot or request.reopen or request.new_token):
        raise refusals.invalid("Give one of bot (a name), reopen: true and newToken: true.")
    checks.check_player(request.name, request.player_id)
    checks.check_secret_request_id(request.request_id)


def _may_replace(table: Table, request: api.ReplaceSeatRequest, caller: Caller) -> bool:
    """Refuses, or says whether the caller is the host."""
    check_seat(request.seat, len(table.receipts), "seat")
    if caller.token is None:
        raise refusals.token_needed("the host's or that seat's")
    holder = table.setup.holder(caller.token)
    if holder is not None:
        if holder != request.seat:
            raise refusals.host_only("replace another player's seat")
        # No move has this word, so an id that a move used is refused.
        receipts.find(table.receipts[holder], receipts.key_of(request.request_id), "leave")
    if table.is_over:
        raise game_over()
    return holder is None


def _replace(setup: Setup, request: api.ReplaceSeatRequest, token: str, by_host: bool) -> None:
    seat, name, player_id = request.seat, request.name, request.player_id
    if request.bot:
        players.seat_bot(setup, seat, name, player_id, request.bot)
    elif request.reopen:
        players.open_seat(setup, seat, name, player_id)
    else:
        held = setup.frame.players[seat]
        if held.kind != PLAYER_KIND_BOT:
            name, player_id = name or held.name, player_id or held.player_id
        players.seat_player(setup, seat, name, player_id, token, by_creator=by_host)
