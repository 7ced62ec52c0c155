"""JoinGame and ReplaceSeat."""

from cardtable.engine.errors import Refusal
from cardtable.engine.moves import game_over
from cardtable.engine.seats import check_seat
from cardtable.engine.wording import listed
from cardtable.storage.unknown import has_unknown_field
from cardtable.storage.v1.table_pb2 import Setup
from cardtable.tables.calls.changes import commit_change, count_own_change, is_restless, pace_host
from cardtable.tables.calls.limits import Limits
from cardtable.tables.calls.token_issuer import TokenIssuer
from cardtable.tables.model import errors, idempotency, players, tokens, validation
from cardtable.tables.model.caller import Caller
from cardtable.tables.model.table import Table
from cardtable.tables.model.views import fill_view
from cardtable.tables.persistence.repository import Repository
from cardtable.tables.persistence.transaction import Transaction
from cardtable.v1 import game_service_pb2 as api
from cardtable.v1.event_pb2 import CAUSE_HOST, CAUSE_PLAYER
from cardtable.v1.view_pb2 import PLAYER_KIND_BOT, PLAYER_KIND_OPEN, View

_KEPT = "kept for a player, who gets its token from the host"


class SeatCalls:
    def __init__(self, repository: Repository, limits: Limits) -> None:
        self._repository = repository
        self._store = repository.store
        self._max_seat_changes = limits.max_seat_changes

    async def join_game(
        self, request: api.JoinGameRequest, caller: Caller, response: api.JoinGameResponse
    ) -> None:
        validation.check_player(request.name, request.player_id)
        validation.check_secret_request_id(request.request_id)
        issuer = TokenIssuer(request.invite_code.strip(), request, self._store.now())
        await self._repository.update(
            request.game_id, self._join, request, caller, issuer, response
        )

    async def replace_seat(
        self, request: api.ReplaceSeatRequest, caller: Caller, response: api.ReplaceSeatResponse
    ) -> None:
        _check_replacement(request)
        backend = caller.backend if caller.token is None else ""
        issuer = TokenIssuer(caller.token or "", request, self._store.now(), backend)
        await self._repository.update(
            request.game_id, self._replace, request, caller, issuer, response
        )
        response.request_understood = not has_unknown_field(request)

    async def _join(
        self,
        table: Table,
        request: api.JoinGameRequest,
        caller: Caller,
        issuer: TokenIssuer,
        response: api.JoinGameResponse,
    ) -> None:
        setup, by_host = table.config.read(), table.config.is_host(caller)
        # Before the invite code is checked, since the host may have replaced it.
        if earlier := issuer.find_in(setup):
            _check_may_name_player(table, request, by_host)
            table = await self._repository.confirm(table)
            seat, grant = earlier
            token = issuer.token(grant, "seat", seat)
        else:
            _check_may_join(table, setup, request, by_host)
            seat = _free_seat(setup, request.seat if request.HasField("seat") else None)
            token = issuer.token(issuer.grant, "seat", seat)
            held = setup.frame.players[seat]
            name, player_id = request.name or held.name, request.player_id or held.player_id
            players.seat_player(setup, seat, name, player_id, token, by_creator=by_host)
            issuer.remember_in(setup, seat)
            transaction = Transaction(table, self._store)
            transaction.new_version(CAUSE_PLAYER)
            _announce_seat(transaction, setup, seat)
            table = await self._commit(transaction, setup)
        response.seat, response.token = seat, token
        # A repeat by someone who has since been replaced gets the public view.
        fill_view(response.view, table, table.config.seat_of(token), self._store.now())

    async def _replace(
        self,
        table: Table,
        request: api.ReplaceSeatRequest,
        caller: Caller,
        issuer: TokenIssuer,
        response: api.ReplaceSeatResponse,
    ) -> None:
        setup, seat = table.config.read(), request.seat
        # Before the token is checked, since a seat that replaced itself no longer has one.
        if earlier := issuer.find_in(setup):
            table = await self._repository.confirm(table)
            grant = earlier[1]
        else:
            by_host = _may_replace(table, request, caller)
            grant, transaction = issuer.grant, Transaction(table, self._store)
            entry = transaction.new_version(CAUSE_HOST if by_host else CAUSE_PLAYER)
            if by_host:
                pace_host(transaction, setup, self._max_seat_changes)
            if _replaces_seat(request):
                if not by_host:
                    count_own_change(setup.seats[seat], self._max_seat_changes)
                elif not is_restless(table, self._max_seat_changes):
                    setup.seats[seat].own_changes = 0
                _reseat(setup, request, issuer.token(grant, "seat", seat), by_host)
                if not request.new_token:
                    transaction.set_receipts(seat, b"")
                _announce_seat(transaction, setup, seat)
            if request.new_invite:
                setup.invite_hash = tokens.digest(issuer.token(grant, "inv"))
                entry.events.add().invite_changed.SetInParent()
            issuer.remember_in(setup, seat)
            table = await self._commit(transaction, setup)
        if request.new_token:
            response.token = issuer.token(grant, "seat", seat)
        if request.new_invite:
            response.invite_code = issuer.token(grant, "inv")
        fill_view(response.view, table, None, self._store.now())

    async def _commit(self, transaction: Transaction, setup: Setup) -> Table:
        await transaction.seat_players(setup)
        return (await commit_change(self._repository, transaction))[-1].table


def _announce_seat(transaction: Transaction, setup: Setup, seat: int) -> None:
    base, player, public = transaction.base, setup.frame.players[seat], View()
    fill_view(public, base, None, transaction.now)
    announced = transaction.entries[-1].events.add(seat=seat).seat_changed.player
    announced.CopyFrom(player)
    announced.card_count = public.players[seat].card_count
    # A running clock goes on, or a seat could win time by renewing its token.
    if seat == base.turn and not player.away and (player.bot or base.config.bots[seat]):
        transaction.table.turn_started_at = transaction.now


def _check_may_join(
    table: Table, setup: Setup, request: api.JoinGameRequest, by_host: bool
) -> None:
    if not tokens.matches(request.invite_code.strip(), setup.invite_hash):
        raise Refusal("INVALID_INVITE", "The inviteCode is not this game's. Ask its host for it.")
    _check_may_name_player(table, request, by_host)
    if table.is_over:
        raise game_over()


def _check_may_name_player(table: Table, request: api.JoinGameRequest, by_host: bool) -> None:
    if request.player_id and table.config.lock_seats and not by_host:
        raise errors.host_only("set a playerId at this table")


def _free_seat(setup: Setup, wanted: int | None) -> int:
    vacant = [player for player in setup.frame.players if player.kind == PLAYER_KIND_OPEN]
    kept = [player.seat for player in vacant if setup.frame.lock_seats and player.player_id]
    free = [player.seat for player in vacant if player.seat not in kept]
    if wanted is None:
        if not free:
            state = f"taken or {_KEPT}" if kept else "taken"
            raise Refusal("TABLE_FULL", f"Every seat is {state}. You can still watch the game.")
        return free[0]
    check_seat(wanted, len(setup.seats), "seat")
    if wanted not in free:
        advice = f"Choose seat {listed(free)}" if free else "No other is free"
        message = f"Seat {wanted} is {_KEPT if wanted in kept else 'taken'}. {advice}."
        raise Refusal("SEAT_TAKEN", message, seat=wanted, choices=free)
    return wanted


def _replaces_seat(request: api.ReplaceSeatRequest) -> bool:
    return bool(request.bot or request.reopen or request.new_token)


def _check_replacement(request: api.ReplaceSeatRequest) -> None:
    only_invite = request.new_invite and not (request.name or request.player_id)
    if _replaces_seat(request) or not only_invite:
        if not request.HasField("seat"):
            raise errors.invalid("Give the seat to replace, as a number from 0.", field="seat")
        if not _replaces_seat(request):
            raise errors.invalid("Give one of bot (a name), reopen: true and newToken: true.")
    validation.check_player(request.name, request.player_id)
    validation.check_secret_request_id(request.request_id)


def _may_replace(table: Table, request: api.ReplaceSeatRequest, caller: Caller) -> bool:
    """Refuses, or says whether the caller is the host."""
    check_seat(request.seat, table.config.seats, "seat")
    holder = table.config.holder(caller, "the host's or that seat's")
    if holder is not None:
        if request.new_invite:
            raise errors.host_only("replace the invite code")
        if holder != request.seat:
            raise errors.host_only("replace another player's seat")
        if table.config.lock_seats:
            raise errors.host_only("replace a seat at this table")
    # No other call has this word, so an id that one of them used is refused.
    idempotency.find(table.receipts_of(holder), idempotency.key_of(request.request_id), "replace")
    table.check_etag(request.etag)
    if table.is_over:
        raise game_over()
    return holder is None


def _reseat(setup: Setup, request: api.ReplaceSeatRequest, token: str, by_host: bool) -> None:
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
