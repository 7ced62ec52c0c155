"""Every bot moves legally, from the view and the seed alone."""

import os
import subprocess
import sys
from collections import Counter
from importlib import import_module
from itertools import islice

import pytest
from hypothesis import given, settings

from cardtable.bots.registry import available_bots, house_bot
from cardtable.engine.moves import legal_moves
from cardtable.engine.registry import GAMES
from tests.bots.games import PRESET_TABLES, any_match, preset_match, views


def check_every_bot(match):
    for seed, view in enumerate(views(match)):
        legal, before = legal_moves(view.legal), view.SerializeToString()
        for bot in available_bots(match.game.name):
            if bot.slow:
                assert import_module(bot.module).choose(view, seed, playouts=24) in legal
            else:
                assert bot.choose(view, seed) in legal
        assert view.SerializeToString() == before


@pytest.mark.slow
@pytest.mark.parametrize(("game", "preset", "seats"), PRESET_TABLES)
def test_moves_are_legal_at_every_preset_and_table_size(game, preset, seats):
    check_every_bot(preset_match(game, preset, seats))


@pytest.mark.slow
@settings(max_examples=40)
@given(any_match())
def test_moves_are_legal_under_any_options(match):
    check_every_bot(match)


REPEAT = """
import sys
from cardtable.bots.registry import available_bots
from cardtable.v1.view_pb2 import View
for line in reversed(sys.stdin.readlines()):
    view = View.FromString(bytes.fromhex(line))
    for bot in reversed(available_bots(view.WhichOneof("game"))):
        print(bot.choose(view, 2**70).SerializeToString().hex())
"""


@pytest.mark.slow
def test_another_process_repeats_the_moves_from_the_views_in_any_order():
    matches = preset_match("spades", "partnership", 4), preset_match("stortok", "classic", 3)
    asked = [view for match in matches for view in islice(views(match), 0, 50, 5)]
    moves = [
        bot.choose(view, 2**70).SerializeToString().hex()
        for view in asked
        for bot in available_bots(view.WhichOneof("game"))
    ]
    repeated = subprocess.check_output(
        [sys.executable, "-c", REPEAT],
        input="\n".join(view.SerializeToString().hex() for view in asked),
        env={**os.environ, "PYTHONHASHSEED": "7"},
        text=True,
    )
    assert repeated.split() == moves[::-1]


@pytest.mark.parametrize("game", GAMES)
def test_random_spreads_consecutive_seeds_over_the_legal_moves(game):
    table = next(table for table in PRESET_TABLES if table[0] == game)
    view = max(views(preset_match(*table)), key=lambda view: min(len(legal_moves(view.legal)), 4))
    choices = len(legal_moves(view.legal))
    bot = house_bot(game, "random")
    chosen = Counter(str(bot.choose(view, seed)) for seed in range(200 * choices))
    assert len(chosen) == choices
    assert all(150 < times < 250 for times in chosen.values())
