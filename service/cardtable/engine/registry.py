"""Every game, by the name of its arm in the protos."""

from collections.abc import Mapping
from types import MappingProxyType

from cardtable.engine.errors import Refusal, quoted, wrong_type
from cardtable.engine.game import AnyGame
from cardtable.engine.spades.game import Spades
from cardtable.engine.stortok.game import Stortok
from cardtable.engine.wording import listed

GAMES: Mapping[str, AnyGame] = MappingProxyType({game.name: game for game in (Spades(), Stortok())})


def game_named(name: str) -> AnyGame:
    if not isinstance(name, str):
        raise wrong_type("game", f"the text {listed(GAMES)}", name)
    if name not in GAMES:
        message = f"There is no game {quoted(name)}. Choose {listed(GAMES)}."
        raise Refusal("INVALID_REQUEST", message)
    return GAMES[name]
