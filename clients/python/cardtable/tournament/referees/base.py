"""What the runner needs of a referee."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Any, NamedTuple, Protocol

from cardtable.engine.match import Match
from cardtable.tournament.rules import rules_message
from cardtable.v1.record_pb2 import Record
from cardtable.v1.view_pb2 import Move, View


class Opening(NamedTuple):
    """How every game of a set begins."""

    game: str
    # As the API's JSON has them.
    rules: Mapping[str, Any]
    seed: str
    first_dealer: int | None = None
    decks: Sequence[Sequence[str]] = ()
    # A record's words for the moves that are made before any bot is asked.
    moves: Sequence[str] = ()

    def deal(self, seats: int) -> Match:
        """The game before any move, even those in `moves`."""
        return Match(
            self.game,
            rules_message(self.game, self.rules),
            seats=seats,
            seed=self.seed,
            first_dealer=self.first_dealer,
            decks=self.decks,
        )


class Table(Protocol):
    """One game in play."""

    async def next_view(self) -> View | None:
        """The view of the seat to move; None after the end."""

    async def play(self, move: Move) -> bool:
        """Moves for that seat. False if the game has gone back, so that the move was not made."""

    async def resign(self, seat: int) -> None: ...

    async def final_views(self) -> Sequence[View]:
        """Each seat's, with the score sheet."""

    async def record(self) -> Record: ...


# Opens a table, given each seat's name.
Referee = Callable[[Opening, Sequence[str]], AbstractAsyncContextManager[Table]]
