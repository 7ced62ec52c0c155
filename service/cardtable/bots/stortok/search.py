"""The `search` bot for Stortok."""

from functools import partial

from cardtable.bots.compiler import records
from cardtable.bots.dice import seeded
from cardtable.bots.halving import best_move
from cardtable.bots.stortok.card_play import choose_move
from cardtable.bots.stortok.kernel import ROWS, rate_moves
from cardtable.bots.stortok.reading import as_it_stands, as_move
from cardtable.bots.stortok.style import stage, styles_for
from cardtable.bots.stortok.table import PICK_UP, Table, legal_moves
from cardtable.v1.view_pb2 import Move, View

PLAYOUTS = 3000


def choose(view: View, seed: int, playouts: int = PLAYOUTS) -> Move:
    table = as_it_stands(view)
    usual = choose_move(table, styles_for(table)[stage(table)])
    others = legal_moves(table) & ~(1 << usual)
    moves = [usual, *(move for move in range(PICK_UP + 1) if others >> move & 1)]
    return as_move(view, _best(table, moves, playouts, seed))


def warm_up() -> None:
    _best(Table(), [0, 1], 0, 0)


def _best(table: Table, moves: list[int], playouts: int, seed: int) -> int:
    arrays = records(table, length=ROWS), records(*styles_for(table)), records(seeded(seed))
    return best_move(moves, playouts, partial(rate_moves, *arrays))
