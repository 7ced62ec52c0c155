"""What came of a set: one line of `sets.jsonl`, from which every other output is made."""

from collections.abc import Iterable, Iterator
from itertools import permutations
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from cardtable.tournament.stored import Stored, without_urls

Cause = Literal["crash", "timeout", "flood", "garbage", "illegal", "memory"]
# For each bot and opponent: the comparisons that the bot won, and how many there were.
Meetings = dict[tuple[int, int], tuple[float, int]]

# In place of a bot's number, for a seat that no entrant has. It is compared with nobody.
FILLER = -1


class Fault(Stored):
    """Something that a bot did wrong."""

    cause: Cause
    detail: Annotated[str, AfterValidator(without_urls)]
    # For the organiser's terminal. It is never stored, since results are published.
    stderr: str = Field(default="", exclude=True)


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
    def entrants(self) -> set[int]:
        return {seat.bot for seat in self.seats} - {FILLER}

    @property
    def forfeited_bot(self) -> int | None:
        return next((seat.bot for seat in self.seats if seat.forfeit), None)

    def is_bystander(self, bot: int) -> bool:
        """Whether the bot was one of several whose game another's forfeit cut short."""
        return self.forfeited_bot not in (None, bot) and len(self.entrants) > 2

    def comparisons(self) -> Iterator[tuple[int, int, float]]:
        """Each seat against each seat of another bot: the two bots, and what the first won.

        A forfeit loses at all of the bot's seats, or one could end the game while another leads.
        The other bots are then not compared with each other.
        """
        forfeited = self.forfeited_bot
        for one, other in permutations(self.seats, 2):
            pair = one.bot, other.bot
            if one.bot == other.bot or FILLER in pair:
                continue
            if forfeited is None:
                yield *pair, 0.5 if one.points == other.points else float(one.points > other.points)
            elif forfeited in pair:
                yield *pair, float(other.bot == forfeited)


class SetOutcome(Stored):
    # From 1.
    number: int
    # The plan's `redeal` when the set was played, which goes into its seed.
    redeal: int = 0
    games: list[GameOutcome]


def meetings(games: Iterable[GameOutcome]) -> Meetings:
    totals: Meetings = {}
    for game in games:
        for bot, other, points in game.comparisons():
            won, count = totals.get((bot, other), (0.0, 0))
            totals[bot, other] = won + points, count + 1
    return totals
