"""One hand of Spades, changed in place: the engine's rules in the form that playouts need.

Cards are numbered by suit and then by strength, with 13 places for each side suit and 16 for the
spades. So jokers and promoted deuces are just more spades, and only `reading` knows their names.
"""

from dataclasses import dataclass, field

from cardtable.bots.portable import count, portable

LOWEST_SPADE = 39
CLUBS = (1 << 13) - 1
SPADES = (1 << 16) - 1 << LOWEST_SPADE
SUITS = (CLUBS, CLUBS << 13, CLUBS << 26, SPADES)
_SUIT_BOTTOMS = sum(suit & -suit for suit in SUITS)
FREE, MIRROR, WHIZ, SUICIDE = range(4)
NIL = 1 << 0
NOBODY = -1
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
    deck: int = 0
    # The set of the one card that must lead the first trick; empty if the dealer's left leads.
    opener: int = 0
    nil_bonus: int = 0
    # The tricks that a blind bid stands for.
    blind_bid: int = NO_BLIND_BID
    # The count of bags that costs; 0 if none does.
    costly_bag: int = 0
    target_score: int = 0
    losing_score: int = NO_LOSING_SCORE

    # The house rules, as `SpadesRules` describes them.
    bidding: int = FREE
    min_bid: int = 0
    ten_for_200: int = 0
    boston: int = 0
    nil_pass: int = 0
    blind_nil_pass: int = 0
    blind_nil_bonus: int = 200
    bag_limit: int = 10
    must_break_spades: int = 1
    failed_nil_helps: int = 0

    # How many more the rules allow after this one.
    hands_left: int = 0
    dealer: int = 0
    scores: list[int] = field(default_factory=_each_seat)
    bags: list[int] = field(default_factory=_each_seat)
    # The side that has won by bidding and taking every trick.
    boston_side: int = NOBODY

    hands: list[int] = field(default_factory=_each_seat)
    # The cards that a seat's play has shown it not to hold.
    lacks: list[int] = field(default_factory=_each_seat)
    bids: list[int] = field(default_factory=_each_seat)
    blind: list[int] = field(default_factory=_each_seat)
    # How many cards each seat has given to its partner.
    passed: list[int] = field(default_factory=_each_seat)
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
    return SPADES if card >= LOWEST_SPADE else CLUBS << (card // 13 * 13)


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
def side_of(table: Table, seat: int) -> int:
    return seat & 1 if table.sides == 2 else seat


@portable
def rivals_of(table: Table, seat: int) -> int:
    """The set of seats on other sides."""
    return (1 << table.seats) - 1 & ~(1 << seat | 1 << partner_of(table, seat))


@portable
def is_nil(table: Table, seat: int) -> bool:
    return table.bids[seat] == 0 and (table.nil_bonus > 0 or table.blind[seat] > 0)


@portable
def legal_bids(table: Table) -> int:
    """A set of numbers, in which `NIL` is the bid of 0."""
    partner = partner_of(table, table.turn)
    earlier = table.bids[partner]
    most = table.tricks_left - max(earlier, 0)
    in_range = (2 << most) - 1
    if table.bidding == SUICIDE:
        high = in_range & -1 << 4
        return NIL | high if earlier == NO_BID else NIL if earlier else high
    if table.bidding != FREE:
        spades = 1 << min(count(table.hands[table.turn] & SPADES), most)
        return spades | NIL if table.bidding == WHIZ else spades
    if partner == table.turn:
        return in_range & -1 << table.min_bid | NIL * (table.nil_bonus > 0)
    return in_range if earlier == NO_BID else in_range & -1 << max(table.min_bid - earlier, 0)


@portable
def pass_count(table: Table, seat: int) -> int:
    """The cards that the seat's nil lets it exchange."""
    return table.blind_nil_pass if table.blind[seat] else table.nil_pass


@portable
def next_giver(table: Table) -> int:
    """The seat that is to pass a card, once all have bid; `NOBODY` when the passing is over."""
    seat, settled = table.dealer, 0
    for _ in range(table.seats):
        seat = seat_after(table, seat)
        cards = pass_count(table, seat)
        if cards and table.bids[seat] == 0 and not settled >> seat % 2 & 1:
            settled |= 1 << seat % 2
            if table.passed[seat ^ 2] < cards:
                return seat if table.passed[seat] < cards else seat ^ 2
    return NOBODY


@portable
def give(table: Table, card: int) -> None:
    table.hands[table.turn] &= ~(1 << card)
    table.hands[table.turn ^ 2] |= 1 << card
    table.passed[table.turn] += 1


@portable
def start_play(table: Table) -> None:
    """Gives the turn to the first leader, once the bidding and passing are over."""
    table.turn = seat_after(table, table.dealer)
    for seat in range(table.seats):
        if table.hands[seat] & table.opener:
            table.turn = seat


@portable
def may_lead_spades(table: Table) -> bool:
    return (table.deck ^ table.unplayed) & SPADES != 0 or not table.must_break_spades


@portable
def legal_cards(table: Table) -> int:
    hand = table.hands[table.turn]
    if table.played:
        allowed = hand & table.led
    elif hand & table.opener:
        allowed = table.opener
    else:
        allowed = hand if may_lead_spades(table) else hand & ~SPADES
    return allowed if allowed else hand


@portable
def distinct_cards(table: Table, cards: int) -> int:
    """Of the mover's cards that do the same work, with none in play between them, the lowest."""
    dividers = table.unplayed & ~table.hands[table.turn] | (table.played > 0) << table.best
    gaps = ~(cards | dividers | _SUIT_BOTTOMS)
    # Adding carries each card's bit up through a gap, to the next card that matters.
    return cards & ~((cards << 1) + gaps & ~_SUIT_BOTTOMS)


@portable
def play(table: Table, card: int) -> None:
    seat, bit = table.turn, 1 << card
    if table.played == 0:
        table.led, table.best, table.winner = suit_of(card), card, seat
        if bit & SPADES and not may_lead_spades(table):
            table.lacks[seat] |= ~SPADES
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
