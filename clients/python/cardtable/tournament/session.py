"""One run's use of a results folder: what it finds there, and what it then has to play."""

from dataclasses import dataclass
from typing import Self

from rich.console import Console

from cardtable.tournament import planning, rounds
from cardtable.tournament.code_hash import code_hash
from cardtable.tournament.errors import TournamentError
from cardtable.tournament.field import entrant_for
from cardtable.tournament.folder import ResultsFolder
from cardtable.tournament.options import Options
from cardtable.tournament.outcomes import FILLER
from cardtable.tournament.output.forecast import field_news, forecast
from cardtable.tournament.plan import Plan
from cardtable.tournament.runner import PlaySet, play_missing_sets
from cardtable.tournament.specs import FILLER_BOT, FILLER_NAME, BotSpec
from cardtable.tournament.stats.tally import Tally


def without_withdrawn(
    bots: list[BotSpec], options: Options, folder: ResultsFolder, console: Console
) -> list[BotSpec]:
    """A withdrawn bot stays out, even while the command or the folder of entries still has it."""
    begun = folder.read_plan()
    earlier = {bot.name for bot in begun.bots if bot.withdrawn} if begun else set()
    for bot in bots:
        if bot.name in earlier:
            console.print(f"{bot.name} was withdrawn. To enter it again, give it a new name.")
    return [bot for bot in bots if bot.name not in {*earlier, *options.withdraw}]


@dataclass(frozen=True)
class Session:
    options: Options
    folder: ResultsFolder
    console: Console
    tally: Tally
    # The bots that play, by their numbers in the plan.
    players: dict[int, BotSpec]

    @classmethod
    def open(
        cls,
        options: Options,
        settings: Plan,
        bots: list[BotSpec],
        folder: ResultsFolder,
        console: Console,
        *,
        overwrite: bool,
    ) -> Self:
        """Plans the run, and says what it will do. The folder must be locked."""
        entered = [entrant_for(bot, folder.path) for bot in bots]
        if begun := None if overwrite else folder.read_plan():
            plan = planning.resumed_plan(begun, settings, entered, options, folder)
        else:
            plan = planning.first_plan(settings, entered, options)
        if overwrite:
            folder.clear()
        tally = Tally.of(plan, folder.read_sets())
        # First, so that old standings never stand beside a newer plan.
        folder.drop_outputs()
        folder.write_plan(plan)
        folder.drop_unfinished_set(plan.shard.part + tally.played * plan.shard.parts)
        news = list(field_news(begun, plan)) if begun else []
        if tally.sets_left:
            news += forecast(tally)
        elif tally.played:
            news.append(
                f"{folder.path} already holds this run, so nothing was played. "
                "To play again, give --overwrite or another --out."
            )
        for line in news:
            console.print(line)
        by_name = {bot.name: bot for bot in bots}
        players = {number: by_name[plan.name_of(number)] for number in rounds.field_of(plan)}
        if rounds.needs_one_seat(plan):
            players[FILLER] = BotSpec(FILLER_NAME, "built-in", FILLER_BOT)
        return cls(options, folder, console, tally, players)

    @property
    def bots(self) -> list[BotSpec]:
        return list(self.players.values())

    def warn_of_edits(self) -> None:
        """Copies start throughout a run, so an edit in its course reaches the later ones."""
        for number, bot in self.players.items():
            if not bot.is_program:
                continue
            if code_hash(bot, self.folder.path) != self.tally.plan.bots[number].code_hash:
                self.console.print(
                    f"The files of {bot.name} changed while it played, so these results may mix "
                    "its old and new code. The next run will start it again as a new version.",
                    style="yellow",
                )

    async def play(self, play_set: PlaySet, concurrency: int) -> None:
        """Plays to the end, without any bot that stays down. `play_set` must know `self.bots`."""
        tally, folder, roster = self.tally, self.folder, list(self.players)
        while True:
            down = await play_missing_sets(play_set, concurrency, roster, tally, folder)
            if down is None:
                return
            name = tally.plan.name_of(down)
            rest = planning.plan_without(tally.plan, down, tally.played, self.options)
            if rest is None:
                raise TournamentError(f"{name} is down, and the run cannot go on without it.")
            tally.plan = rest
            folder.write_plan(rest)
            self.console.print(
                f"{name} is down, so the others go on without it. It will catch up in a later run.",
                style="yellow",
            )
