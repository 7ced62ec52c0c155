"""The base class of every card game. Everything here is pure: no clock, I/O or randomness."""

import zlib
from abc import ABC, abstractmethod
from ast import literal_eval
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from types import MappingProxyType
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeAlias, TypeVar

from google.protobuf.message import Message

from cardtable.engine.cards import STANDARD_DECK, Card, names_in, parse_card
from cardtable.engine.errors import Refusal
from cardtable.engine.moves import action_of, game_over, out_of_turn
from cardtable.engine.options import Option, Preset, Rules, invalid_rules, overridden
from cardtable.engine.seats import Hands, check_seat
from cardtable.engine.wording import listed, rules_text
from cardtable.v1.catalog_pb2 import GameInfo, RulesText
from cardtable.v1.event_pb2 import Event
from cardtable.v1.view_pb2 import END_REASON_ABORTED, EndReason, Legal, Move, Result, View


class GameState(Protocol):
    """What every game's state has. A state is a `NamedTuple`, and may have more fields."""

    @property
    def rules(self) -> Message: ...
    @property
    def dealer(self) -> int: ...
    @property
    def hands(self) -> Hands: ...
    @property
    def turn(self) -> int | None:
        """The seat to move; None before a deal and after the end."""

    @property
    def deal_number(self) -> int:
        """How many hands or deals have been started."""

    @property
    def points(self) -> Sequence[int]:
        """Each seat's points from the finished hands or deals. More is better."""

    @property
    def result(self) -> Result | None:
        """How the game ended, if it has."""

    def _replace(self, *args: Any, **changes: Any) -> Self: ...
    def _asdict(self) -> dict[str, Any]: ...


State = TypeVar("State", bound=GameState)


class Secret(NamedTuple):
    """What one seat alone learns from an event: `addition` is merged into its copy."""

    event_index: int
    seat: int
    addition: Event


class Step(NamedTuple, Generic[State]):
    """A new state, and the events that led to it."""

    state: State
    # As the public sees them. They are new messages, since the caller stamps them with a version,
    # time and cause. The step that ends the game ends with `game_over`.
    events: list[Event]
    secrets: Sequence[Secret] = ()
    # A view holding only the score sheet's next row, if this step ended a hand or deal. Rows are
    # kept outside the state so that a late move costs no more than an early one.
    sheet_row: View | None = None


class Game(ABC, Generic[Rules, State]):
    """One game's rules. States are immutable, and a method that refuses raises `Refusal`.

    A new game sets the attributes that have no value here and writes the five abstract methods.
    docs/adding-a-game.md is the recipe.
    """

    # The game's arm in every `oneof game`.
    name: str
    title: str
    summary: str
    state_type: type[State]
    # The first is the default.
    presets: Sequence[Preset]
    options: Sequence[Option] = ()
    # Descriptions of the modules in `bots/GAME`, by name, weakest first. They are named and not
    # imported, so that the engine depends on nothing above it.
    bots: Mapping[str, str] = MappingProxyType({})
    # Overrides of any preset that make a short game in which every kind of turn can come up.
    short_game: Mapping[str, int] = MappingProxyType({})

    # What every game writes.

    @abstractmethod
    def initial_state(self, rules: Rules, seats: int, first_dealer: int) -> State:
        """The table before anything is dealt."""

    @abstractmethod
    def deal(self, state: State, deck: Sequence[Card]) -> Step[State]:
        """Starts the next hand or deal."""

    @abstractmethod
    def list_moves(self, state: State, seat: int, legal: Legal) -> None:
        """Writes into `legal` all that the seat to move may do."""

    @abstractmethod
    def make_move(self, state: State, seat: int, move: Move, card: Card | None) -> Step[State]:
        """Makes or refuses a move by the seat to move. `card` is the move's, if it names one."""

    @abstractmethod
    def show_table(self, state: State, view: View) -> None:
        """Writes what everyone may see into the game's own arm of the view."""

    # Defaults, which a game overrides where it differs.

    def deck(self, seats: int, rules: Rules | None = None) -> tuple[Card, ...]:
        """The cards in play under resolved rules, or else the default ones, sorted."""
        return STANDARD_DECK

    def default_rules(self) -> Rules:
        """The value that each option has unless a preset or a request changes it."""
        rules: Rules = getattr(View(), self.name).rules
        rules.MergeFromString(self.presets[0].values)
        return rules

    def resolve(self, asked: Rules, seats: int) -> Rules:
        """The preset with the overrides applied. Resolving the result again changes nothing."""
        rules = overridden(self.presets, asked)
        for option in self.options:
            option.check(rules)
        counts = sorted({count for preset in self.presets for count in preset.seat_counts})
        if seats not in counts:
            message = f"{self.title} needs {listed(counts)} seats, not {seats}."
            raise invalid_rules(message, field="seats", min=counts[0], max=counts[-1])
        return rules

    def explain(self, rules: Rules, seats: int) -> RulesText:
        """Resolved rules, in words."""
        settings = [option.in_words(rules) for option in self.options]
        return rules_text({"The game": [self.summary], "Options": settings})

    def show_private(self, state: State, seat: int, view: View) -> None:
        """Adds what one seat alone may see: its hand and, on its turn, its legal moves.

        The view is the public one, or an empty one that is later merged into it. So this must not
        read the view, nor change or take away anything public.
        """
        view.hand.extend(names_in(state.hands[seat]))
        if seat == state.turn:
            self.list_moves(state, seat, view.legal)

    def forfeit_result(self, state: State, seat: int) -> Result:
        """Who wins and loses when a seat forfeits."""
        return Result(losers=[seat], points=state.points)

    def stopped(self, state: State, result: Result) -> State:
        """The state of a game that was forfeited or aborted."""
        return state._replace(turn=None, result=result)

    def encode(self, state: State) -> bytes:
        """The state as it is stored, without the rules.

        The default serves fields that hold numbers, text, bytes, None and tuples of those.
        """
        fields = state._asdict()
        del fields["rules"]
        fields["result"] = None if state.result is None else state.result.SerializeToString()
        return zlib.compress(repr(fields).encode())

    def decode(self, rules: Rules, data: bytes) -> State:
        """The reverse of `encode`. Raises `ValueError` or `DecodeError` on damaged data."""
        try:
            fields = literal_eval(zlib.decompress(data).decode()) | {"rules": rules}
            if fields["result"] is not None:
                fields["result"] = Result.FromString(fields["result"])
            return self.state_type(**fields)
        except (zlib.error, TypeError) as error:
            raise ValueError(f"The stored state is not one of {self.title}.") from error

    def sample(self, rules: Rules, view: View, rng: Random) -> Iterator[State]:
        """Endless states that give a seat this view, with the cards that it has not seen guessed.

        Some seat is to move in the view. Raises `ValueError` or `LookupError` if no state fits.
        """
        raise Refusal("INVALID_REQUEST", f"{self.title} cannot guess the hidden cards from a view.")

    def quick_playout(self, state: State, rng: Random) -> list[int] | None:
        """What `random_playout` would give, but sooner; or None to have it make the next move."""
        return None

    # The same in every game.

    def describe(self) -> GameInfo:
        """The game, its presets and its options, without the bots."""
        info = GameInfo(name=self.name, title=self.title, description=self.summary)
        for preset in self.presets:
            entry = info.presets.add(
                name=preset.name, description=preset.description, seat_counts=preset.seat_counts
            )
            rules = getattr(entry, self.name)
            rules.MergeFromString(preset.values)
            entry.rules_text.CopyFrom(self.explain(rules, max(preset.seat_counts)))
        defaults = self.default_rules()
        info.options.extend(option.describe(defaults) for option in self.options)
        return info

    def setup(self, rules: Rules, seats: int, first_dealer: int) -> State:
        """The table before anything is dealt, from resolved rules."""
        check_seat(first_dealer, seats, "firstDealer")
        return self.initial_state(rules, seats, first_dealer)

    def wanted_deck(self, state: State) -> int | None:
        """The number, from 1, of the deck that must be dealt before anyone can move."""
        return state.deal_number + 1 if state.turn is None and state.result is None else None

    def apply(self, state: State, seat: int, move: Move) -> Step[State]:
        """Makes a move, once it is known to be well formed and made in turn."""
        card = parse_card(move.card) if action_of(move) == "card" else None
        if seat != state.turn:
            raise out_of_turn(state.turn, state.result)
        return self.make_move(state, seat, move, card)

    def forfeit(self, state: State, seat: int, reason: EndReason.ValueType) -> Step[State]:
        """Ends an unfinished game, dealt or not, against a seat."""
        if state.result is not None:
            raise game_over()
        check_seat(seat, len(state.hands), "seat")
        result = self.forfeit_result(state, seat)
        result.reason, result.forfeited_seat = reason, seat
        return Step(self.stopped(state, result), [Event(seat=seat, game_over=result)])

    def abort(self, state: State) -> Step[State]:
        """Ends an unfinished game, dealt or not, with the points so far and no winner or loser."""
        if state.result is not None:
            raise game_over()
        result = Result(reason=END_REASON_ABORTED, points=state.points)
        return Step(self.stopped(state, result), [Event(game_over=result)])

    def show(self, state: State, seat: int | None, view: View) -> None:
        """Writes what a seat, or the public, may see into a view that already lists the players."""
        view.dealer = state.dealer
        # A slice is a plain list, and much quicker to walk than the field itself.
        for player, hand in zip(view.players[:], state.hands, strict=False):
            player.card_count = hand.bit_count()
        getattr(view, self.name).rules.CopyFrom(state.rules)
        self.show_table(state, view)
        view.legal.SetInParent()
        if seat is not None:
            self.show_private(state, seat, view)


AnyGame: TypeAlias = Game[Any, Any]
