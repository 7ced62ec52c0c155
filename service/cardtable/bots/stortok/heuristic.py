"""The `heuristic` bot for Stortok."""

from cardtable.bots.stortok.card_play import choose_move
from cardtable.bots.stortok.reading import as_it_stands, as_move
from cardtable.v1.view_pb2 import Move, View


def choose(view: View, seed: int) -> Move:
    return as_move(view, choose_move(as_it_stands(view)))
