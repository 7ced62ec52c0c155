"""What the learned policy sees of a position and of each card: no hand but that of the mover.

Each feature is a small number, and any past 15 counts as 15. After any change here, run
`make train-bots`, with `ARGS=--afresh` if features were added or removed.
"""

from cardtable.bots.portable import count, highest, lowest, portable
from cardtable.bots.spades.bidding import sure_tricks
from cardtable.bots.spades.nils import has_played, standing_nils
from cardtable.bots.spades.standing import shortfall, tricks_needed
from cardtable.bots.spades.table import (
    SPADES,
    SUITS,
    Table,
    beaters,
    is_nil,
    may_lead_spades,
    partner_of,
    rivals_of,
    seat_after,
    side_of,
    suit_of,
)

POSITION_FEATURES = 25
FEATURES = POSITION_FEATURES + 11
NOT_APPLICABLE = 15


@portable
def position_features(table: Table) -> tuple[int, ...]:
    seat, tricks_left = table.turn, table.tricks_left
    hand, partner = table.hands[seat], partner_of(table, seat)
    unseen = table.unplayed & ~hand
    left, across, right = _neighbours(table)
    nils = standing_nils(table)
    rival_nils = nils & rivals_of(table, seat)

    need = tricks_needed(table, seat)
    own_need, rivals_need = (
        _within_reach(table, need),
        _within_reach(table, tricks_needed(table, left)),
    )
    if table.sides > 2:
        rivals_need += _within_reach(table, tricks_needed(table, right))
    if table.sides > 3:
        rivals_need += _within_reach(table, tricks_needed(table, across))
    # A master is the best card left in its suit, a second is next to it, and an exit is so low
    # that at most one unseen card is lower.
    masters = seconds = exits = ruffs = 0
    for suit in SUITS:
        own, others = hand & suit, unseen & suit
        top = highest(others | 1)
        masters += count(own >> top)
        seconds += count((own & (1 << top) - 1) >> highest(others & ~(1 << top) | 1))
        rest = others & others - 1
        exits += count(own & (rest & -rest) - 1) * (others != 0)
        ruffs += max(_share(table, others) - count(own), 0) * (suit != SPADES)
    sure, spades = sure_tricks(table, hand), count(hand & SPADES)
    side_masters = masters - count((hand & SPADES) >> highest(unseen & SPADES | 1))
    likely = sure + side_masters + (seconds + min(ruffs, spades - sure)) // 2

    holder = trick = 0
    overtakers = NOT_APPLICABLE
    if table.played:
        holder = 1 if table.winner == partner else 2 + (tricks_needed(table, table.winner) > 0)
        trick = (nils >> table.winner & 1) * (1 + (table.winner == partner))
        trick += 3 * (1 + (table.best >= lowest(SPADES)) + (table.led == SPADES))
        overtakers = count(unseen & table.led & beaters(table.best))
    partners_nil = _nil_in_trick(table, partner) if partner != seat and nils >> partner & 1 else 0
    rivals_nil = _nil_in_trick(table, lowest(rival_nils)) if rival_nils else 0

    return (
        table.sides - 2,
        4 * (table.seats - 1 - table.played) + holder,
        trick,
        overtakers,
        4 * partners_nil + rivals_nil,
        tricks_left,
        max(need + 3, 1) if need <= tricks_left else 0,
        tricks_left - need if own_need else NOT_APPLICABLE,
        max(need - masters + 7, 0),
        rivals_need,
        max(tricks_left - own_need - rivals_need + 5, 0),
        _progress(table, seat),
        _progress(table, left),
        _progress(table, across) if table.seats == 4 else NOT_APPLICABLE,
        _progress(table, right),
        _room_for_bags(table, seat),
        _room_for_bags(table, left),
        spades,
        count(unseen & SPADES),
        _voids(table, lowest(SPADES)) + 8 * may_lead_spades(table),
        max(need - sure + 4, 0),
        max(need - likely + 7, 0),
        exits,
        4 * min(seconds, 3) + min(ruffs, 3),
        4 * min(sure, 3) + min(spades - sure, 3),
    )


@portable
def card_features(table: Table, card: int) -> tuple[int, ...]:
    suit, bit, hand = suit_of(card), 1 << card, table.hands[table.turn]
    own, others = hand & suit, table.unplayed & ~hand & suit
    is_spade = suit == SPADES
    winners = own & beaters(table.best) if table.played else own
    wins = winners >> card & 1
    manner = 0 if table.played == 0 else 1 if suit == table.led else 2
    above = count(others >> card)
    # The bottom and top two cards of the holding; a single card stands for its own neighbour.
    bottom, top = lowest(own), highest(own)
    next_bottom = lowest(own & own - 1 | 1 << top)
    next_top = highest(own & ~(1 << top) | 1 << bottom)
    losers = own & ~winners
    equals = count((own & (others >> card << card) - 1 & ~(others >> card << card)) >> card)
    return (
        4 * manner + 2 * is_spade + wins,
        min(above, 7) + 8 * wins,
        min(count(others) - above, 7) + 8 * wins,
        (card == bottom)
        + 2 * (card == top)
        + 4 * (winners & -winners == bit)
        + 8 * (losers >> card == 1),
        min(count(own), 7) + 8 * is_spade,
        count(others),
        _voids(table, card) + 8 * is_spade,
        4 * min(count(others >> top), 3) + min(count(others >> next_top), 3),
        4 * min(count(others & (1 << bottom) - 1), 3)
        + min(count(others & (1 << next_bottom) - 1) // 2, 3),
        4 * min(equals - 1, 3) + min(count(own >> card) - equals, 3),
        4 * _ruffers_to_come(table, card) + min(_share(table, others), 3),
    )


@portable
def _neighbours(table: Table) -> tuple[int, int, int]:
    """The seats to the left, across and to the right. Of three, the empty fourth is across."""
    left = seat_after(table, table.turn)
    if table.seats == 3:
        return left, 3, seat_after(table, left)
    return left, table.turn ^ 2, left ^ 2


@portable
def _voids(table: Table, card: int) -> int:
    """Which neighbours are known to lack the card's suit."""
    left, across, right = _neighbours(table)
    lacks = table.lacks
    return (
        (lacks[left] >> card & 1) + 2 * (lacks[across] >> card & 1) + 4 * (lacks[right] >> card & 1)
    )


@portable
def _ruffers_to_come(table: Table, card: int) -> int:
    """Who is still to play and may trump this trick: 1 for any rival, plus 2 for the partner."""
    led = table.led if table.played else suit_of(card)
    seat, found = table.turn, 0
    for _ in range(table.seats - 1 - table.played):
        seat = seat_after(table, seat)
        if table.lacks[seat] & led and table.unplayed & SPADES & ~table.lacks[seat]:
            found |= 2 if seat == partner_of(table, table.turn) else 1
    return found


@portable
def _share(table: Table, cards: int) -> int:
    """Each other seat's even share of the cards. Constant divisors compile to faster code."""
    return count(cards) // 3 if table.seats == 4 else count(cards) // 2


@portable
def _within_reach(table: Table, need: int) -> int:
    return need if 0 < need <= table.tricks_left else 0


@portable
def _progress(table: Table, seat: int) -> int:
    """A nil that stands, one that is lost, or else how far the seat is from its own bid."""
    if is_nil(table, seat):
        return min(table.won[seat], 1)
    return max(shortfall(table, seat) + 4, 2)


@portable
def _nil_in_trick(table: Table, nil: int) -> int:
    if table.played == 0:
        return 2
    return 1 if has_played(table, nil) else 2 + (table.lacks[nil] & table.led != 0)


@portable
def _room_for_bags(table: Table, seat: int) -> int:
    """The overtricks that the seat's side may still take before one costs."""
    if not table.costly_bag:
        return NOT_APPLICABLE
    bags = table.bags[side_of(table, seat)] + max(-tricks_needed(table, seat), 0)
    room = table.costly_bag - bags
    return min(room if room > 0 else max(room + table.bag_limit, 1), NOT_APPLICABLE - 1)
