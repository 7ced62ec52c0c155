"""What a move does not change: the rules, the seats, and who holds their tokens."""

from functools import lru_cache

from google.protobuf.message import Message

from cardtable.engine.game import AnyGame
from cardtable.engine.registry import GAMES
from cardtable.storage.unknown import has_unknown_part
from cardtable.storage.v1 import table_pb2 as stored
from cardtable.tables.model import errors
from cardtable.tables.model.caller import Caller
from cardtable.tables.model.clock import TimeControl
from cardtable.tables.model.tokens import digest, matches, split_digests
from cardtable.tables.model.validation import milliseconds_in
from cardtable.v1.backend_pb2 import Notice
from cardtable.v1.view_pb2 import PLAYER_KIND_OPEN, PLAYER_KIND_PLAYER, View

# The house bot that moves for the clock and for a player who is away, and gives hints.
STAND_IN = "heuristic"


class TableConfig:
    """A stored `Setup`, with what every move needs of it worked out once."""

    __slots__ = (
        "_host_hash",
        "_seat_by_hash",
        "_spectator_hashes",
        "allow_rematch",
        "bot_delay_ms",
        "bots",
        "data",
        "frame",
        "game",
        "game_id",
        "is_halted",
        "is_private",
        "lock_seats",
        "notice_frame",
        "notify_turns",
        "owner",
        "paused",
        "presence",
        "rules",
        "seats",
        "seed",
        "slow_seats",
        "stacked_decks",
        "started",
        "time_control",
        "timed",
        "timeouts",
        "ttl_ms",
    )

    def __init__(self, data: bytes) -> None:
        message = stored.Setup.FromString(data)
        frame = message.frame
        self.data = data
        self.frame = frame.SerializeToString()
        self.game_id = frame.game_id
        self.game, self.rules = _known_rules(message.game, message.rules)
        self.seed = message.seed
        self.stacked_decks = message.stacked_decks
        self.started = message.started
        self.ttl_ms = message.ttl_ms
        limits = (frame.clock.turn, frame.clock.bank, frame.clock.increment)
        self.time_control = TimeControl(*map(milliseconds_in, limits))
        self.bot_delay_ms = milliseconds_in(frame.bot_delay)
        self.owner = message.owner
        # What each of the game's notices starts from.
        self.notice_frame = _notice_frame(frame) if self.owner else b""
        self.notify_turns = frame.notify_turns
        self.paused = frame.paused
        self.presence = frame.presence
        self.lock_seats = frame.lock_seats
        self.allow_rematch = frame.allow_rematch
        self.is_private = frame.private
        self.seats = len(message.seats)
        players = frame.players[:]
        away = [player.away for player in players if player.kind == PLAYER_KIND_PLAYER]
        # Whether bots and clocks wait: the game is paused, or all its people are away.
        self.is_halted = frame.paused or (any(away) and all(away))
        # One entry per seat: whether it has a limit on its time. House bots have none.
        self.timed = tuple(any(self.time_control) and not player.bot for player in players)
        # One entry per seat: the house bot that moves for it, or nothing.
        self.bots = tuple(STAND_IN if player.away else player.bot for player in players)
        self.timeouts = tuple(seat.timeouts for seat in message.seats)
        self.slow_seats = tuple(seat.slow_bot for seat in message.seats)
        self._seat_by_hash = {
            each: number
            for number, seat in enumerate(message.seats)
            for each in split_digests(seat.token_hashes)
        }
        self._host_hash = message.host_hash
        # The hashes of the other secrets that show a private game.
        self._spectator_hashes = {message.watch_hash}
        if any(player.kind == PLAYER_KIND_OPEN for player in players):
            self._spectator_hashes.add(message.invite_hash)

    def read(self) -> stored.Setup:
        """A copy of the whole message, free to change."""
        return stored.Setup.FromString(self.data)

    def seat_of(self, token: str) -> int | None:
        # The look-up's timing could tell of a hash at most, and a hash opens no seat.
        return self._seat_by_hash.get(digest(token))

    def viewer(self, caller: Caller) -> int | None:
        """The seat whose cards the caller may see, or None for the public view.

        Every read of a game asks this, and it refuses whoever may not see the game at all.
        """
        token = caller.token
        if token is None:
            if self.is_private and not self.is_host(caller):
                raise errors.private_game()
            return None
        if self.is_private and digest(token) in self._spectator_hashes:
            return None
        return self._seat_or_host(token)

    def mover(self, token: str | None) -> int:
        seat = None if token is None else self._seat_or_host(token)
        if seat is None:
            raise errors.token_needed("a seat's")
        return seat

    def is_host(self, caller: Caller) -> bool:
        """The owner's key serves as the host's token, unless a token is sent too."""
        if caller.token is None:
            return bool(self.owner) and caller.backend == self.owner
        return matches(caller.token, self._host_hash)

    def holder(self, caller: Caller, whose: str) -> int | None:
        """The caller's seat, or None for the host. Anyone else is asked for `whose` token."""
        if caller.token is not None:
            return self._seat_or_host(caller.token)
        if not self.is_host(caller):
            raise errors.token_needed(whose)
        return None

    def check_host(self, caller: Caller, action: str) -> None:
        if self.holder(caller, "the host's") is not None:
            raise errors.host_only(action)

    def answers_at_once(self, seat: int | None) -> bool:
        """Whether a house bot moves for the seat within the call that gives it the turn."""
        if seat is None or not self.bots[seat] or self.is_halted:
            return False
        return not (self.bot_delay_ms or self.slow_seats[seat])

    def _seat_or_host(self, token: str) -> int | None:
        seat = self.seat_of(token)
        if seat is None and not matches(token, self._host_hash):
            raise errors.invalid_token()
        return seat


def _notice_frame(frame: View) -> bytes:
    return Notice(game_id=frame.game_id, labels=frame.labels).SerializeToString()


@lru_cache(maxsize=256)
def _known_rules(name: str, data: bytes) -> tuple[AnyGame, Message]:
    """A game, preset, option or choice that this release does not know is from a newer one."""
    if name not in GAMES:
        raise errors.game_too_new() if name else errors.game_unreadable()
    game, rules = GAMES[name], type(getattr(View(), name).rules).FromString(data)
    if rules.preset not in {preset.name for preset in game.presets} or has_unknown_part(rules):
        raise errors.game_too_new()
    return game, rules
