"""Rules of thumb for Stortok. They look at no hand but that of the seat to move."""

from cardtable.bots.portable import lowest, portable
from cardtable.bots.stortok.table import HIGH_TRUMP, PICK_UP, Table, legal_moves


@portable
def choose_move(table: Table) -> int:
    cheapest = lowest(legal_moves(table))
    if not table.leading and table.stock_size and table.pile[table.pile_size - 1] >= HIGH_TRUMP:
        return PICK_UP
    return cheapest
