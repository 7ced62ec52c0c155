"""Trains the card play of `search`'s playouts in Spades by self-play, and saves it.

At each choice in a hand, every card is played out on the true deal. The policy, which sees one
hand, then moves towards the cards that scored best. A bonus for entropy keeps its chances honest.
"""

import argparse
from math import exp
from typing import Any

import numpy as np

from benchmarks.playouts_kernel import deal
from cardtable.bots.compiler import kernel, records
from cardtable.bots.dice import Dice, any_of, below, fraction, seeded
from cardtable.bots.network import LEVELS, ONE, UNITS, evaluate, start_layer
from cardtable.bots.portable import count, lowest, portable
from cardtable.bots.spades.bidding import choose_bid, numbered_bids
from cardtable.bots.spades.card_play import choose_card
from cardtable.bots.spades.features import (
    FEATURES,
    POSITION_FEATURES,
    card_features,
    position_features,
)
from cardtable.bots.spades.kernel import bid_and_pass
from cardtable.bots.spades.outlook import prospects, score_hand
from cardtable.bots.spades.policy import WEIGHTS_PATH, play_tricks
from cardtable.bots.spades.reading import before_play
from cardtable.bots.spades.style import Style, style_for
from cardtable.bots.spades.table import (
    Table,
    distinct_cards,
    legal_cards,
    play,
    rivals_of,
    seat_after,
)
from cardtable.engine.match import Match

# The rules, the seats, and the hands of them in each step.
TABLES: list[tuple[dict[str, Any], int, int]] = [
    ({"preset": "partnership"}, 4, 20),
    ({"preset": "jokers", "nil_pass": 1}, 4, 3),
    ({"preset": "mirror"}, 4, 2),
    ({"preset": "whiz", "bag_penalty": "SPADES_BAG_PENALTY_NONE"}, 4, 1),
    ({"preset": "suicide"}, 4, 2),
    ({"preset": "classic"}, 4, 6),
    ({"preset": "classic", "nil_bonus": 100}, 4, 1),
    ({"preset": "classic"}, 3, 4),
]
ODD_BIDS = 0.2
HANDS_AGAINST_RULES = 0.25
# So that the sum of a position's rows fits in 16 bits.
LARGEST_WEIGHT = 4.0
# Bags are priced as they would be with this many hands to come.
HANDS_TO_COME = 5.0
HANDS_TO_JUDGE = 10_000


@portable
def start_hand(table: Table, style: Style, dice: Dice) -> None:
    deal(table, dice)
    for _ in range(table.seats):
        table.turn = seat = seat_after(table, table.turn)
        table.scores[seat], table.bags[seat] = 0, below(dice, table.costly_bag)
        bid = choose_bid(table, style)
        near = numbered_bids(table) & 5 << bid >> 1
        odd = bid and near and fraction(dice) < ODD_BIDS
        table.bids[seat] = any_of(dice, near) if odd else bid
    bid_and_pass(table, style)


@portable
def lead_after(table: Table, style: Style, weights: Any, by_rule: int, seat: int) -> float:
    """Plays the hand out, for the seat's lead in points over the average other side."""
    play_tricks(table, style, weights, by_rule)
    score_hand(table)
    lead = table.sides * prospects(table, seat % table.sides, HANDS_TO_COME)
    for side in range(table.sides):
        lead -= prospects(table, side, HANDS_TO_COME)
    return lead / (table.sides - 1)


@portable
def add_gradient(gradient: Any, weights: Any, features: Any, slope: float, units: Any) -> None:
    for unit in range(UNITS):
        units[unit] = 0
    for feature in range(FEATURES):
        row = weights[feature, min(features[feature], LEVELS - 1)]
        for unit in range(UNITS):
            units[unit] += row[unit]
    for unit in range(UNITS):
        units[unit] = (units[unit] > 0) * (slope if unit < UNITS // 2 else -slope)
    for feature in range(FEATURES):
        row = gradient[feature, min(features[feature], LEVELS - 1)]
        for unit in range(UNITS):
            row[unit] += units[unit]


@kernel
def practise(
    tables: list[Table],
    styles: list[Style],
    dices: list[Dice],
    weights: Any,
    gradient: Any,
    scratch: Any,
    hands: int,
    entropy: float,
) -> None:
    """Adds the gradient from so many hands. Row 1 of `tables` is worked on."""
    table, style, dice = tables[0], styles[0], dices[0]
    odds, values, units = scratch[0], scratch[1], scratch[2]
    for _ in range(hands):
        start_hand(table, style, dice)
        by_rule = rivals_of(table, 0) * (fraction(dice) < HANDS_AGAINST_RULES)
        while table.tricks_left:
            cards = distinct_cards(table, legal_cards(table))
            if count(cards) == 1 or by_rule >> table.turn & 1:
                play(table, choose_card(table, style))
                continue
            position = position_features(table)
            layer = start_layer(weights, position)
            total = mean = 0.0
            choice, untried = lowest(cards), cards
            while untried:
                card = lowest(untried)
                untried &= untried - 1
                merit = (
                    evaluate(weights, layer, POSITION_FEATURES, card_features(table, card)) / ONE
                )
                tables[1] = table
                play(tables[1], card)
                lead = lead_after(tables[1], style, weights, by_rule, table.turn)
                odds[card], values[card] = exp(merit), lead - entropy * merit
                total += odds[card]
                mean += odds[card] * values[card]
                if fraction(dice) * total < odds[card]:
                    choice = card
            while cards:
                card = lowest(cards)
                cards &= cards - 1
                slope = odds[card] / total * (values[card] - mean / total)
                add_gradient(gradient, weights, position + card_features(table, card), slope, units)
            play(table, choice)


@kernel
def edge(tables: list[Table], styles: list[Style], dices: list[Dice], weights: Any) -> float:
    """The points a hand that seat 0's side gains by the policy, against the rules of thumb."""
    table, style = tables[0], styles[0]
    gain = 0.0
    for _ in range(HANDS_TO_JUDGE):
        start_hand(table, style, dices[0])
        for by_rule, sign in ((rivals_of(table, 0), 1), (15, -1)):
            tables[1] = table
            gain += sign * lead_after(tables[1], style, weights, by_rule, 0)
    return gain / HANDS_TO_JUDGE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=9_000)
    parser.add_argument("--rate", type=float, default=0.004, help="at first; it falls to 0")
    parser.add_argument("--entropy", type=float, default=1.0, help="the bonus, in points")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--afresh", action="store_true", help="start from random weights")
    options = parser.parse_args()

    shape = (FEATURES, LEVELS, UNITS)
    noise = np.random.default_rng(options.seed).normal(0, 0.03, shape)
    exact = (noise if options.afresh else np.load(WEIGHTS_PATH) / ONE).astype("f4")
    dice = records(seeded(options.seed))
    tables = [before_play(Match("spades", rules, seats=n).view(0)) for rules, n, _ in TABLES]
    games = [(records(table, length=2), records(style_for(table)), dice) for table in tables]
    scratch = np.zeros((3, UNITS))
    momentum, variance = np.zeros(shape, "f4"), np.zeros(shape, "f4")
    weights = (ONE * exact).round().astype("i2")
    for step in range(options.steps):
        gradient = np.zeros(shape, "f4")
        for game, (*_, hands) in zip(games, TABLES, strict=True):
            practise(*game, weights, gradient, scratch, hands, options.entropy)
        # Adam.
        momentum += 0.1 * (gradient - momentum)
        variance += max(0.002, 1 / (step + 1)) * (gradient**2 - variance)
        exact += options.rate * (1 - step / options.steps) * momentum / (np.sqrt(variance) + 1)
        weights = (ONE * exact.clip(-LARGEST_WEIGHT, LARGEST_WEIGHT)).round().astype("i2")
    np.save(WEIGHTS_PATH, weights)
    for game, (rules, seats, _) in zip(games, TABLES, strict=True):
        print(
            f"{edge(*game, weights):+5.1f} points a hand over `heuristic`: {seats} seats, {rules}"
        )


if __name__ == "__main__":
    main()
