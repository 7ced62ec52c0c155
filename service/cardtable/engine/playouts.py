"""Playing a hand or deal out at random, in any game."""

from random import Random
from typing import Any

from cardtable.engine.game import AnyGame
from cardtable.v1.moves import legal_moves
from cardtable.v1.view_pb2 import Legal


def random_playout(game: AnyGame, state: Any, rng: Random) -> list[int]:
    """Each seat's points once random moves have finished this hand or deal."""
    while (seat := state.turn) is not None:
        if (points := game.quick_playout(state, rng)) is not None:
            return points
        game.list_moves(state, seat, legal := Legal())
        moves = legal_moves(legal)
        state = game.apply(state, seat, moves[int(rng.random() * len(moves))]).state
    return list(state.points)
