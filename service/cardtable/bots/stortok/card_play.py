"""Rules of thumb for Stortok. They look at no hand but that of the seat to move."""

from cardtable.bots.portable import count, highest, lowest, portable
from cardtable.bots.stortok.style import Style
from cardtable.bots.stortok.table import (
    DECK,
    FIRST_PLAIN_SUIT,
    HIGH_TRUMP,
    LOW_TRUMP,
    PICK_UP,
    TRUMPS,
    Table,
    beaters,
    legal_moves,
    seat_after,
)


@portable
def choose_move(table: Table, style: Style) -> int:
    """Weighs what each card is worth keeping against the trouble it gives the next player."""
    cards = legal_moves(table) & DECK
    hand = table.hands[table.turn]
    if not cards:
        return PICK_UP
    if count(hand) == 1 and not table.stock_size:
        return lowest(cards)
    unseen = table.unplayed & ~hand
    hidden = unseen
    for seat in range(table.seats):
        hidden &= ~table.known[seat]
    following = seat_after(table, table.turn)
    theirs = table.known[following]
    if count(theirs) < table.hand_sizes[following]:
        theirs |= hidden
    one_loser = count(hand & (1 << highest(theirs)) - 1) <= 1
    completes = not table.holding & ~table.played & ~(1 << table.turn)

    blocking = style.blocks_as_lead if table.leading else style.blocks_as_reply
    blocking += style.blocks_short_hand / table.hand_sizes[following]
    blocking += (
        style.blocks_with_one_loser * one_loser + style.blocks_per_own_card * count(hand) / 5
    )
    thrift = 1 + style.thrift_as_lead * table.leading
    choice, most_merit = -1, -1e9
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        merit = -thrift * _worth(table, style, card, unseen)
        if not completes:
            chance = _chance_to_block(table, card, following, hidden)
            merit += chance * (blocking + style.blocks_with_weak_card * (1 - card / 35))
            merit += (
                style.forces * (1 - chance) * lowest(theirs & beaters(table, card) | 1 << 35) / 35
            )
        if merit > most_merit:
            choice, most_merit = card, merit
    if table.leading:
        return choice

    merit = _pick_up_merit(table, style, following, unseen, hidden)
    merit += style.pick_up_not_to_complete * completes + style.pick_up_with_one_loser * one_loser
    return PICK_UP if merit > most_merit else choice


@portable
def _pick_up_merit(table: Table, style: Style, following: int, unseen: int, hidden: int) -> float:
    hand, top = table.hands[table.turn], table.pile[table.pile_size - 1]
    merit = style.pick_up + style.pick_up_worth * _worth(table, style, top, unseen)
    merit += style.pick_up_high_trump * (top >= HIGH_TRUMP)
    # Counts are measured from the usual, so that tuning one weight does not shift the rest.
    merit += style.pick_up_own_card * (count(hand) - 5) / 3
    merit += style.pick_up_own_plain_card * (count(hand & ~TRUMPS) - 2) / 2
    merit += style.pick_up_own_high_trump * (count(hand >> HIGH_TRUMP) - 2) / 2
    merit += style.pick_up_next_card * (table.hand_sizes[following] - 5) / 3
    merit += style.pick_up_stock * (table.stock_size - 8) / 8
    if table.draw_only_below_five and count(hand) > 5:
        merit += style.pick_up_not_to_draw
    if table.pile_size == 1 or table.pick_up_ends_trick:
        return merit + style.pick_up_gives_lead
    uncovered = table.pile[table.pile_size - 2]
    return merit + style.pick_up_blocks * _chance_to_block(table, uncovered, following, hidden)


@portable
def _worth(table: Table, style: Style, card: int, unseen: int) -> float:
    standing = 1 - count(unseen & beaters(table, card)) / count(unseen)
    worth = style.worth_strength * card / 35 + style.worth_standing * standing
    if card >= LOW_TRUMP:
        return worth + (style.worth_high_trump if card >= HIGH_TRUMP else style.worth_low_trump)
    if table.plain_follows_suit:
        suit = table.hands[table.turn] & FIRST_PLAIN_SUIT << (card & 1)
        worth += style.worth_suit_length * count(suit) / 4
    return worth


@portable
def _chance_to_block(table: Table, card: int, seat: int, hidden: int) -> float:
    """The chance that the seat holds nothing to beat the card."""
    stronger = beaters(table, card)
    if table.known[seat] & stronger:
        return 0.0
    harmless, pool = count(hidden & ~stronger), count(hidden)
    ways = all_ways = 1.0
    for drawn in range(table.hand_sizes[seat] - count(table.known[seat])):
        ways *= harmless - drawn
        all_ways *= pool - drawn
    return ways / all_ways
