import subprocess
import sys
from itertools import product

import pytest

from cardtable.bots.registry import available_bots, house_bot
from cardtable.engine.errors import Refusal
from cardtable.engine.match import Match
from cardtable.engine.registry import GAMES


def run_python(code):
    return subprocess.check_output([sys.executable, "-c", code], text=True)


@pytest.mark.parametrize("game", GAMES)
def test_bots_are_listed_weakest_first_and_found_in_any_case(game):
    bots = available_bots(game)
    assert [(bot.name, bot.slow) for bot in bots] == [
        ("random", False),
        ("heuristic", False),
        *[("search", True)] * ("search" in GAMES[game].bots),
    ]
    assert [house_bot(game.upper(), bot.name.title()) for bot in bots] == bots


@pytest.mark.parametrize(
    ("game", "name", "advice"),
    [
        ("spades", "expert", "random, heuristic, search"),
        ("spades", "kernel", "random, heuristic, search"),
        ("spades", "", "random, heuristic, search"),
        ("chess", "random", "spades, stortok"),
    ],
)
def test_an_unknown_name_is_refused_with_the_choices(game, name, advice):
    with pytest.raises(Refusal, match=advice) as refusal:
        house_bot(game, name)
    assert refusal.value.reason == "INVALID_REQUEST"


@pytest.mark.parametrize("game", GAMES)
def test_a_view_with_no_move_is_refused(game):
    match = Match(game, seats=GAMES[game].describe().presets[0].seat_counts[-1])
    for bot, seat in product(available_bots(game), [None, (match.turn + 1) % match.seats]):
        with pytest.raises(Refusal, match="lists no move"):
            bot.choose(match.view(seat), 0)


def test_without_numba_search_is_unlisted_and_says_how_to_install_it():
    listed, refusal = run_python("""
import sys
sys.modules["numba"] = None
from cardtable.bots import registry, warm_up
warm_up.main()
print(*(bot.name for bot in registry.available_bots("spades")))
try:
    registry.house_bot("spades", "search")
except registry.Refusal as refusal:
    print(refusal.reason, refusal)
""").splitlines()
    assert listed == "random heuristic"
    assert refusal.startswith("BOT_NOT_INSTALLED")
    assert "pip install '.[search]'" in refusal


def test_the_cheap_bots_load_neither_numba_nor_numpy():
    loaded = run_python("""
import sys
from cardtable.bots.registry import GAMES, available_bots
from cardtable.engine.match import Match
for game in GAMES:
    for bot in available_bots(game):
        if not bot.slow:
            bot.warm_up()
            match = Match(game, seats=GAMES[game].describe().presets[0].seat_counts[-1])
            bot.choose(match.view(match.turn), 1)
print(*sys.modules)
""").split()
    assert "cardtable.bots.stortok.heuristic" in loaded
    assert not {"numba", "numpy"} & set(loaded)
