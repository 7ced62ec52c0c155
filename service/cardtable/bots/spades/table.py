"""One hand of Spades, changed in place: the engine's rules in the form that playouts need."""

from dataclasses import dataclass, field

from cardtable.bots.portable import portable

CLUBS = (1 << 13) - 1
SPADES = CLUBS << 39
DECK = (1 << 52) - 1
TWO_OF_CLUBS = 1
TWO_OF_DIAMONDS = 1 << 13
NO_BID = -1
NO_BLIND_BID = -1
NO_LOSING_SCORE = -(10**9)


def _each_seat() -> list[int]:
    return [0, 0, 0, 0]


@dataclass(slots=True)
class Table:
    seats: int = 4
    # Seat `s` is on side `s % sides`.
    sides: int = 4
    two_of_clubs_leads: int = 0
    nil_bonus: int = 0
    # The tricks that a blind bid stands for.
    blind_bid: int = NO_BLIND_BID
    # The count of bags that costs; 0 if none does.
    bag_limit: int = 0
    target_score: int = 0
    losing_score: int = NO_LOSING_SCORE
    # How many more the rules allow after this one.
    hands_left: int = 0
    dealer: int = 0
    scores: list[int] = field(default_factory=_each_seat)
    bags: list[int] = field(default_factory=_each_seat)

    hands: list[int] = field(default_factory=_each_seat)
    # The cards that a seat's play has shown it not to hold.
    lacks: list[int] = field(default_factory=_each_seat)
    bids: list[int] = field(default_factory=_each_seat)
    blind: list[int] = field(default_factory=_each_seat)
    won: list[int] = field(default_factory=_each_seat)
    unplayed: int = 0
    # The trick on the table counts as left.
    tricks_left: int = 0
    turn: int = 0

    # The trick on the table: how many cards, the suit led, the best card and whose it is.
    played: int = 0
    led: int = 0
    best: int = 0
    winner: int = 0


@portable
def suit_of(card: int) -> int:
    return CLUBS << (card // 13 * 13)


@portable
def beaters(card: int) -> int:
    """The cards that would take a trick from this one."""
    return (suit_of(card) | SPADES) & (-2 << card)


@portable
def seat_after(table: Table, seat: int) -> int:
    return seat + 1 if seat + 1 < table.seats else 0


@portable
def partner_of(table: Table, seat: int) -> int:
    """A player without a partner is their own."""
    return seat ^ 2 if table.sides == 2 else seat


@portable
def is_nil(table: Table, seat: int) -> bool:
    return table.bids[seat] == 0 and (table.nil_bonus > 0 or table.blind[seat] > 0)


@portable
def highest_bid(table: Table) -> int:
    partner = partner_of(table, table.turn)
    return table.tricks_left - max(table.bids[partner], 0)


@portable
def start_play(table: Table) -> None:
    """Gives the turn to the first leader, once all have bid."""
    table.turn = seat_after(table, table.dealer)
    if table.two_of_clubs_leads:
        for seat in range(table.seats):
            if table.hands[seat] & TWO_OF_CLUBS:
                table.turn = seat


@portable
def spades_broken(table: Table) -> bool:
    return table.unplayed & SPADES != SPADES


@portable
def legal_cards(table: Table) -> int:
    hand = table.hands[table.turn]
    if table.played:
        allowed = hand & table.led
    elif table.two_of_clubs_leads and hand & TWO_OF_CLUBS:
        allowed = TWO_OF_CLUBS
    else:
        allowed = hand if spades_broken(table) else hand & ~SPADES
    return allowed if allowed else hand


@portable
def play(table: Table, card: int) -> None:
    seat, bit = table.turn, 1 << card
    if table.played == 0:
        table.led, table.best, table.winner = suit_of(card), card, seat
        if not spades_broken(table) and bit & SPADES:
            table.lacks[seat] |= DECK & ~SPADES
    else:
        # Arithmetic in place of branches, which a processor cannot predict here.
        table.lacks[seat] |= table.led * (bit & table.led == 0)
        wins = beaters(table.best) >> card & 1
        table.best += wins * (card - table.best)
        table.winner += wins * (seat - table.winner)
    table.hands[seat] &= ~bit
    table.unplayed &= ~bit
    table.played += 1
    table.turn = seat_after(table, seat)
    if table.played == table.seats:
        table.won[table.winner] += 1
        table.turn = table.winner
        table.played = 0
        table.tricks_left -= 1
