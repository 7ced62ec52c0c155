"""The club's own HTTP API. The backend's key never leaves this server."""

import sqlite3
from functools import partial

from google.protobuf.json_format import ParseDict
from standardwebhooks import Webhook, WebhookVerificationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from cardtable.client import AsyncClient, CardtableError, FailedPrecondition, NotFound
from cardtable.v1.backend_pb2 import Notice
from club import notices, quick_play, ratings

_STATUSES: dict[type, int] = {NotFound: 404, FailedPrecondition: 409}


def create_app(
    database: sqlite3.Connection, client: AsyncClient, webhook_secret: str | None
) -> Starlette:
    async def join_queue(request: Request) -> Response:
        quick_play.join_queue(database, _player_id(request))
        return Response(status_code=202)

    async def my_games(request: Request) -> Response:
        player_id = _player_id(request)
        to_move = "toMove" in request.query_params
        games = [
            {
                "gameId": game.game_id,
                "yourTurn": game.HasField("turn")
                and game.players[game.turn].player_id == player_id,
                "points": list(game.points),
            }
            async for game in client.iter_games(
                player_id=player_id, status="playing", to_move=to_move, newest_first=True
            )
        ]
        return JSONResponse(games)

    async def sit_down(request: Request) -> Response:
        """Makes a token for the player's seat, and leaves those of their other devices."""
        player_id, game_id = _player_id(request), request.path_params["game_id"]
        for player in (await client.get_view(game_id)).players:
            if player.player_id == player_id:
                new_token = partial(client.replace_seat, game_id, "", player.seat, new_token=True)
                try:
                    grant = await new_token(keep_tokens=True)
                except CardtableError as error:
                    if error.reason != "TOO_MANY_TOKENS":
                        raise
                    # Better to sign the other devices out than to lock this one out.
                    grant = await new_token()
                return JSONResponse({"seat": grant.seat, "token": grant.token})
        raise HTTPException(403, "You have no seat in this game.")

    async def leaderboard(request: Request) -> Response:
        return JSONResponse(ratings.leaderboard(database))

    async def take_notice(request: Request) -> Response:
        """cardtable posts a notice again until it gets an answer of success."""
        if not webhook_secret:
            raise HTTPException(404)
        try:
            posted = Webhook(webhook_secret).verify(await request.body(), dict(request.headers))
        except (WebhookVerificationError, ValueError):
            raise HTTPException(401, "The signature is wrong.") from None
        notice = ParseDict(posted, Notice(), ignore_unknown_fields=True)
        await notices.handle(database, client, notice)
        return Response(status_code=204)

    routes = [
        Route("/queue", join_queue, methods=["POST"]),
        Route("/games", my_games),
        Route("/games/{game_id}/seat", sit_down, methods=["POST"]),
        Route("/ratings", leaderboard),
        Route("/notices", take_notice, methods=["POST"]),
    ]
    return Starlette(routes=routes, exception_handlers={CardtableError: _explain})


def _player_id(request: Request) -> str:
    """Your own login goes here. This example believes a header."""
    player_id = request.headers.get("x-player", "")
    if not (player_id.isascii() and player_id.isalnum() and len(player_id) <= 32):
        raise HTTPException(401, "Send x-player, with up to 32 letters and digits.")
    return player_id


def _explain(request: Request, error: Exception) -> Response:
    return Response(str(error), _STATUSES.get(type(error), 503), media_type="text/plain")
