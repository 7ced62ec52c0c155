"""The compiled playouts of Stortok."""

from cardtable.bots.compiler import kernel
from cardtable.bots.dice import Dice, any_of, fraction
from cardtable.bots.portable import count, lowest, portable
from cardtable.bots.stortok.card_play import choose_move
from cardtable.bots.stortok.style import Style, stage
from cardtable.bots.stortok.table import Table, legal_moves, make_move

# Rows of the array of tables.
SEEN, GUESSED, PLAYED_OUT = range(3)
ROWS = 3

# The share of moves in a playout that are random, so that playouts try many lines of play.
RANDOM_MOVE_SHARE = 0.02
# How much `hoarding` grows with each card that a player has drawn. Fitted to self-play.
HOARDING_PER_DRAW = 0.14


@portable
def guess_cards(table: Table, dice: Dice, hoarding: float) -> None:
    """Deals the cards that the seat to move has not seen to the other hands and the stock.

    Players shed weak cards and keep strong ones, so with chance `hoarding` a hand gets the
    stronger of two.
    """
    hidden = table.unplayed
    for seat in range(table.seats):
        hidden &= ~table.hands[seat]
    stock = hidden
    for _ in range(count(hidden) - table.stock_size):
        card = any_of(dice, stock)
        if fraction(dice) < hoarding:
            card = max(card, any_of(dice, stock))
        stock &= ~(1 << card)
    held = hidden & ~stock
    for seat in range(table.seats):
        while count(table.hands[seat]) < table.hand_sizes[seat]:
            card = any_of(dice, held)
            held &= ~(1 << card)
            table.hands[seat] |= 1 << card
    for place in range(table.stock_size):
        table.stock[place] = any_of(dice, stock)
        stock &= ~(1 << table.stock[place])


@portable
def escapes(table: Table, styles: list[Style], dice: Dice, seat: int) -> bool:
    """Plays on by the rules of thumb, and says whether the seat gets rid of its cards."""
    while table.holding >> seat & 1:
        if count(table.holding) == 1:
            return False
        if fraction(dice) < RANDOM_MOVE_SHARE:
            make_move(table, any_of(dice, legal_moves(table)))
        else:
            make_move(table, choose_move(table, styles[stage(table)]))
    return True


@kernel
def rate_moves(
    tables: list[Table],
    styles: list[Style],
    dices: list[Dice],
    moves: int,
    rounds: int,
    ratings: list[float],
) -> None:
    """Counts each move's escapes over the same guesses, so that luck cancels between moves."""
    dice, table = dices[0], tables[PLAYED_OUT]
    draws = (35 - tables[SEEN].stock_size) / tables[SEEN].seats - 5
    for _ in range(rounds):
        tables[GUESSED] = tables[SEEN]
        guess_cards(tables[GUESSED], dice, HOARDING_PER_DRAW * draws)
        luck, untried = dice.state, moves
        while untried:
            move = lowest(untried)
            untried &= untried - 1
            tables[PLAYED_OUT] = tables[GUESSED]
            dice.state = luck
            make_move(table, move)
            ratings[move] += escapes(table, styles, dice, tables[SEEN].turn)
