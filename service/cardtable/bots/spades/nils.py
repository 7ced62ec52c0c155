"""Rules of thumb for covering a partner's nil and for breaking a rival's."""

from cardtable.bots.portable import count, highest, lowest, portable
from cardtable.bots.spades.style import Style
from cardtable.bots.spades.table import SPADES, SUITS, Table, beaters, is_nil, partner_of, rivals_of

NO_CARD = -1


@portable
def standing_nils(table: Table) -> int:
    """The set of seats that bid nil and have taken no trick."""
    nils = 0
    for seat in range(table.seats):
        if table.won[seat] == 0 and is_nil(table, seat):
            nils |= 1 << seat
    return nils


@portable
def lead_to_cover(table: Table, style: Style, legal: int, unseen: int) -> int:
    theirs = unseen & ~table.lacks[partner_of(table, table.turn)]
    choice, most_merit = NO_CARD, -1e9
    for suit in SUITS:
        cards = legal & suit
        if not cards:
            continue
        card = highest(cards)
        above, below = count((theirs & suit) >> card), count(theirs & suit & (1 << card) - 1)
        merit = style.cover_length * count(cards) + style.cover_spade * (suit == SPADES)
        if not theirs & suit:
            card = lowest(cards)
            merit += style.cover_void
        elif above == 0:
            merit += style.cover_master + style.cover_master_unseen * below
        else:
            merit += style.cover_above * above + style.cover_exposed * above / (above + below)
        if merit > most_merit:
            choice, most_merit = card, merit
    return choice


@portable
def follow_to_cover(table: Table, legal: int, unseen: int) -> int:
    """The card that keeps this trick from the partner's nil, if one is called for."""
    partner = partner_of(table, table.turn)
    winners = legal & beaters(table.best)
    if not winners:
        return NO_CARD
    if has_played(table, partner):
        return lowest(winners) if table.winner == partner else NO_CARD
    if not _may_overtake(table, unseen, partner):
        return NO_CARD
    return highest(winners) if winners & table.led else lowest(winners)


@portable
def lead_to_trap(table: Table, style: Style, legal: int, unseen: int, nil: int) -> int:
    """The low lead that a rival's nil is least likely to get under."""
    theirs, cover = unseen & ~table.lacks[nil], partner_of(table, nil)
    choice, most_merit = NO_CARD, -1e9
    for suit in SUITS:
        cards = legal & suit
        if not cards:
            continue
        card = lowest(cards)
        above, below = count((theirs & suit) >> card), count(theirs & suit & (1 << card) - 1)
        merit = style.trap_length * count(cards) + style.trap_spade * (suit == SPADES)
        if above:
            merit += style.trap_above * above + style.trap_below * below
            merit += style.trap_lowest * (below == 0)
            merit += style.trap_cover_void * (table.lacks[cover] >> card & 1)
        else:
            merit += style.trap_hopeless if theirs & suit else style.trap_void
        if merit > most_merit:
            choice, most_merit = card, merit
    return choice


@portable
def rival_nil_is_winning(table: Table, nils: int) -> bool:
    """Whether a rival's nil is winning the trick, and ducking it cannot cost the partner's nil."""
    if not table.played or not (nils & rivals_of(table, table.turn)) >> table.winner & 1:
        return False
    partner = partner_of(table, table.turn)
    if not nils >> partner & 1 or has_played(table, partner):
        return True
    return not _may_overtake(table, table.unplayed & ~table.hands[table.turn], partner)


@portable
def may_be_trapped(table: Table, unseen: int, nil: int) -> bool:
    """Whether a nil that is still to play might have to overtake the trick as it stands."""
    return not has_played(table, nil) and _may_overtake(table, unseen, nil)


@portable
def _may_overtake(table: Table, unseen: int, seat: int) -> bool:
    return unseen & ~table.lacks[seat] & table.led & beaters(table.best) != 0


@portable
def has_played(table: Table, seat: int) -> bool:
    behind = table.turn - seat
    return (behind if behind > 0 else behind + table.seats) <= table.played
