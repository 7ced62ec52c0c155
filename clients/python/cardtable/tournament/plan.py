"""What is being played: the contents of `tournament.json`.

A tournament is played in rounds. A round is a run of sets with one field and one secret. A new
one begins when the field changes, or when more sets are wanted after the secret was published.
"""

import hmac
import re
from bisect import bisect_right
from datetime import date
from itertools import chain
from typing import Annotated, Any, NamedTuple, Self

from pydantic import AfterValidator, ConfigDict, model_validator

from cardtable.tournament.games import profile
from cardtable.tournament.outcomes import FILLER
from cardtable.tournament.referees.base import Opening
from cardtable.tournament.schedule import LineUp, Schedule, schedule_for
from cardtable.tournament.specs import FILLER_NAME
from cardtable.tournament.stats.sprt import Sprt
from cardtable.tournament.stored import Stored, without_urls

# What must be the same for sets to be counted together.
_SETTINGS = ("game", "seats", "rules", "gauntlet", "deals", "move_time", "sprt")


def _public_spec(spec: str) -> str:
    return "http" if re.match("https?://", spec) else without_urls(spec)


class Entrant(Stored):
    """One version of a bot."""

    name: str
    spec: Annotated[str, AfterValidator(_public_spec)]
    version: int = 1
    # Empty for house bots and remote ones, and in folders of formats 1 and 2.
    code_hash: str = ""
    # Whether the runner kept it from seeing one deal from two seats.
    isolated: bool
    # Whether any of its sets were played with `--trust`.
    trusted: bool = False
    # Whether it can be neither confined nor trusted, so that it must never see a deal twice.
    needs_fresh_deals: bool = False
    # Whether the latest run went without it.
    absent: bool = False
    # Whether a later version has taken its place in the standings.
    replaced: bool = False
    withdrawn: bool = False

    @property
    def label(self) -> str:
        return f"{self.name} (version {self.version})" if self.replaced else self.name


class Deal(Stored):
    """Where a set's games start from."""

    dealer: int
    # The first hand's cards in dealing order; empty if the set's seed shuffles them.
    deck: list[str]
    # Laid over the tournament's rules.
    rules: dict[str, Any]
    moves: list[str]


class Shard(NamedTuple):
    # From 1.
    part: int = 1
    parts: int = 1


class Round(Stored):
    first_set: int
    sets: int
    # The bots that play, by their places in the plan's list. In a gauntlet, the challenger leads.
    field: tuple[int, ...]
    # Whether a set is a single game, in which each entrant has one seat.
    one_seat: bool = False
    # One for each set, where only some bots needed sets. Otherwise the field's schedule is played.
    line_ups: tuple[LineUp, ...] = ()
    secret: str
    published: bool = False
    began: date | None = None

    @property
    def numbers(self) -> range:
        return range(self.first_set, self.first_set + self.sets)


class Rematch(Stored):
    """One use of `--replay-forfeits`."""

    bot: int
    # The sets that no longer count.
    sets: tuple[int, ...]
    # How many sets had been played by then.
    after: int


class Plan(Stored):
    model_config = ConfigDict(extra="forbid")

    format: int
    game: str
    rules: dict[str, Any]
    seats: int
    # Every version of every bot that has been entered. Sets name a bot by its place here.
    bots: list[Entrant]
    # Whether the first bot plays each of the rest, and they never meet.
    gauntlet: bool = False
    deals: tuple[Deal, ...] = ()
    move_time: float
    sprt: Sprt | None = None
    # The last `--sets` that was given.
    sets_asked: int | None = None
    rounds: tuple[Round, ...] = ()
    rematches: tuple[Rematch, ...] = ()
    # Raised when sets that were cut off must get new cards, since a bot may remember the old.
    redeal: int = 0
    seed_guessable: bool
    shard: Shard = Shard()
    merged: bool = False
    # The release that began the run. Built-in bots may play differently in another.
    release: str

    @model_validator(mode="before")
    @classmethod
    def _from_format_1_or_2(cls, fields: dict[str, Any]) -> dict[str, Any]:
        """Those had a single round, whose secret and sets were the plan's own."""
        if fields["format"] > 2:
            return fields
        fields, field = dict(fields), range(len(fields["bots"]))
        sets, secret = fields.pop("sets"), fields.pop("secret")
        only = Round(first_set=1, sets=sets, field=tuple(field), secret=secret)
        return fields | {"setsAsked": sets, "rounds": [only]}

    @model_validator(mode="after")
    def _refers_to_its_own_bots_and_sets(self) -> Self:
        known, next_set = {FILLER, *range(len(self.bots))}, 1
        for each in self.rounds:
            if (
                each.first_set != next_set
                or len(set(each.field)) < 2
                or len(each.line_ups) not in (0, each.sets)
                or not known.issuperset(chain(each.field, *each.line_ups))
            ):
                raise ValueError("a round is damaged")
            next_set += each.sets
        if self.bots and not (self.rounds and len(self.ranked) >= 2):
            raise ValueError("it has no round, or no field")
        if not known.issuperset(each.bot for each in self.rematches):
            raise ValueError("a rematch is damaged")
        return self

    @property
    def sets(self) -> int:
        """Of the whole tournament, not of this shard, and with those that no longer count."""
        return sum(each.sets for each in self.rounds)

    @property
    def set_numbers(self) -> range:
        return range(self.shard.part, self.sets + 1, self.shard.parts)

    @property
    def ranked(self) -> list[int]:
        """The bots in the standings. The first that was entered leads, whatever its version."""
        found = [n for n, bot in enumerate(self.bots) if not (bot.replaced or bot.withdrawn)]
        return sorted(found, key=lambda n: self.bots[n].name != self.bots[0].name)

    @property
    def challenger(self) -> str | None:
        return self.bots[0].name if self.gauntlet else None

    @property
    def has_chosen_cards(self) -> bool:
        return any(deal.deck for deal in self.deals)

    def name_of(self, bot: int) -> str:
        return FILLER_NAME if bot == FILLER else self.bots[bot].name

    def round_of(self, set_number: int) -> Round:
        later = bisect_right(self.rounds, set_number, key=lambda each: each.first_set)
        return self.rounds[later - 1]

    def schedule(self, field: tuple[int, ...], one_seat: bool) -> Schedule:
        sides = profile(self.game).sides(self.rules, self.seats)
        return schedule_for(field, sides, self.seats, self.gauntlet, one_seat, len(self.deals) or 1)

    def line_up(self, set_number: int) -> LineUp:
        its = self.round_of(set_number)
        if its.line_ups:
            return its.line_ups[set_number - its.first_set]
        return self.schedule(its.field, its.one_seat).line_up(set_number)

    def seatings(self, set_number: int) -> list[LineUp]:
        """The bot at each seat, for each of the set's games."""
        its = self.round_of(set_number)
        return self.schedule(its.field, its.one_seat).games(self.line_up(set_number))

    def counts(self, set_number: int) -> bool:
        """Whether the set is in the standings."""
        if any(set_number in rematch.sets for rematch in self.rematches):
            return False
        return not any(self.bots[n].withdrawn for n in self.line_up(set_number) if n != FILLER)

    def deal_number(self, set_number: int) -> int | None:
        """Which of `deals` the set starts from, counting from 1."""
        return (set_number - 1) % len(self.deals) + 1 if self.deals else None

    def seed(self, set_number: int, redeal: int = 0) -> str:
        return self._derived(set_number, redeal, f"set {set_number}")

    def opening(self, set_number: int, redeal: int) -> Opening:
        seed, deal_number = self.seed(set_number, redeal), self.deal_number(set_number)
        if deal_number is None:
            return Opening(self.game, self.rules, seed)
        deal = self.deals[deal_number - 1]
        decks = [deal.deck] if deal.deck else []
        return Opening(self.game, self.rules | deal.rules, seed, deal.dealer, decks, deal.moves)

    def table_id(self, set_number: int, game_number: int, seat: int) -> str:
        """A seat's name for its game. It gives away neither the seed nor who shares it."""
        return self._derived(set_number, self.redeal, f"table {set_number} {game_number} {seat}")

    def cut_after(self, last_set: int) -> Self:
        """The plan without its later sets."""
        rounds = []
        for each in self.rounds:
            if (kept := min(each.sets, last_set - each.first_set + 1)) > 0:
                rounds.append(each.changed(sets=kept, line_ups=each.line_ups[:kept]))
        return self.changed(rounds=tuple(rounds))

    def with_secrets_published(self) -> Self:
        return self.changed(rounds=tuple(each.changed(published=True) for each in self.rounds))

    def setting_unlike(self, other: "Plan") -> str | None:
        """The name of a setting that keeps the two plans' sets from being counted together."""
        return next((key for key in _SETTINGS if getattr(self, key) != getattr(other, key)), None)

    def _derived(self, set_number: int, redeal: int, purpose: str) -> str:
        secret = self.round_of(set_number).secret
        return derived(secret, f"{purpose} redeal {redeal}" if redeal else purpose)


def derived(secret: str, purpose: str) -> str:
    """A secret for one purpose, from which the given one cannot be worked out."""
    return hmac.digest(secret.encode(), purpose.encode(), "sha256").hex()[:32]
