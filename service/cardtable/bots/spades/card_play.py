"""Rules of thumb for playing a card: first the aim, then the card that serves it.

They look at no hand but that of the seat to move, so a playout cannot cheat.
"""

from cardtable.bots.portable import count, highest, lowest, portable
from cardtable.bots.spades.ducking import duck, lead_low
from cardtable.bots.spades.style import Style
from cardtable.bots.spades.table import (
    CLUBS,
    SPADES,
    Table,
    beaters,
    is_nil,
    legal_cards,
    partner_of,
)
from cardtable.bots.spades.winning import follow_to_win, lead_to_win


@portable
def choose_card(table: Table, style: Style) -> int:
    legal = legal_cards(table)
    if count(legal) == 1:
        return lowest(legal)
    seat = table.turn
    partner = partner_of(table, seat)
    unseen = table.unplayed & ~table.hands[seat]
    nils = 0
    for other in range(table.seats):
        if is_nil(table, other) and table.won[other] == 0:
            nils |= 1 << other

    if nils >> seat & 1:
        wanted = False
    else:
        if nils >> partner & 1:
            card = _cover_nil(table, style, legal, unseen)
            if card >= 0:
                return card
        wanted = _wants_tricks(table, style, unseen)
        rival_nils = nils & ~(1 << partner)
        if rival_nils and _can_trap(table, style, lowest(rival_nils), unseen):
            if table.played == 0:
                return lead_low(legal, unseen, table.lacks[lowest(rival_nils)])
            wanted = False

    if table.played == 0:
        return lead_to_win(table, style, legal, unseen) if wanted else lead_low(legal, unseen, 0)
    if wanted:
        return follow_to_win(table, style, legal, unseen)
    return duck(table, legal, unseen, nils >> seat & 1)


@portable
def _wants_tricks(table: Table, style: Style, unseen: int) -> bool:
    """Whether a trick helps to make the contract or to set another, rather than being a bag."""
    own_need = rivals_need = 0
    for side in range(table.sides):
        need = 0
        for seat in range(side, table.seats, table.sides):
            if not is_nil(table, seat):
                need += table.bids[seat] - table.won[seat]
        if 0 < need <= table.tricks_left:
            if side == table.turn or side == partner_of(table, table.turn):
                own_need = need
            else:
                rivals_need += need
    spare = table.tricks_left - own_need - rivals_need
    if not table.bag_limit:
        return True
    if rivals_need and spare <= style.spare_to_set:
        return True
    top_spades = table.hands[table.turn] & SPADES & (-1 << highest(unseen & SPADES | 1))
    return own_need > (count(top_spades) if spare > style.spare_to_duck else 0)


@portable
def _has_played(table: Table, seat: int) -> bool:
    behind = table.turn - seat
    return (behind if behind > 0 else behind + table.seats) <= table.played


@portable
def _can_trap(table: Table, style: Style, nil: int, unseen: int) -> bool:
    """Whether playing low might leave this trick to a rival's nil."""
    if table.played == 0:
        return True
    if _has_played(table, nil):
        return table.winner == nil
    above = unseen & ~table.lacks[nil] & table.led & beaters(table.best)
    return count(above) > style.traps_above


@portable
def _cover_nil(table: Table, style: Style, legal: int, unseen: int) -> int:
    """The card that keeps this trick from the partner's nil, or -1 if none is called for."""
    partner = partner_of(table, table.turn)
    theirs = unseen & ~table.lacks[partner]
    if table.played == 0:
        choice, least_danger = -1, 99
        for suit in range(4):
            cards = legal & CLUBS << 13 * suit
            if cards:
                card = highest(cards)
                in_suit = theirs & CLUBS << 13 * suit
                danger = 4 * count(in_suit >> card) - min(count(cards), 3)
                if danger < least_danger:
                    choice, least_danger = card if in_suit else lowest(cards), danger
        return choice
    winners = legal & beaters(table.best)
    if not winners:
        return -1
    if _has_played(table, partner):
        return lowest(winners) if table.winner == partner else -1
    if count(theirs & table.led & beaters(table.best)) <= style.shields_below:
        return -1
    return highest(winners) if winners & table.led else lowest(winners)
