"""Finds house bots by name.

A game's bots live in the folder named after it. `Game.bots` lists them,
and each is a module with a function `choose(view, seed)`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec

from cardtable.engine.errors import Refusal, quoted
from cardtable.engine.registry import GAMES
from cardtable.v1.view_pb2 import Move, View


@dataclass(frozen=True)
class HouseBot:
    """A player with no memory. Its module is imported when it is first needed."""

    name: str
    description: str
    module: str
    # A slow bot needs Numba, and thinks for too long to run in an event loop.
    slow: bool = False

    def choose(self, view: View, seed: int) -> Move:
        """The move for the viewer, who must be to move. The same view and seed repeat it."""
        if not view.legal.ByteSize():
            raise Refusal(
                "NOT_YOUR_TURN", "This view lists no move. Give that of the seat to move."
            )
        return _chooser(self.module)(view, seed)

    def warm_up(self) -> None:
        """Compiles or loads a slow bot's kernel, which its first move would otherwise do."""
        if self.slow:
            import_module(self.module).warm_up()


def house_bot(game: str, name: str) -> HouseBot:
    """The bot of that name, in any letter case."""
    bot = _bots(game.lower()).get(name.lower())
    if bot is None:
        choices = list(_bots(game.lower()))
        message = f"There is no house bot {quoted(name)}. Choose from: {', '.join(choices)}."
        raise Refusal("INVALID_REQUEST", message, field="bot", choices=choices)
    if not _installed(bot):
        raise Refusal(
            "BOT_NOT_INSTALLED",
            f"The {bot.name} bot needs Numba, which is in cardtable's `search` extra. "
            "Choose heuristic, or add the extra and start again: in a checkout, run "
            "pip install '.[search]', or pip install './service[search]' for the server alone.",
        )
    return bot


def is_house_bot(game: str, name: str) -> bool:
    """Whether this release has a bot of that name, installed or not."""
    return name in _bots(game)


def available_bots(game: str) -> list[HouseBot]:
    """The bots that can play here, weakest first."""
    return [bot for bot in _bots(game.lower()).values() if _installed(bot)]


@cache
def _bots(game: str) -> dict[str, HouseBot]:
    if game not in GAMES:
        raise Refusal(
            "INVALID_REQUEST", f"There is no game {quoted(game)}. Choose from: {', '.join(GAMES)}."
        )
    any_move = f"{__package__}.random_moves"
    bots = {
        "random": HouseBot("random", "Makes any legal move.", any_move),
        # Clocks and away seats need a `heuristic`, so a game without its own gets this one.
        "heuristic": HouseBot("heuristic", "Makes any legal move, as random does.", any_move),
    }
    for name, description in GAMES[game].bots.items():
        module = f"{__package__}.{game}.{name}"
        bots[name] = HouseBot(name, description, module, slow=name == "search")
    return bots


def _installed(bot: HouseBot) -> bool:
    return not bot.slow or _has_numba()


@cache
def _has_numba() -> bool:
    return find_spec("numba") is not None


@cache
def _chooser(module: str) -> Callable[[View, int], Move]:
    choose: Callable[[View, int], Move] = import_module(module).choose
    return choose
