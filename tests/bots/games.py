"""Games for the bots' tests to play."""

from itertools import count
from random import Random

from hypothesis import strategies as st

from cardtable.bots.registry import house_bot
from cardtable.engine.match import Match
from cardtable.engine.registry import GAMES
from cardtable.v1.stortok_pb2 import StortokRules
from tests.engine.variants import random_spades_rules

PRESET_TABLES = [
    (name, preset.name, seats)
    for name, game in GAMES.items()
    for preset in game.describe().presets
    for seats in preset.seat_counts
]


def preset_match(game, preset, seats, seed="", hands=3):
    length = {"spades": {"max_hands": hands}, "stortok": {}}.get(game, GAMES[game].short_game)
    return Match(game, {"preset": preset, **length}, seats=seats, seed=seed)


@st.composite
def spades_matches(draw):
    rules, seats = random_spades_rules(Random(draw(st.integers(0, 10**6))))
    rules["max_hands"] = draw(st.sampled_from([2, 1, 3]))
    return _match(draw, "spades", rules, seats)


@st.composite
def stortok_matches(draw):
    ends_trick = draw(st.booleans())
    rules = StortokRules(
        deals=draw(st.integers(1, 2)),
        plain_follows_suit=draw(st.booleans()),
        pick_up_ends_trick=ends_trick,
        draw_only_below_five=draw(st.booleans()),
        open_pile=not ends_trick and draw(st.booleans()),
    )
    return _match(draw, "stortok", rules, draw(st.integers(2, 5)))


def _match(draw, game, rules, seats):
    seed, dealer = draw(st.integers(0, 10**6)), draw(st.integers(0, seats - 1))
    return Match(game, rules, seats=seats, seed=str(seed), first_dealer=dealer)


def any_match():
    return spades_matches() | stortok_matches()


def play_out(match, players):
    """Seat `s` is played by `players[s % len(players)]`: a bot's name, or its `choose`."""
    players = [house_bot(match.game.name, p).choose if isinstance(p, str) else p for p in players]
    for seed in count():
        if match.turn is None:
            return match.result
        match.play(players[match.turn % len(players)](match.view(match.turn), seed))
    return None


def views(match):
    """Plays the game, mixing sound moves with wild ones, and yields the view before each."""
    sound, wild = (house_bot(match.game.name, name) for name in ("heuristic", "random"))
    for number in count():
        if match.turn is None:
            return
        view = match.view(match.turn)
        yield view
        match.play((wild if number % 3 == 0 else sound).choose(view, number))
