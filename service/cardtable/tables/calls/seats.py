"""JoinGame and ReplaceSeat."""

from cardtable.engine.errors import Refusal
from cardtable.engine.moves import game_over
from cardtable.engine.seats import check_seat
from cardtable.engine.wording import listed
from cardtable.storage.unknown import has_unknown_field
from cardtable.storage.v1.table_pb2 import Setup
from cardtable.tables.calls.changes import (
    commit_change,
    count_own_change,
    is_restless,
    pace_host,
    show_to_former_player,
)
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
from cardtable.v1.view_pb2 import PLAYER_KIND_OPEN, PLAYER_KIND_PLAYER, View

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
        issuer = TokenIssuer.for_holder(caller, request, self._store.now())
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
            players.seat_player(setup, seat, request.name, request.player_id)
            players.give_token(setup, seat, token, by_creator=by_host)
            issuer.remember_in(setup, seat)
            transaction = await self._repository.begin(table)
            transaction.new_version(CAUSE_PLAYER)
            _hand_over(transaction, setup, seat, by_host)
            _announce_seat(transaction, setup, seat)
            table = await self._commit(transaction, setup)
        response.seat, response.token = seat, token
        show_to_former_player(response.view, table, token, self._store.now())

    async def _replace(
        self,
        table: Table,
        request: api.ReplaceSeatRequest,
        caller: Caller,
        issuer: TokenIssuer,
        response: api.ReplaceSeatResponse,
    ) -> None:
        # Before the token is checked, since a seat that replaced itself no longer has one.
        earlier = issuer.find_in(table.config.read())
        if earlier:
            table = await self._repository.confirm(table)
        else:
            table = await self._make_replacement(table, request, caller, issuer)
        grant, config = earlier[1] if earlier else issuer.grant, table.config
        if request.new_token:
            response.token = issuer.token(grant, "seat", request.seat)
        if request.new_invite:
            response.invite_code = issuer.token(grant, "inv")
        # A repeat must not let someone who has left a private game go on watching it.
        has_left = earlier and not config.is_host(caller) and config.seat_of(response.token) is None
        if not (has_left and config.is_private):
            fill_view(response.view, table, None, self._store.now())

    async def _make_replacement(
        self, table: Table, request: api.ReplaceSeatRequest, caller: Caller, issuer: TokenIssuer
    ) -> Table:
        setup, seat = table.config.read(), request.seat
        by_host = _may_replace(table, setup, request, caller)
        transaction = await self._repository.begin(table)
        entry = transaction.new_version(CAUSE_HOST if by_host else CAUSE_PLAYER)
        if by_host:
            pace_host(transaction, setup, self._max_seat_changes)
        if _replaces_seat(request):
            if not by_host:
                count_own_change(setup.seats[seat], self._max_seat_changes)
            elif not is_restless(table, self._max_seat_changes):
                setup.seats[seat].own_changes = 0
            _reseat(transaction, setup, request, issuer.token(issuer.grant, "seat", seat), by_host)
        if request.new_invite:
            setup.invite_hash = tokens.digest(issuer.token(issuer.grant, "inv"))
            entry.events.add().invite_changed.SetInParent()
        issuer.remember_in(setup, seat)
        return await self._commit(transaction, setup)

    async def _commit(self, transaction: Transaction, setup: Setup) -> Table:
        await transaction.seat_players(setup)
        return (await commit_change(self._repository, transaction))[-1].table


def _reseat(
    transaction: Transaction,
    setup: Setup,
    request: api.ReplaceSeatRequest,
    token: str,
    by_host: bool,
) -> None:
    seat, name, player_id = request.seat, request.name, request.player_id
    held = setup.frame.players[seat]
    is_same_person = request.new_token and players.is_same_person(held, name, player_id)
    if is_same_person:
        held.name = name or held.name
        if not request.keep_tokens:
            setup.seats[seat].token_hashes = b""
            held.ClearField("awaited")
    elif request.bot:
        players.seat_bot(setup, seat, name, player_id, request.bot)
    elif request.reopen:
        players.open_seat(setup, seat, name, player_id)
    elif request.keep_tokens and held.kind == PLAYER_KIND_PLAYER:
        raise errors.invalid(
            "keepTokens is for the same player, but this playerId or name is someone else's. "
            "Leave out one of them.",
            field="keepTokens",
        )
    else:
        players.seat_player(setup, seat, name, player_id)
    if request.new_token:
        players.give_token(setup, seat, token, by_creator=by_host)
    if not is_same_person:
        _hand_over(transaction, setup, seat, by_host)
    _announce_seat(transaction, setup, seat, is_same_person and request.keep_tokens)


def _hand_over(transaction: Transaction, setup: Setup, seat: int, by_host: bool) -> None:
    """Gives whoever has just taken a seat their own request ids, and a whole turn."""
    transaction.set_receipts(seat, b"")
    table, player = transaction.table, setup.frame.players[seat]
    if seat != table.turn:
        return
    move_number, clock = table.move_count + 1, table.clock
    if player.bot or not table.config.timed[seat]:
        table.clock = clock.next_turn(transaction.now)
    # Only once a turn without the host, or a player could win time by posing as a newcomer.
    elif player.kind == PLAYER_KIND_PLAYER and (by_host or setup.restarted_move != move_number):
        table.clock = clock.next_turn(transaction.now, seat, clock.turn_used)
        if not by_host:
            setup.restarted_move = move_number


def _announce_seat(
    transaction: Transaction, setup: Setup, seat: int, kept_tokens: bool = False
) -> None:
    public = View()
    fill_view(public, transaction.base, None, transaction.now)
    change = transaction.entries[-1].events.add(seat=seat).seat_changed
    change.player.CopyFrom(setup.frame.players[seat])
    change.player.card_count = public.players[seat].card_count
    if kept_tokens:
        change.kept_tokens = True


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
            advice = "You can still watch the game"
            if setup.frame.private:
                advice = "To watch, ask the host for the watch token"
            raise Refusal("TABLE_FULL", f"Every seat is {state}. {advice}.")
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
    if request.keep_tokens and not request.new_token:
        raise errors.invalid("keepTokens goes with newToken: true.", field="keepTokens")
    validation.check_player(request.name, request.player_id)
    validation.check_secret_request_id(request.request_id)


def _may_replace(
    table: Table, setup: Setup, request: api.ReplaceSeatRequest, caller: Caller
) -> bool:
    """Refuses, or says whether the caller is the host."""
    holder = table.config.holder(caller, "the host's or that seat's")
    check_seat(request.seat, table.config.seats, "seat")
    if holder is not None:
        if request.new_invite:
            raise errors.host_only("replace the invite code")
        if holder != request.seat:
            raise errors.host_only("replace another player's seat")
        if table.config.lock_seats:
            raise errors.host_only("replace a seat at this table")
    idempotency.check_unused(table.receipts_of(holder), request.request_id)
    if request.etag and request.etag != table.etag:
        raise errors.stale_etag(table.version)
    if table.is_over and not _changes_only_a_token(setup, request):
        raise game_over()
    return holder is None


def _changes_only_a_token(setup: Setup, request: api.ReplaceSeatRequest) -> bool:
    """That is all that may change after the end, since the record names the players."""
    held = setup.frame.players[request.seat]
    is_same_person = players.is_same_person(held, request.name, request.player_id)
    keeps_name = request.name in ("", held.name)
    return request.new_token and is_same_person and keeps_name and not request.new_invite
