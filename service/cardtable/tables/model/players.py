"""Putting a player, a house bot or nobody in a seat of a setup."""

from cardtable.bots.registry import house_bot
from cardtable.engine.errors import Refusal
from cardtable.storage.v1.table_pb2 import Setup
from cardtable.tables.model.tokens import digest, split_digests
from cardtable.v1 import view_pb2
from cardtable.v1.view_pb2 import Player, PlayerKind

_MAX_TOKENS = 8


def is_same_person(held: Player, name: str, player_id: str) -> bool:
    """Whether a request for a seat means its present player. An id decides, or else a name."""
    if held.kind != view_pb2.PLAYER_KIND_PLAYER:
        return False
    if player_id or held.player_id:
        return player_id in ("", held.player_id)
    return name in ("", held.name)


def seat_player(setup: Setup, seat: int, name: str, player_id: str) -> None:
    """Seats a new person, who has no token yet."""
    held = setup.frame.players[seat]
    # An open seat's name and id are those of the person that it is kept for.
    is_expected = not (player_id and held.player_id) or player_id == held.player_id
    if held.kind == view_pb2.PLAYER_KIND_OPEN and is_expected:
        name, player_id = name or held.name, player_id or held.player_id
    _seat(setup, seat, view_pb2.PLAYER_KIND_PLAYER, name or f"Seat {seat}", player_id)


def give_token(setup: Setup, seat: int, token: str, *, by_creator: bool) -> None:
    hashes = setup.seats[seat].token_hashes
    if len(split_digests(hashes)) >= _MAX_TOKENS:
        raise Refusal(
            "TOO_MANY_TOKENS",
            f"Seat {seat} has {_MAX_TOKENS} tokens, which is the limit. "
            "Ask for one without keepTokens, which ends the others.",
            max=_MAX_TOKENS,
        )
    setup.seats[seat].token_hashes = hashes + digest(token)
    setup.frame.players[seat].creator_had_token |= by_creator


def seat_bot(setup: Setup, seat: int, name: str, player_id: str, bot_name: str) -> None:
    bot = house_bot(setup.game, bot_name)
    name = name or f"{bot.name.title()} {seat}"
    _seat(setup, seat, view_pb2.PLAYER_KIND_BOT, name, player_id).bot = bot.name
    setup.seats[seat].slow_bot = bot.slow


def open_seat(setup: Setup, seat: int, name: str, player_id: str) -> None:
    _seat(setup, seat, view_pb2.PLAYER_KIND_OPEN, name or f"Seat {seat}", player_id)


def _seat(setup: Setup, seat: int, kind: PlayerKind.ValueType, name: str, player_id: str) -> Player:
    setup.seats[seat].token_hashes = b""
    setup.seats[seat].slow_bot = False
    setup.seats[seat].timeouts = 0
    player = setup.frame.players[seat]
    player.ClearField("awaited")
    player.ClearField("away")
    player.seat, player.kind, player.bot = seat, kind, ""
    player.name, player.player_id = name, player_id
    return player
