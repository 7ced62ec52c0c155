"""`cardtable games`."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Annotated, Literal

from google.protobuf.timestamp_pb2 import Timestamp
from typer import Argument, Option

from cardtable.cli.terminal.failures import complain, explained
from cardtable.cli.terminal.flags import CaCert, Server, Tls, flag
from cardtable.cli.terminal.text import new_console, safe
from cardtable.client import Client, Unauthenticated
from cardtable.protojson import to_json
from cardtable.server.command_line import new_app
from cardtable.tournament.errors import BadInput
from cardtable.v1.backend_pb2 import GameSummary
from cardtable.v1.view_pb2 import (
    PLAYER_KIND_OPEN,
    EndReason,
    GameStatus,
    Player,
    Result,
    View,
)

_LOCAL = "127.0.0.1:50051"

Address = Annotated[str, flag("--server", "HOST:PORT", f"The gRPC address. Default: {_LOCAL}.")]
GameId = Annotated[str, Argument(metavar="GAME_ID", help="The game's id.")]
Json = Annotated[bool, Option("--json", help="Prints the API's JSON, one game a line.")]

app = new_app(no_args_is_help=True)


@app.callback()
def _group() -> None:
    """Finds, shows and ends a backend's games. CARDTABLE_API_KEY holds the backend's key."""


@app.command("list")
@explained()
def list_games(
    player: Annotated[str | None, flag("--player", "ID", "Only this player's games.")] = None,
    status: Annotated[
        Literal["waiting", "playing", "over"] | None,
        Option(case_sensitive=False, help="Only games with this status."),
    ] = None,
    label: Annotated[
        str | None, flag("--label", "KEY:VALUE", "Only games with this label.")
    ] = None,
    idle_minutes: Annotated[
        int | None,
        Option(min=0, max=10**8, metavar="N", help="Only games that have not changed for so long."),
    ] = None,
    to_move: Annotated[
        bool, Option("--to-move", help="Only games in which it is the turn of --player.")
    ] = False,
    newest_first: Annotated[bool, Option("--newest-first", help="Reverses the order.")] = False,
    limit: Annotated[
        int, Option(min=1, max=10**9, metavar="N", help="The most games to list.")
    ] = 100,
    as_json: Json = False,
    server: Address = _LOCAL,
    tls: Tls = False,
    ca_cert: CaCert = None,
) -> None:
    """Lists games, oldest first."""
    if to_move and not player:
        raise BadInput("--to-move needs --player.")
    before = None if idle_minutes is None else datetime.now(UTC) - timedelta(minutes=idle_minutes)
    with _connect(Server(server, tls, ca_cert)) as client:
        games = client.iter_games(
            player_id=player,
            status=status,
            label=label,
            updated_before=before,
            to_move=to_move,
            newest_first=newest_first,
        )
        listed = 0
        for game in islice(games, limit):
            listed += 1
            if as_json:
                sys.stdout.buffer.write(to_json(game))
            else:
                _print([_row(game)])
        if not listed:
            complain("No game matches.")
        elif next(games, None):
            complain(f"Only the first {limit:,} are listed. Add a filter, or raise --limit.")


@app.command(no_args_is_help=True)
@explained()
def show(
    game_id: GameId,
    as_json: Json = False,
    server: Address = _LOCAL,
    tls: Tls = False,
    ca_cert: CaCert = None,
) -> None:
    """Shows where a game stands, without anyone's cards."""
    with _connect(Server(server, tls, ca_cert)) as client, _as_host():
        _show(client.get_view(game_id.strip()), as_json)


@app.command(no_args_is_help=True)
@explained()
def end(
    game_id: GameId,
    as_json: Json = False,
    server: Address = _LOCAL,
    tls: Tls = False,
    ca_cert: CaCert = None,
) -> None:
    """Ends a game with no winners and no losers. This cannot be undone."""
    with _connect(Server(server, tls, ca_cert)) as client, _as_host():
        _show(client.end_game(game_id.strip()).view, as_json)


@app.command(no_args_is_help=True)
@explained()
def forfeit(
    game_id: GameId,
    seat: Annotated[int, Argument(metavar="SEAT", min=0, max=99, help="The seat that loses.")],
    as_json: Json = False,
    server: Address = _LOCAL,
    tls: Tls = False,
    ca_cert: CaCert = None,
) -> None:
    """Ends a game against one seat. This cannot be undone."""
    with _connect(Server(server, tls, ca_cert)) as client, _as_host():
        _show(client.resign(game_id.strip(), seat=seat).view, as_json)


@contextmanager
def _as_host() -> Iterator[None]:
    try:
        yield
    except Unauthenticated:
        raise BadInput(
            "CARDTABLE_API_KEY is not a key of the backend that this game belongs to."
        ) from None


def _connect(server: Server) -> Client:
    if not os.environ.get("CARDTABLE_API_KEY", "").strip():
        raise BadInput("Set CARDTABLE_API_KEY to the backend's key.")
    return server.connect()


def _print(lines: Iterable[str]) -> None:
    console = new_console()
    for line in lines:
        console.out(safe(line))


def _row(game: GameSummary) -> str:
    players, points = ", ".join(map(_who, game.players)), "/".join(map(str, game.points))
    status, updated = "paused" if game.paused else _status(game), _time(game.update_time)
    return f"{game.game_id}  {game.game:<8} {status:<8} {updated}  {points}  {players}"


def _show(view: View, as_json: bool) -> None:
    if as_json:
        sys.stdout.buffer.write(to_json(view))
        return
    facts = [
        ("Game", f"{view.game_id} ({view.WhichOneof('game')}), version {view.version}"),
        ("Status", _status(view) + (", paused" if view.paused else "")),
        *((f"Seat {player.seat}", _seat(view, player)) for player in view.players),
        *(("Label", f"{key}:{value}") for key, value in sorted(view.labels.items())),
    ]
    if view.HasField("deadline"):
        facts.append(("Deadline", _time(view.deadline)))
    if view.HasField("result"):
        facts.append(("Result", _result(view.result)))
    facts.append(("Expires", _time(view.expire_time)))
    _print(f"{name:<9}{value}" for name, value in facts)


def _seat(view: View, player: Player) -> str:
    notes = {
        "to move": view.HasField("turn") and view.turn == player.seat,
        f"{player.time_left.ToSeconds()} s left": player.HasField("time_left"),
        "away": player.away,
        "awaited": player.awaited,
        "won": player.seat in view.result.winners,
        "lost": player.seat in view.result.losers,
    }
    return ", ".join([_who(player), *(note for note, applies in notes.items() if applies)])


def _who(player: Player) -> str:
    kind = "open" if player.kind == PLAYER_KIND_OPEN else player.bot and "bot"
    details = ", ".join(filter(None, (player.player_id, kind)))
    return f"{player.name} ({details})" if details else player.name


def _result(result: Result) -> str:
    reason = EndReason.Name(result.reason).removeprefix("END_REASON_").lower().replace("_", " ")
    return f"{reason}; points {', '.join(map(str, result.points))}"


def _status(game: GameSummary | View) -> str:
    return GameStatus.Name(game.status).removeprefix("GAME_STATUS_").lower()


def _time(time: Timestamp) -> str:
    return f"{time.ToDatetime():%Y-%m-%d %H:%M:%S}Z"
