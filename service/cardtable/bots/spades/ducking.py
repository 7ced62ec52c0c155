"""Rules of thumb for losing tricks: for a nil, against one, or to stay clear of bags."""

from cardtable.bots.portable import count, highest, lowest, portable
from cardtable.bots.spades.style import Style
from cardtable.bots.spades.table import SPADES, SUITS, Table, beaters


@portable
def lead_low(table: Table, style: Style, legal: int, unseen: int) -> int:
    """The lead most likely to be overtaken."""
    ruffed = (table.lacks[0] | table.lacks[1] | table.lacks[2] | table.lacks[3]) & ~SPADES
    choice, least_risk = -1, 1e9
    for suit in range(4):
        cards = legal & SUITS[suit]
        if cards:
            card = lowest(cards)
            others = unseen & SUITS[suit]
            above = count(others >> card)
            risk = (count(others) - above + 0.5) / (count(others) + 0.5)
            risk += style.low_lead_length * count(cards) + style.low_lead_spade * (suit == 3)
            risk += style.low_lead_ruffed * (ruffed >> card & 1)
            risk += style.low_lead_top * (cards > others)
            if risk < least_risk:
                choice, least_risk = card, risk
    return choice


@portable
def duck(table: Table, style: Style, legal: int, unseen: int, for_nil: int) -> int:
    """The most dangerous card that loses this trick, if any does."""
    losers = legal & ~beaters(table.best)
    if not losers:
        # It has to win this trick, so it uses the chance to get rid of a high card.
        if table.played == table.seats - 1:
            return highest(legal)
        card = lowest(legal)
        overtakers = count(unseen & table.led & beaters(card))
        return card if for_nil or overtakers > style.overtakers_above else highest(legal)
    if losers & (table.led | SPADES):
        return highest(losers)
    choice, most_danger = -1, -1e9
    for suit in range(3):
        cards = losers & SUITS[suit]
        if cards:
            others = unseen & SUITS[suit]
            below_top = count(others & (1 << highest(cards)) - 1)
            below_bottom = count(others & (1 << lowest(cards)) - 1)
            danger = (below_top + style.shed_bottom * below_bottom) / (count(others) + 1)
            danger += style.shed_length * count(cards)
            if danger > most_danger:
                choice, most_danger = highest(cards), danger
    return choice
