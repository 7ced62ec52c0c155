"""The `heuristic` bot for Stortok."""

from cardtable.bots.stortok.card_play import choose_move
from cardtable.bots.stortok.reading import as_it_stands, as_move
from cardtable.bots.stortok.style import stage, styles_for
from cardtable.v1.view_pb2 import Move, View


def choose(view: View, seed: int) -> Move:
    if not view.legal.cards:
        return Move(pick_up=True)
    table = as_it_stands(view)
    return as_move(view, choose_move(table, styles_for(table)[stage(table)]))
