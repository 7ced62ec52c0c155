"""Whole hands of Spades on the search bot's compiled table."""

from cardtable.bots.compiler import kernel
from cardtable.bots.dice import Dice, any_of, below
from cardtable.bots.portable import portable
from cardtable.bots.spades.outlook import score_hand
from cardtable.bots.spades.table import (
    DECK,
    NO_BID,
    TWO_OF_DIAMONDS,
    Table,
    highest_bid,
    legal_cards,
    play,
    seat_after,
    start_play,
)


@portable
def deal(table: Table, dice: Dice) -> None:
    """Starts the next hand."""
    table.dealer = table.turn = seat_after(table, table.dealer)
    table.unplayed = DECK if table.seats == 4 else DECK & ~TWO_OF_DIAMONDS
    table.tricks_left = 52 // table.seats
    for seat in range(table.seats):
        table.hands[seat] = table.lacks[seat] = table.won[seat] = 0
        table.bids[seat] = NO_BID
    # Each card goes to one of the places still free, which these count up through the seats.
    free = table.tricks_left * table.seats
    first, second, third = table.tricks_left, 2 * table.tricks_left, 3 * table.tricks_left
    for card in range(52):
        if table.unplayed >> card & 1:
            place = below(dice, free)
            table.hands[(place >= first) + (place >= second) + (place >= third)] |= 1 << card
            first -= place < first
            second -= place < second
            third -= place < third
            free -= 1


@kernel
def play_random_hands(tables: list[Table], dices: list[Dice], hands: int) -> int:
    """Deals, bids, plays and scores at random, and returns the tricks that seat 0 took."""
    table, dice = tables[0], dices[0]
    tricks = 0
    for _ in range(hands):
        deal(table, dice)
        for _ in range(table.seats):
            table.turn = seat_after(table, table.turn)
            table.bids[table.turn] = below(dice, highest_bid(table) + 1)
        start_play(table)
        while table.tricks_left:
            play(table, any_of(dice, legal_cards(table)))
        score_hand(table)
        tricks += table.won[0]
    return tricks
