"""Responses that hold secrets. A protobuf message would show them in its repr; these do not."""

from dataclasses import dataclass, field

from cardtable.v1.view_pb2 import View


@dataclass(frozen=True, slots=True)
class CreatedGame:
    """A new game, and the keys to it."""

    game_id: str
    tokens: tuple[str, ...] = field(repr=False)
    """One entry a seat; empty for a bot or an open seat."""
    host_token: str = field(repr=False)
    invite_code: str = field(repr=False)
    view: View = field(repr=False)
    """The public view."""
    watch_token: str = field(default="", repr=False)
    """Shows a private game to spectators; empty if the game is not private."""


@dataclass(frozen=True, slots=True)
class SeatGrant:
    """A seat that was taken or replaced."""

    seat: int
    token: str = field(repr=False)
    """Empty if the seat went to a bot or was reopened."""
    view: View = field(repr=False)
    """The seat's view after a join; the public one after a replacement."""
    invite_code: str = field(default="", repr=False)
    """The game's new invite code, if one was asked for."""
