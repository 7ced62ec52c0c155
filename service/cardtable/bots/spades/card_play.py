"""Rules of thumb for playing a card: first the aim, then the card that serves it.

They look at no hand but that of the seat to move, so a playout cannot cheat.
"""

from cardtable.bots.portable import count, lowest, portable
from cardtable.bots.spades.aim import wants_tricks
from cardtable.bots.spades.ducking import duck, lead_low
from cardtable.bots.spades.nils import (
    NO_CARD,
    can_trap,
    follow_to_cover,
    lead_to_cover,
    lead_to_trap,
    standing_nils,
)
from cardtable.bots.spades.style import Style
from cardtable.bots.spades.table import Table, legal_cards, partner_of
from cardtable.bots.spades.winning import cheapest, follow_to_win, lead_to_win


@portable
def choose_card(table: Table, style: Style) -> int:
    legal = legal_cards(table)
    if count(legal) == 1:
        return lowest(legal)
    seat, leading = table.turn, table.played == 0
    unseen = table.unplayed & ~table.hands[seat]
    nils = standing_nils(table)
    own_nil = nils >> seat & 1

    if own_nil:
        wanted = False
    elif nils >> partner_of(table, seat) & 1:
        if leading:
            return lead_to_cover(table, style, legal, unseen)
        card = follow_to_cover(table, legal, unseen)
        if card != NO_CARD:
            return card
        wanted = wants_tricks(table, style, unseen, nils)
        if not wanted:
            # High cards are kept to cover later tricks.
            return cheapest(table, style, legal, unseen)
    elif nils and leading:
        return lead_to_trap(table, style, legal, unseen, lowest(nils))
    elif nils and can_trap(table, unseen, lowest(nils)):
        wanted = False
    else:
        wanted = wants_tricks(table, style, unseen, nils)

    if wanted and leading:
        return lead_to_win(table, style, legal, unseen)
    if wanted:
        return follow_to_win(table, style, legal, unseen)
    if leading:
        return lead_low(table, style, legal, unseen)
    return duck(table, style, legal, unseen, own_nil)
