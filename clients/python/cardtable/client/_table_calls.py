"""The calls that run a table. With the owning backend's key, a host's token may be left out."""

from operator import attrgetter

from cardtable.client._calls import Call, or_random
from cardtable.v1 import table_calls_pb2 as api
from cardtable.v1.game_service_pb2 import GetRecordRequest, ReplaceSeatRequest
from cardtable.v1.record_pb2 import Record, Tenure
from cardtable.v1.record_steps_pb2 import ExpandRecordRequest, ExpandRecordResponse
from cardtable.v1.view_pb2 import Move


def end_game(
    game_id: str, host_token: str = "", *, request_id: str = ""
) -> Call[api.EndGameResponse]:
    """Ends a game with no winners and no losers. Its record stays."""
    request = api.EndGameRequest(game_id=game_id, request_id=or_random(request_id))
    return Call("end_game", request, host_token)


def pause_game(
    game_id: str, host_token: str = "", *, paused: bool = True, request_id: str = ""
) -> Call[api.PauseGameResponse]:
    """Stops all moves and clocks, or with `paused=False` lets them go on."""
    request = api.PauseGameRequest(game_id=game_id, paused=paused, request_id=or_random(request_id))
    return Call("pause_game", request, host_token)


def set_away(
    game_id: str,
    token: str = "",
    *,
    away: bool = True,
    seat: int | None = None,
    request_id: str = "",
) -> Call[api.SetAwayResponse]:
    """Has a bot move for the token's seat, or with `away=False` stop. The host names the seat."""
    request = api.SetAwayRequest(
        game_id=game_id, away=away, seat=seat, request_id=or_random(request_id)
    )
    return Call("set_away", request, token)


def renew_invite(game_id: str, host_token: str = "", *, request_id: str = "") -> Call[str]:
    """Returns a new invite code, and ends the old one."""
    request = ReplaceSeatRequest(game_id=game_id, new_invite=True, request_id=or_random(request_id))
    return Call("replace_seat", request, host_token, attrgetter("invite_code"))


def renew_watch_token(game_id: str, host_token: str = "", *, request_id: str = "") -> Call[str]:
    """Returns a private game's new watch token, and ends the old one."""
    request = api.RenewWatchTokenRequest(game_id=game_id, request_id=or_random(request_id))
    return Call("renew_watch_token", request, host_token, attrgetter("watch_token"))


def rematch(game_id: str, token: str, *, request_id: str = "") -> Call[api.RematchResponse]:
    """Asks for the one new game at a finished game's table, in which the same tokens work."""
    request = api.RematchRequest(game_id=game_id, request_id=or_random(request_id))
    return Call("rematch", request, token)


def get_hint(game_id: str, token: str) -> Call[Move]:
    """What the `heuristic` bot would do in the place of the seat to move."""
    return Call("get_hint", api.GetHintRequest(game_id=game_id), token, attrgetter("move"))


def expand_record(source: str | Record, token: str = "") -> Call[ExpandRecordResponse]:
    """Each step of a finished game, with every hand. Give its id and a token, or its record."""
    if isinstance(source, Record):
        return Call("expand_record", ExpandRecordRequest(record=source), token)
    return Call("expand_record", ExpandRecordRequest(game_id=source), token)


def get_seating(game_id: str, token: str = "") -> Call[list[Tenure]]:
    """Who had each seat of a finished game from which move, and what was played for them."""
    request = GetRecordRequest(game_id=game_id, seating=True)
    return Call("get_record", request, token, lambda got: list(got.seating))
