"""How well a guessed hand explains a seat's bid and play. Surprise is minus the log of a chance.

A seat may follow the rules of thumb or the learned policy, and either sometimes plays at random.
"""

from math import log1p
from typing import Any

from cardtable.bots.portable import count, highest, lowest, portable
from cardtable.bots.spades.bidding import expected_tricks, nil_chance, nil_gain, numbered_bids
from cardtable.bots.spades.card_play import choose_card
from cardtable.bots.spades.policy import chance_of
from cardtable.bots.spades.style import Style
from cardtable.bots.spades.table import (
    NIL,
    NO_BID,
    Table,
    distinct_cards,
    legal_bids,
    legal_cards,
    partner_of,
)

BID_SURPRISE = 2.0
BID_SPREAD = 0.45
NIL_SURPRISE = 3.0
NIL_SPREAD = 15.0
ILLEGAL_BID_SURPRISE = 12.0
TRICKS_A_PASSED_CARD = 0.6
# The share of its cards that each kind of player is allowed to choose at random.
LAPSES_BY_RULE = 0.02
LAPSES_BY_POLICY = 0.15


@portable
def play_chances(table: Table, style: Style, weights: Any, card: int) -> tuple[float, float]:
    """The chance that the seat to move plays this card or its equal: by rule, and by policy."""
    cards = distinct_cards(table, legal_cards(table))
    if count(cards) == 1:
        return 1.0, 1.0
    chosen, at_random = highest(cards & (2 << card) - 1), 1 / count(cards)
    by_rule = highest(cards & (2 << choose_card(table, style)) - 1) == chosen
    by_policy = chance_of(table, weights, cards, chosen)
    return (
        by_rule + LAPSES_BY_RULE * (at_random - by_rule),
        by_policy + LAPSES_BY_POLICY * (at_random - by_policy),
    )


@portable
def bid_surprise(table: Table, style: Style, bid: int) -> float:
    """How odd this bid looks from the seat to move, whose hand is as any passing left it."""
    exchanged = table.passed[table.turn]
    if bid == 0 and exchanged:
        return NIL_SURPRISE * (1 - nil_chance(table, style, 0))
    if bid == NO_BID or table.blind[table.turn]:
        return 0.0
    legal, numbers = legal_bids(table), numbered_bids(table)
    received = table.passed[partner_of(table, table.turn)]
    if not legal >> bid & 1 and not received:
        # The bid is a count of spades. Rating a near miss above a far one leads the chain there.
        return ILLEGAL_BID_SURPRISE * abs(lowest(numbers) - bid)
    if count(legal) == 1:
        return 0.0
    surprise = 0.0
    tricks = expected_tricks(table, style) - TRICKS_A_PASSED_CARD * received
    if table.nil_bonus and legal & NIL:
        gain = nil_gain(table, style, tricks) * 100 / table.nil_bonus
        if bid == 0:
            return NIL_SURPRISE * log1p(max(-gain, 0.0) / NIL_SPREAD)
        surprise = NIL_SURPRISE * log1p(max(gain, 0.0) / NIL_SPREAD)
    tricks = min(max(tricks, lowest(numbers)), highest(numbers))
    miss = max(abs(tricks - bid) - 0.4, 0.0) / BID_SPREAD
    return surprise + BID_SURPRISE * log1p(miss * miss)
