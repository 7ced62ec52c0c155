"""Every game, preset and table size, each option, and random mixes of Spades' options."""

import json
import random
from functools import cache
from typing import NamedTuple

from cardtable.engine.errors import Refusal
from cardtable.engine.game import Game
from cardtable.engine.match import Match
from cardtable.engine.registry import GAMES

OPTIONS = {
    "spades": [
        {"target_score": 1},
        {"losing_score": -150},
        {"partnerships": True},
        {"preset": "partnership", "partnerships": False},
        {"first_lead": "SPADES_FIRST_LEAD_LEFT_OF_DEALER"},
        {"preset": "partnership", "first_lead": "SPADES_FIRST_LEAD_TWO_OF_CLUBS"},
        {"nil_bonus": 50},
        {"blind_bid": "SPADES_BLIND_BID_NONE"},
        {"blind_bid": "SPADES_BLIND_BID_NIL", "nil_bonus": 50},
        {"bag_penalty": "SPADES_BAG_PENALTY_NONE"},
        {"bag_penalty": "SPADES_BAG_PENALTY_TENTH"},
        {"deck": "SPADES_DECK_JOKERS", "must_break_spades": False, "min_bid": 3},
        {"deck": "SPADES_DECK_JOKERS_AND_DEUCES", "bag_limit": 2, "boston": True},
        {
            "preset": "partnership",
            "nil_pass": 3,
            "bidding": "SPADES_BIDDING_SUICIDE",
            "blind_bid": "SPADES_BLIND_BID_NONE",
        },
        {"preset": "jokers", "blind_deficit": 0, "blind_nil_pass": 1, "blind_nil_bonus": 50},
        {"preset": "whiz", "ten_for_200": True, "failed_nil_helps": True},
        {"preset": "partnership", "start": {"scores": [0, 150] * 2, "bags": [9, 0] * 2}},
    ],
    "stortok": [
        {"deals": 1},
        {"plain_follows_suit": True},
        {"pick_up_ends_trick": True},
        {"draw_only_below_five": True},
        {"open_pile": True},
        {"preset": "traditional", "pick_up_ends_trick": False, "open_pile": True},
    ],
}
PARTNERS = ("partnership", "jokers", "whiz")
MIXES = 6
SAMPLED_GAMES = [name for name, game in GAMES.items() if type(game).sample is not Game.sample]
# The cards that a deal turns face up, which are no secret although nobody has played them.
TURNED_UP = {"stortok": lambda view: {view.stortok.trumps.turned_card}}


class Variant(NamedTuple):
    game: str
    seats: int
    # As JSON, so that a variant can be a key.
    rules: str

    name: str = ""

    def __str__(self):
        options = (f"{key}={value}" for key, value in json.loads(self.rules).items())
        return "-".join([self.game, str(self.seats), self.name or "-".join(options)])

    @property
    def is_preset(self):
        return json.loads(self.rules).keys() <= {"preset"}

    def start(self, number=0, **more):
        rules = {**GAMES[self.game].short_game, **json.loads(self.rules)}
        dealer = (number + len(str(self))) % self.seats
        seed = f"{self}/{number}"
        return Match(self.game, rules, seats=self.seats, seed=seed, first_dealer=dealer, **more)


def random_spades_rules(chance):
    """Any mix of options that the engine accepts, and the number of seats."""
    # Chosen once, because the biddings that forbid the most would otherwise seldom come up.
    bidding = chance.choice(["FREE", "FREE", "FREE", "MIRROR", "WHIZ", "SUICIDE"])
    partners = bidding == "SUICIDE" or chance.random() < 0.65
    seats = 4 if partners else chance.choice([3, 4])

    def by_side(*numbers):
        return ([chance.choice(numbers) for _ in range(2 if partners else seats)] * 2)[:seats]

    while True:
        choices = {
            "partnerships": [partners],
            "bidding": [f"SPADES_BIDDING_{bidding}"],
            "deck": [f"SPADES_DECK_{n}" for n in ("STANDARD", "JOKERS", "JOKERS_AND_DEUCES")],
            "first_lead": [f"SPADES_FIRST_LEAD_{n}" for n in ("TWO_OF_CLUBS", "LEFT_OF_DEALER")],
            "blind_bid": [f"SPADES_BLIND_BID_{n}" for n in ("NONE", "SIX", "NIL", "NIL")],
            "bag_penalty": [f"SPADES_BAG_PENALTY_{n}" for n in ("NONE", "TENTH", "ELEVENTH")],
            "nil_bonus": [0, 50, 100],
            "min_bid": [0, 0, 1, 4, 6],
            "nil_pass": [0, 1, 2, 3] if partners else [0],
            "blind_nil_pass": [0, 1, 2, 3] if partners else [0],
            "blind_nil_bonus": [1, 200, 1000],
            "blind_deficit": [0, 100, 101, 1000],
            "bag_limit": [2, 5, 10, 100],
            "start": [{}, {"scores": by_side(-100, 0, 1, 480), "bags": by_side(0, 1, 4)}],
        }
        for switch in ("ten_for_200", "boston", "must_break_spades", "failed_nil_helps"):
            choices[switch] = [False, True]
        rules = {option: chance.choice(values) for option, values in choices.items()}
        try:
            Match("spades", rules, seats=seats)
        except Refusal:
            continue
        return rules, seats


def spades_mix(number):
    rules, seats = random_spades_rules(random.Random(f"mix {number}"))
    return Variant("spades", seats, json.dumps(rules), f"mix-{number}")


def options_to_try(game):
    """The game's entry in OPTIONS, or else each choice, least number and flipped switch."""
    if game in OPTIONS:
        return OPTIONS[game]
    fields = GAMES[game].default_rules().DESCRIPTOR.fields_by_camelcase_name
    return [
        {fields[option.name].name: value}
        for option in GAMES[game].describe().options
        for value in [choice.name for choice in option.choices]
        or [option.min if option.HasField("min") else not option.default_switch]
    ]


def _variants():
    for name, game in GAMES.items():
        presets = game.describe().presets
        for preset in presets:
            for seats in preset.seat_counts:
                yield Variant(name, seats, json.dumps({"preset": preset.name}))
        sizes = presets[0].seat_counts
        for index, rules in enumerate(options_to_try(name)):
            partners = rules.get("partnerships", rules.get("preset") in PARTNERS)
            yield Variant(name, 4 if partners else sizes[index % len(sizes)], json.dumps(rules))
    for number in range(MIXES):
        yield spades_mix(number)


VARIANTS = list(_variants())
SAMPLED_VARIANTS = [each for each in VARIANTS if each.game in SAMPLED_GAMES]


@cache
def random_game(variant, number=0):
    """The moves of a whole game. Few are pick-ups, which would only make it longer."""
    match, chance = variant.start(number), random.Random(f"{variant}/{number}")
    while match.result is None:
        moves = match.legal_moves()
        weights = [0.4 if move.pick_up else 1 for move in moves]
        match.play(chance.choices(moves, weights)[0])
        assert len(match.moves) < 20_000, "the game does not end"
    return tuple(match.moves)


def positions(variant, number=0):
    """One match, yielded before each move of its random game and after the last."""
    match = variant.start(number)
    for word in random_game(variant, number):
        yield match
        match.play(word)
    yield match
