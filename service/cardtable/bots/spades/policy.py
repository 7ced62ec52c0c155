"""A way of playing cards that was learned by self-play. It plays `search`'s playouts."""

from math import exp
from pathlib import Path
from typing import Any

from cardtable.bots.network import ONE, evaluate, start_layer
from cardtable.bots.portable import count, lowest, portable
from cardtable.bots.spades.card_play import choose_card
from cardtable.bots.spades.features import POSITION_FEATURES, card_features, position_features
from cardtable.bots.spades.style import Style
from cardtable.bots.spades.table import Table, distinct_cards, legal_cards, play

WEIGHTS_PATH = Path(__file__).with_name("policy.npy")
# The softmax temperature for guessing hands. Above 1, since people are less sure than the policy.
TEMPERATURE = 1.5


@portable
def best_card(table: Table, weights: Any) -> int:
    cards = distinct_cards(table, legal_cards(table))
    choice, most_merit = lowest(cards), -1 << 31
    if count(cards) > 1:
        layer = start_layer(weights, position_features(table))
        while cards:
            card = lowest(cards)
            cards &= cards - 1
            merit = evaluate(weights, layer, POSITION_FEATURES, card_features(table, card))
            if merit > most_merit:
                choice, most_merit = card, merit
    return choice


@portable
def chance_of(table: Table, weights: Any, cards: int, chosen: int) -> float:
    """How often a player of this kind chooses that one of a set of distinct cards."""
    layer = start_layer(weights, position_features(table))
    share = total = 0.0
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        merit = evaluate(weights, layer, POSITION_FEATURES, card_features(table, card))
        odds = exp(merit / (ONE * TEMPERATURE))
        total += odds
        share += odds * (card == chosen)
    return share / total


@portable
def play_tricks(table: Table, style: Style, weights: Any, by_rule: int) -> None:
    """Plays the rest of the hand. The seats in the set `by_rule` use the rules of thumb."""
    while table.tricks_left:
        ruled = by_rule >> table.turn & 1
        play(table, choose_card(table, style) if ruled else best_card(table, weights))
