"""A whole game played in this process, with no server."""

import random
from collections.abc import Iterable
from typing import Any, Self

from cardtable.engine.arguments import AnyMove, AnyView, read_view, seed_text, whole_number
from cardtable.engine.decks import parse_deck
from cardtable.engine.errors import Refusal
from cardtable.engine.events import seen_by
from cardtable.engine.game import GameState, Step
from cardtable.engine.notation import as_move, write_move
from cardtable.engine.playouts import random_playout
from cardtable.engine.registry import game_named
from cardtable.engine.sampling import sample_states
from cardtable.engine.seats import check_seat
from cardtable.engine.shuffle import shuffled
from cardtable.engine.typed_rules import AskedRules, read_rules
from cardtable.v1 import view_pb2
from cardtable.v1.event_pb2 import Event
from cardtable.v1.moves import legal_moves
from cardtable.v1.view_pb2 import EndReason, Move, Result, View


class Match:
    """Deals as a server would from the same seed, and keeps the game's history.

    `rules` are a preset and overrides, as in a request or as `--rule` takes them.
    `decks` stack the first deals.
    """

    def __init__(
        self,
        game: str,
        rules: AskedRules = None,
        *,
        seats: int = 4,
        seed: str | int = "",
        first_dealer: int | None = None,
        decks: Iterable[Iterable[str]] = (),
    ) -> None:
        self.game = game_named(game)
        self.seats = seats = whole_number(seats, "seats")
        self.rules = self.game.resolve(read_rules(game, rules), seats)
        self.seed = seed_text(seed)
        dealer = seats - 1 if first_dealer is None else first_dealer
        self.first_dealer = whole_number(dealer, "first_dealer")
        self._cards = self.game.deck(seats, self.rules)
        self.decks = [parse_deck(self._cards, deck, n) for n, deck in enumerate(decks, 1)]
        self.state: GameState = self.game.setup(self.rules, seats, self.first_dealer)
        self.moves: list[str] = []
        self.steps: list[Step[Any]] = []
        self._deal_if_wanted()

    @classmethod
    def sample(cls, view: AnyView, seed: str | int | None = None) -> Self:
        """A match that fits all that a seat's view shows, with the hidden cards guessed.

        Its history starts here, and its later deals are random.
        """
        return cls.samples(view, 1, seed)[0]

    @classmethod
    def samples(cls, view: AnyView, count: int, seed: str | int | None = None) -> list[Self]:
        """As `sample`, but reads the view only once."""
        view, rng, count = read_view(view), _rng(seed), whole_number(count, "count")
        if count < 0:
            raise Refusal("INVALID_REQUEST", f"count must be 0 or more, not {count}.")
        game = str(view.WhichOneof("game"))
        rules, seats = getattr(view, game).rules, len(view.players)
        blank = cls(game, rules, seats=seats, first_dealer=view.dealer)
        blank.steps.clear()
        matches = []
        for state in sample_states(blank.game, blank.rules, view, count, rng):
            match = blank.clone()
            match.state, match.seed = state, str(rng.getrandbits(64))
            matches.append(match)
        return matches

    def clone(self) -> Self:
        """An independent copy, with the same hidden cards and the same deals to come."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin.decks, twin.moves, twin.steps = self.decks[:], self.moves[:], self.steps[:]
        return twin

    __copy__ = clone

    @property
    def turn(self) -> int | None:
        """The seat to move; None after the end."""
        return self.state.turn

    @property
    def result(self) -> Result | None:
        return self.state.result

    @property
    def points(self) -> list[int]:
        """Each seat's points from the finished hands or deals, as in a `Result`."""
        return list(self.state.points)

    def view(
        self, seat: int | None = None, *, score_sheet: bool = False, rules_text: bool = False
    ) -> View:
        """The table as a seat, or the public, sees it."""
        if seat is not None:
            seat = whole_number(seat, "seat")
            check_seat(seat, self.seats, "seat")
        turn, result = self.turn, self.result
        view = View(
            status=view_pb2.GAME_STATUS_PLAYING if result is None else view_pb2.GAME_STATUS_OVER,
            seat=seat,
            turn=turn,
            your_turn=seat is not None and seat == turn,
            result=result,
        )
        for number in range(self.seats):
            view.players.add(seat=number, kind=view_pb2.PLAYER_KIND_PLAYER)
        self.game.show(self.state, seat, view)
        if score_sheet:
            for step in self.steps:
                if step.sheet_row is not None:
                    view.MergeFrom(step.sheet_row)
        if rules_text:
            view.rules_text.CopyFrom(self.game.explain(self.rules, self.seats))
        return view

    def legal_moves(self) -> list[Move]:
        """All that the seat to move may do."""
        return legal_moves(self.view(self.turn).legal)

    def events(self, seat: int | None = None) -> list[Event]:
        """Everything that has happened, as a seat or the public saw it."""
        seat = None if seat is None else whole_number(seat, "seat")
        return [event for step in self.steps for event in seen_by(step, seat)]

    def play(self, move: AnyMove, seat: int | None = None) -> list[Event]:
        """Makes a move, given as a `Move`, a word or a bot's answer, and returns its public events.

        The seat is by default the one to move. A new deal follows at once if one is due.
        """
        move = as_move(move)
        mover = self.turn if seat is None else whole_number(seat, "seat")
        events = self._take(self.game.apply(self.state, mover or 0, move))
        self.moves.append(write_move(move))
        return events + self._deal_if_wanted()

    def playout(self, move: AnyMove | None = None, *, seed: str | int | None = None) -> list[int]:
        """The `points` if this move, and then random ones, finished the hand or deal.

        The match does not change.
        """
        state = self.state
        if move is not None:
            state = self.game.apply(state, self.turn or 0, as_move(move)).state
        return random_playout(self.game, state, _rng(seed))

    def forfeit(
        self, seat: int, reason: EndReason.ValueType = view_pb2.END_REASON_RESIGNATION
    ) -> list[Event]:
        """Ends the game against a seat."""
        return self._take(self.game.forfeit(self.state, whole_number(seat, "seat"), reason))

    def abort(self) -> list[Event]:
        """Ends the game with no winners and no losers."""
        return self._take(self.game.abort(self.state))

    def _deal_if_wanted(self) -> list[Event]:
        number = self.game.wanted_deck(self.state)
        if number is None:
            return []
        if number <= len(self.decks):
            deck = self.decks[number - 1]
        else:
            deck = shuffled(self._cards, self.seed, number)
        return self._take(self.game.deal(self.state, deck))

    def _take(self, step: Step[Any]) -> list[Event]:
        self.state = step.state
        self.steps.append(step)
        return list(step.events)


def _rng(seed: str | int | None) -> random.Random:
    # A tournament seeds the `random` module before each move, so that games are repeatable.
    return random.Random(random.getrandbits(64) if seed is None else seed_text(seed))
