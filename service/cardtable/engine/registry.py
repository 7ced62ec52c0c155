"""Every game, by the name of its arm in the protos."""

from collections.abc import Mapping
from types import MappingProxyType

from cardtable.engine.game import AnyGame
from cardtable.engine.spades.game import Spades
from cardtable.engine.stortok.game import Stortok

_ALL: tuple[AnyGame, ...] = (Spades(), Stortok())

GAMES: Mapping[str, AnyGame] = MappingProxyType({game.name: game for game in _ALL})
