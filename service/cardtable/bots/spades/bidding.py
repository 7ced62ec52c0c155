"""Rules of thumb for bidding. They look at no hand but that of the seat to move."""

from math import exp

from cardtable.bots.portable import count, lowest, portable
from cardtable.bots.spades.standing import bag_pressure, deficit, may_be_last_hand, urgency
from cardtable.bots.spades.style import Style
from cardtable.bots.spades.table import CLUBS, SPADES, Table, highest_bid, is_nil, partner_of

ACE, KING, QUEEN, JACK, TEN = (1 << rank for rank in (12, 11, 10, 9, 8))


@portable
def choose_bid(table: Table, style: Style) -> int:
    tricks = expected_tricks(table, style)
    if table.nil_bonus and nil_gain(table, style, tricks) > 0:
        return 0
    least = 1 if table.nil_bonus else 0
    return min(max(int(tricks + 0.5), least), highest_bid(table))


def takes_blind_bid(table: Table) -> bool:
    """A blind bid loses points on average, so it is for when the game is all but lost."""
    hopeful = table.blind_bid == 0 and table.sides == 2 and not any(table.blind)
    return hopeful and may_be_last_hand(table, 40) and deficit(table) > 150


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

    ranks = hand >> 39
    length = count(ranks)
    tricks += style.spade * length + style.long_spade * max(length - usual_length, 0)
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
    hand = table.hands[table.turn]
    usual_length = table.tricks_left // 4
    risk = style.risk_base + style.risk_long_spade * max(count(hand & SPADES) - 3, 0)
    risk += style.risk_spade * count(hand & SPADES) + style.risk_urgency * urgency(table)
    for suit in range(4):
        ranks = hand >> 13 * suit & CLUBS
        if suit < 3:
            risk += style.risk_short_suit * max(usual_length - count(ranks), 0)
        # Only a side suit's lowest cards matter: there is time to throw the others away.
        for place in range(min(count(ranks), 5 if suit == 3 else 3)):
            height = max(lowest(ranks) - 2 * place, 0) / (12 - 2 * place)
            ranks &= ranks - 1
            if suit == 3:
                weight = style.risk_higher_spade if place else style.risk_lowest_spade
            elif place == 0:
                weight = style.risk_lowest
            else:
                weight = style.risk_second if place == 1 else style.risk_third
            risk += weight * height * height * height
    for seat in range(table.seats):
        if seat == table.turn or table.bids[seat] < 0:
            continue
        if seat != partner_of(table, table.turn):
            risk += style.risk_rival_overbid * _overbid(table, seat)
        elif table.bids[seat]:
            risk += style.risk_partner_overbid * _overbid(table, seat)
        else:
            risk += style.risk_partner_nil
    chance = 0.0 if hand >> 39 & ACE else exp(-max(risk, 0.0))
    return table.nil_bonus * (2 * chance - 1) - style.nil_cost * max(tricks, 0.0)


@portable
def _overbid(table: Table, seat: int) -> float:
    """How far a bid is above the usual, within limits, since a wild bid says little."""
    return min(table.bids[seat] - (table.tricks_left - 1) / table.seats, 4.0)
