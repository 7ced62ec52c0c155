"""One deal of Stortok, changed in place: the engine's rules in the form that playouts need.

Cards are numbered by strength: 0 to 17 are the two plain suits, interleaved, 18 to 26 the low
trumps and 27 to 35 the high ones. So the lowest bit of a hand is its weakest card.
"""

from dataclasses import dataclass, field

from cardtable.bots.portable import count, portable

LOW_TRUMP = 18
HIGH_TRUMP = 27
DECK = (1 << 36) - 1
TRUMPS = DECK & (-1 << LOW_TRUMP)
FIRST_PLAIN_SUIT = 0b01_01_01_01_01_01_01_01_01
# A move is a card's number, or this.
PICK_UP = 36
STALL_LIMIT = 50


@dataclass(slots=True)
class Table:
    seats: int = 2
    plain_follows_suit: int = 0
    pick_up_ends_trick: int = 0
    draw_only_below_five: int = 0
    open_pile: int = 0

    hands: list[int] = field(default_factory=lambda: [0] * 5)
    hand_sizes: list[int] = field(default_factory=lambda: [0] * 5)
    # The cards that everyone saw a seat pick up.
    known: list[int] = field(default_factory=lambda: [0] * 5)
    # Drawn from the end.
    stock: list[int] = field(default_factory=lambda: [0] * 36)
    stock_size: int = 0
    pile: list[int] = field(default_factory=lambda: [0] * 36)
    pile_size: int = 0
    # The cards in the hands and the stock.
    unplayed: int = 0

    turn: int = 0
    leading: int = 0
    # Sets of seats: those with cards, and those that have played to the trick.
    holding: int = 0
    played: int = 0
    stall_count: int = 0


@portable
def beaters(table: Table, card: int) -> int:
    if card >= LOW_TRUMP:
        return DECK & (-2 << card)
    higher = DECK & (-2 << (card | 1))
    if table.plain_follows_suit:
        return higher & (TRUMPS | FIRST_PLAIN_SUIT << (card & 1))
    return higher


@portable
def legal_moves(table: Table) -> int:
    hand = table.hands[table.turn]
    if table.leading:
        return hand
    return hand & beaters(table, table.pile[table.pile_size - 1]) | 1 << PICK_UP


@portable
def seat_after(table: Table, seat: int) -> int:
    """The next seat that holds cards."""
    while True:
        seat = seat + 1 if seat + 1 < table.seats else 0
        if table.holding >> seat & 1:
            return seat


@portable
def is_over(table: Table) -> bool:
    return count(table.holding) < 2


@portable
def make_move(table: Table, move: int) -> None:
    table.stall_count += 1
    if move == PICK_UP:
        _pick_up(table)
    else:
        _play(table, move)


@portable
def _pick_up(table: Table) -> None:
    seat = table.turn
    table.pile_size -= 1
    if table.stall_count > STALL_LIMIT:
        table.stall_count = 0
    else:
        card = 1 << table.pile[table.pile_size]
        table.hands[seat] |= card
        table.known[seat] |= card
        table.unplayed |= card
        table.hand_sizes[seat] += 1
    if table.pick_up_ends_trick and table.pile_size:
        table.pile_size = 0
        table.stall_count = 0
    if table.pile_size == 0:
        table.leading = 1
        table.played = 0
    table.turn = seat_after(table, seat)


@portable
def _play(table: Table, card: int) -> None:
    seat = table.turn
    table.hands[seat] &= ~(1 << card)
    table.known[seat] &= ~(1 << card)
    table.unplayed &= ~(1 << card)
    table.hand_sizes[seat] -= 1
    table.pile[table.pile_size] = card
    table.pile_size += 1
    table.played |= 1 << seat
    table.leading = 0
    if table.stock_size and not (table.draw_only_below_five and table.hand_sizes[seat] >= 5):
        table.stock_size -= 1
        table.hands[seat] |= 1 << table.stock[table.stock_size]
        table.hand_sizes[seat] += 1
        table.stall_count = 0
    if table.hand_sizes[seat] == 0:
        table.holding &= ~(1 << seat)
        table.stall_count = 0
    if not table.holding & ~table.played:
        table.played = 0
        table.leading = 1
        if not table.open_pile:
            table.pile_size = 0
            table.stall_count = 0
    if not table.leading or table.hand_sizes[seat] == 0:
        table.turn = seat_after(table, seat)
