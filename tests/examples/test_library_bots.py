"""The library's page and its two example bots run as they are shown."""

import re
import runpy
from pathlib import Path

import pytest

from cardtable.engine.arguments import as_dict
from cardtable.engine.cards import NAMES, RANKS
from cardtable.engine.match import Match
from tests.engine.pages import code_in
from tests.engine.positions import spades_deck
from tests.engine.variants import VARIANTS, random_game
from tests.support.bot_views import view_for_bot

BOTS = Path(__file__).parents[2] / "clients/examples/bots"


def bot(name):
    choose = runpy.run_path(str(BOTS / name))["choose"]
    return lambda match: choose(view_for_bot(match.view(match.turn)))


def test_the_pages_examples_run(capsys):
    exec(code_in("library.md", "python"), {})
    points, *endings = capsys.readouterr().out.splitlines()
    assert re.fullmatch(r"\[(-?\d+, -?\d+), \1\]", points)
    assert [line.split()[0] for line in endings] == [f"player_{seat}" for seat in range(4)]


@pytest.mark.slow
@pytest.mark.parametrize("variant", [each for each in VARIANTS if "-preset" in str(each)], ids=str)
def test_the_monte_carlo_bot_makes_legal_moves(variant):
    choose, match = bot("monte_carlo.py"), variant.start()
    words = random_game(variant)
    for number, word in enumerate(words):
        if number % (len(words) // 2 + 1) == 1:
            assert choose(match) in map(as_dict, match.legal_moves())
        match.play(word)


@pytest.mark.slow
def test_the_monte_carlo_bot_bids_every_trick_with_every_spade():
    match = Match("spades", decks=[spades_deck(" ".join(NAMES[39:52]), "", "", "")])
    assert bot("monte_carlo.py")(match) == {"tricks": 13}


@pytest.mark.parametrize("seats", [2, 5])
def test_the_policy_plays_its_weakest_card(seats):
    choose, match = bot("policy.py"), Match("stortok", seats=seats)
    trumps = match.view().stortok.trumps

    def strength(card):
        return card[1] == trumps.high, card[1] == trumps.low, RANKS.index(card[0])

    while match.turn is not None:
        weakest = min(match.view(match.turn).legal.cards, key=strength, default=None)
        answer = choose(match)
        assert answer == ({"card": weakest} if weakest else {"pickUp": True})
        match.play(answer)
