"""What came of a set: one line of `sets.jsonl`, from which every other output is made."""

from collections.abc import Iterator
from itertools import permutations
from typing import Literal

from cardtable.tournament.stored import Stored

Cause = Literal["crash", "timeout", "flood", "garbage", "illegal", "memory"]


class Fault(Stored):
    """Something that a bot did wrong."""

    cause: Cause
    detail: str
    stderr: str = ""


class SeatOutcome(Stored):
    # Its place in the plan's list of bots.
    bot: int
    # Higher is better: the score in Spades, minus the losses in Stortok.
    points: int
    won: bool
    lost: bool
    moves: int = 0
    seconds: float = 0
    # What the game's figures are made from.
    counts: dict[str, int] = {}  # noqa: RUF012
    forfeit: Fault | None = None
    # Faults that another table's `result` may have caused, and so cost this one nothing.
    excused: tuple[Fault, ...] = ()


class GameOutcome(Stored):
    # Why it ended, such as `target_score`.
    end: str
    seats: list[SeatOutcome]
    # Each finished hand, by seat, as the game's `HAND_COLUMNS`. Folders of format 1 may lack it.
    hands: list[list[list[int]]] | None = None

    @property
    def forfeited_bot(self) -> int | None:
        return next((seat.bot for seat in self.seats if seat.forfeit), None)

    def comparisons(self) -> Iterator[tuple[int, int, float]]:
        """Each seat against each seat of another bot: the two bots, and what the first won."""
        # A forfeit counts at all the bot's seats, or one could end the game while another leads.
        forfeited = self.forfeited_bot
        ranked = [(seat.bot, (seat.bot != forfeited, seat.points)) for seat in self.seats]
        for (bot, rank), (other, other_rank) in permutations(ranked, 2):
            if bot != other:
                yield bot, other, 0.5 if rank == other_rank else float(rank > other_rank)


class SetOutcome(Stored):
    # From 1.
    number: int
    games: list[GameOutcome]

    def meetings(self) -> dict[tuple[int, int], tuple[float, int]]:
        """For each bot and opponent: the comparisons won, and how many there were."""
        totals: dict[tuple[int, int], tuple[float, int]] = {}
        for game in self.games:
            for bot, other, points in game.comparisons():
                won, count = totals.get((bot, other), (0.0, 0))
                totals[bot, other] = won + points, count + 1
        return totals
