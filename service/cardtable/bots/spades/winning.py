"""Rules of thumb for winning tricks cheaply."""

from cardtable.bots.portable import count, highest, lowest, portable
from cardtable.bots.spades.standing import counts_for_contract
from cardtable.bots.spades.style import Style
from cardtable.bots.spades.table import (
    SPADES,
    SUITS,
    Table,
    beaters,
    partner_of,
    seat_after,
    suit_of,
)


@portable
def lead_to_win(table: Table, style: Style, legal: int, unseen: int) -> int:
    seat = table.turn
    spades = count(table.hands[seat] & SPADES)
    partner_ruffs = rivals_ruff = 0
    for other in range(table.seats):
        if other != seat and unseen & SPADES & ~table.lacks[other] and table.bids[other]:
            if other == partner_of(table, seat):
                partner_ruffs = table.lacks[other]
            else:
                rivals_ruff |= table.lacks[other]

    choice, most_merit = -1, -1e9
    for index in range(4):
        suit = SUITS[index]
        cards = legal & suit
        if not cards:
            continue
        card, top = lowest(cards), highest(cards)
        others = unseen & suit
        above = count(others >> top)
        merit = style.lead_length * count(cards) + style.lead_unseen * count(others)
        merit += style.lead_rank * (card - 13 * index)
        if suit == SPADES:
            surplus = spades - count(others) / (table.seats - 1)
            merit += style.lead_spade + style.lead_spade_surplus * surplus
            merit += style.lead_spade_partner_bid * (table.bids[partner_of(table, seat)] - 3)
        elif suit & rivals_ruff:
            merit += style.lead_into_ruff
        elif suit & partner_ruffs:
            merit += style.lead_for_ruff
        elif count(others) < table.seats - 1 and unseen & SPADES:
            merit += style.lead_played_out
        elif count(cards) == 1 and spades:
            merit += style.lead_singleton
        if above == 0:
            card = top
            merit += style.lead_spade_master if suit == SPADES else style.lead_master
            merit += style.lead_master_unseen * min(count(others), 8)
            merit += style.lead_sure_trick * (not unseen & SPADES)
        elif above == 1 and card != top:
            second = highest(cards & ~(1 << top))
            if count(others >> second) == 1:
                card = top
                merit += style.lead_sequence
            else:
                merit += style.lead_from_second_best
        if merit > most_merit:
            choice, most_merit = card, merit
    return choice


@portable
def follow_to_win(table: Table, style: Style, legal: int, unseen: int) -> int:
    partner = partner_of(table, table.turn)
    # What the rivals still to play might put on this trick.
    threats = 0
    partner_to_play = False
    seat = table.turn
    for _ in range(table.seats - 1 - table.played):
        seat = seat_after(table, seat)
        theirs = unseen & ~table.lacks[seat]
        if seat == partner:
            partner_to_play = table.bids[seat] > 0
        else:
            threats |= theirs & (table.led if theirs & table.led else SPADES)

    winners = legal & beaters(table.best)
    partner_has_it = table.winner == partner and counts_for_contract(table, partner)
    # A rival who can trump the partner's card could as well overtrump this seat's, so only higher
    # cards of the partner's own suit are a reason to overtake it.
    above_partner = count(threats & beaters(table.best) & suit_of(table.best))
    may_overtake = counts_for_contract(table, table.turn) and above_partner > style.trusted_below
    if not winners or (partner_has_it and not may_overtake):
        return cheapest(table, style, legal, unseen)
    if not winners & table.led:
        return lowest(winners)
    # Any threat is in the suit led or a spade, so the highest in card order is the strongest.
    safe = winners & (-1 << highest(threats | 1))
    if safe:
        return lowest(safe)
    if threats & ~table.led:
        return lowest(legal if partner_has_it else winners)
    top = highest(winners)
    one_to_come = table.played == table.seats - 2
    if one_to_come and count(threats >> top) <= style.rises_below:
        # The lowest card that does the top one's work.
        return lowest(winners & (-1 << highest(threats & (1 << top) - 1 | 1)))
    covers = style.covers_early if partner_to_play else style.covers_above
    worth_trying = not partner_has_it and count(threats >> lowest(winners)) > covers
    return lowest(winners if worth_trying else legal)


@portable
def cheapest(table: Table, style: Style, legal: int, unseen: int) -> int:
    """The card least likely to be missed."""
    if legal & table.led or not legal & ~SPADES:
        return lowest(legal)
    choice, most_merit = -1, -1e9
    for suit in range(3):
        cards = legal & SUITS[suit]
        if cards:
            card = lowest(cards)
            others = unseen & SUITS[suit]
            merit = style.throw_length * count(cards) + style.throw_rank * (card - 13 * suit)
            if others and not others >> card:
                merit += style.throw_master
            elif count(cards) == count(others >> highest(cards)) + 1 <= 3:
                merit += style.throw_guard
            if merit > most_merit:
                choice, most_merit = card, merit
    return choice
