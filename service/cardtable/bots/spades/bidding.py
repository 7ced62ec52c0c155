"""Rules of thumb for bidding. They look at no hand but that of the seat to move."""

from math import exp

from cardtable.bots.portable import count, highest, lowest, portable
from cardtable.bots.spades.nil_risk import hand_risk, riskiest_card
from cardtable.bots.spades.standing import (
    all_but_won,
    bag_pressure,
    deficit,
    may_be_last_hand,
    urgency,
)
from cardtable.bots.spades.style import Style
from cardtable.bots.spades.table import (
    CLUBS,
    LOWEST_SPADE,
    NIL,
    NO_BID,
    SPADES,
    SUICIDE,
    Table,
    is_nil,
    legal_bids,
    partner_of,
    pass_count,
)

ACE, KING, QUEEN, JACK, TEN = (1 << rank for rank in (12, 11, 10, 9, 8))


@portable
def choose_bid(table: Table, style: Style) -> int:
    legal = legal_bids(table)
    if count(legal) == 1:
        return lowest(legal)
    tricks = expected_tricks(table, style)
    bid = ordinary_bid(table, style, tricks)
    if table.nil_bonus and legal & NIL and nil_gain(table, style, tricks) > 0:
        return bid if nil_is_needless(table, bid, tricks) else 0
    return bid


@portable
def ordinary_bid(table: Table, style: Style, tricks: float) -> int:
    """The legal bid, nil apart, that suits a hand worth so many tricks."""
    bid = max(int(tricks + 0.5), sure_tricks(table, table.hands[table.turn]))
    earlier = table.bids[partner_of(table, table.turn)]
    if table.ten_for_200 and (earlier != NO_BID or table.sides > 2):
        to_ten = 10 - max(earlier, 0)
        if tricks + style.stretch_to_ten >= to_ten:
            # A bid above ten earns nothing more, unless it is for every trick.
            sweeps = table.boston and bid + max(earlier, 0) >= table.tricks_left
            bid = bid if sweeps else max(to_ten, bid - 1)
    numbers = numbered_bids(table)
    return min(max(bid, lowest(numbers)), highest(numbers))


@portable
def nil_is_needless(table: Table, bid: int, tricks: float) -> bool:
    """Whether a bid within reach would win the game, so that a nil could only lose points."""
    return bid <= max(tricks, 0.0) + 1 and table.bidding != SUICIDE and all_but_won(table, bid)


def takes_blind_bid(table: Table) -> bool:
    """A blind bid loses points on average, so it is for when the game is all but lost."""
    hopeful = table.blind_bid == 0 and table.sides == 2 and not any(table.blind)
    return hopeful and may_be_last_hand(table, 40) and deficit(table) > 150


@portable
def sure_tricks(table: Table, hand: int) -> int:
    """The tricks that a hand's spades will take however the cards lie and are played."""
    spades, others = hand & SPADES, table.unplayed & ~hand
    sure = 0
    while spades:
        sure = max(sure, count(spades) - count(others >> lowest(spades)))
        spades &= spades - 1
    return sure


@portable
def expected_tricks(table: Table, style: Style) -> float:
    hand = table.hands[table.turn]
    usual_length = table.tricks_left // 4
    tricks = style.base + style.near_bag_limit * bag_pressure(table)
    tricks += style.urgency * urgency(table)
    shortness = voids = 0
    for suit in range(3):
        ranks = hand >> 13 * suit & CLUBS
        length = count(ranks)
        shortness += max(usual_length - length, 0)
        voids += length == 0
        honours = 0
        if ranks & ACE:
            tricks += style.ace
        if ranks & KING and length > 1:
            tricks += style.king
            honours += 1
        if ranks & QUEEN and length > 2:
            tricks += style.queen
            honours += 1
        tricks += style.jack_or_ten * count(ranks & (JACK | TEN))
        tricks += style.touching_honours * max(count(ranks & (ACE | KING | QUEEN)) - 1, 0)
        tricks += style.honour_in_long_suit * honours * min(max(length - usual_length, 0), 3)

    # With jokers, the five highest spades stand for the honours, and length is more common.
    extra = count(table.deck & SPADES) - 13
    ranks, length = hand >> LOWEST_SPADE + extra, count(hand & SPADES)
    weighed_length = length - extra / table.seats
    tricks += style.spade * weighed_length
    tricks += style.long_spade * max(weighed_length - usual_length, 0.0)
    if ranks & ACE:
        tricks += style.spade_ace
    if ranks & KING:
        tricks += style.spade_king * min(length, 2) / 2
    if ranks & QUEEN:
        tricks += style.spade_queen * min(length, 3) / 3
    tricks += style.spade_jack_or_ten * count(ranks & (JACK | TEN)) * min(length, 4) / 4
    tricks += style.ruff * min(shortness, length - count(ranks & (ACE | KING)))
    tricks += style.side_void * min(voids, length)

    for seat in range(table.seats):
        if seat == table.turn or table.bids[seat] < 0:
            continue
        is_partner = seat == partner_of(table, table.turn)
        if is_nil(table, seat):
            tricks += style.partner_nil if is_partner else style.rival_nil
        elif not table.blind[seat]:
            weight = style.partner_overbid if is_partner else style.rival_overbid
            tricks += style.earlier_bidder + weight * _overbid(table, seat)
    return tricks


@portable
def nil_gain(table: Table, style: Style, tricks: float) -> float:
    """The points by which a nil is expected to beat an ordinary bid."""
    gain = table.nil_bonus * (2 * nil_chance(table, style, table.nil_pass) - 1)
    numbers = numbered_bids(table)
    gain -= style.nil_cost * min(max(tricks, 0.0), highest(numbers))
    gain += style.overbid_cost * max(lowest(numbers) - max(tricks, 1.0), 0.0)
    binding = table.min_bid or table.bidding == SUICIDE
    if binding and table.sides == 2 and table.bids[table.turn ^ 2] == NO_BID:
        gain += style.nil_binds_partner
    return gain


@portable
def nil_chance(table: Table, style: Style, passes: int) -> float:
    """The chance of taking no trick, after passing so many cards."""
    hand, partner = table.hands[table.turn], partner_of(table, table.turn)
    if partner != table.turn and is_nil(table, partner) and pass_count(table, partner):
        # A side exchanges once, so two nil bidders would only swap their dangerous cards.
        return 0.0
    for _ in range(passes):
        hand &= ~(1 << riskiest_card(table, style, hand))
    if sure_tricks(table, hand):
        return 0.0
    risk = hand_risk(table, style, hand) + style.risk_urgency * urgency(table)
    for seat in range(table.seats):
        if seat == table.turn or table.bids[seat] < 0:
            continue
        if seat != partner:
            risk += style.risk_rival_overbid * _overbid(table, seat)
        elif table.bids[seat]:
            risk += style.risk_partner_overbid * _overbid(table, seat)
        else:
            risk += style.risk_partner_nil
    return exp(-max(risk, 0.0))


@portable
def numbered_bids(table: Table) -> int:
    """The legal bids other than nil, which never have a gap between them."""
    legal = legal_bids(table)
    return legal & ~NIL if table.nil_bonus and legal != NIL else legal


@portable
def _overbid(table: Table, seat: int) -> float:
    """How far a bid is above the usual, within limits, since a wild bid says little."""
    return min(table.bids[seat] - (table.tricks_left - 1) / table.seats, 4.0)
