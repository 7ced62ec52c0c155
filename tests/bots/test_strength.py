"""Short seeded matches that catch a broken bot. `make ladder` measures the real gaps."""

from functools import partial
from importlib import import_module
from statistics import mean

import pytest

from cardtable.bots.registry import house_bot
from cardtable.engine.match import Match
from tests.bots.games import play_out, preset_match

pytestmark = pytest.mark.slow


def share_won(table, bot, rival, sets, hands):
    """Of the comparisons between neighbours, with each deal played from both sides."""
    won = []
    for seed in range(sets):
        for seat, players in enumerate([(bot, rival), (rival, bot)]):
            points = play_out(preset_match(*table, str(seed), hands), players).points
            for own in range(seat, len(points) - len(points) % 2, 2):
                won.append((points[own] > points[own ^ 1]) + (points[own] == points[own ^ 1]) / 2)
    return mean(won)


@pytest.mark.parametrize(
    ("table", "least"),
    [
        (("spades", "partnership", 4), 0.95),
        (("spades", "classic", 3), 0.9),
        (("stortok", "classic", 2), 0.9),
        # At four seats only one pair in two holds the loser, so 0.75 is a clean sweep.
        (("stortok", "traditional", 4), 0.7),
    ],
)
def test_heuristic_beats_random(table, least):
    assert share_won(table, "heuristic", "random", sets=15, hands=3) >= least


@pytest.mark.parametrize("table", [("spades", "partnership", 4), ("stortok", "classic", 2)])
def test_search_beats_heuristic_even_with_few_playouts(table):
    search = partial(import_module(house_bot(table[0], "search").module).choose, playouts=400)
    assert share_won(table, search, "heuristic", sets=25, hands=2) > 0.55


@pytest.mark.parametrize("nil_pass", [0, 1, 3])
@pytest.mark.parametrize(
    "rules", ["preset=partnership", "preset=jokers", "preset=whiz", "deck=jokers"]
)
def test_heuristic_makes_most_of_its_nils(rules, nil_pass):
    made = []
    for seed in range(150 if nil_pass == 0 else 25):
        asked = ["preset=partnership", rules, f"nil_pass={nil_pass}", "max_hands=1"]
        match = Match("spades", asked, seed=seed)
        play_out(match, ["heuristic"])
        hand = match.view().spades.last_hand
        made += [
            won == 0 for bid, won in zip(hand.bids, hand.tricks_won, strict=True) if not bid.tricks
        ]
    assert len(made) >= 20
    assert mean(made) >= (0.8 if nil_pass else 0.6)


def test_heuristic_makes_most_of_its_contracts():
    made = []
    for seed in range(10):
        match = preset_match("spades", "partnership", 4, str(seed), hands=100)
        play_out(match, ["heuristic"])
        sheet = match.view(score_sheet=True).spades.score_sheet
        made += [side.contract_made for hand in sheet for side in hand.sides]
    assert mean(made) >= 0.8
