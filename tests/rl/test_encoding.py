"""Observations and actions say what the docs say, and nothing that the seat cannot see."""

import re
from itertools import islice

import numpy as np
import pytest

from cardtable import rl
from cardtable.engine.cards import NAMES
from cardtable.engine.match import Match
from cardtable.engine.notation import write_move
from tests.engine.pages import DOCS
from tests.engine.positions import play, spades_deck, stortok_at
from tests.engine.variants import SAMPLED_VARIANTS, VARIANTS, positions, random_game
from tests.support.bot_views import view_for_bot

every_variant = pytest.mark.parametrize("variant", VARIANTS, ids=str)


def some_positions(variant, count):
    moves = len(random_game(variant))
    return islice(positions(variant), 0, moves, moves // count + 1)


def as_lists(seen):
    return {name: array.tolist() for name, array in seen.items()}


@every_variant
def test_the_mask_is_the_legal_moves_and_a_bots_dict_gives_the_same(variant):
    words = rl.actions(variant.game)
    *_, last = rl.layout(variant.game, variant.seats).values()
    for match in some_positions(variant, 12):
        view = match.view(match.turn)
        seen = rl.observe(view)
        assert seen["observation"].shape == (last.stop,)
        allowed = np.flatnonzero(seen["action_mask"])
        assert {words[action] for action in allowed} == set(map(write_move, match.legal_moves()))
        assert [rl.action_of(view, rl.answer(view, action)) for action in allowed] == list(allowed)
        assert as_lists(rl.observe(view_for_bot(view))) == as_lists(seen)


@pytest.mark.parametrize("variant", SAMPLED_VARIANTS, ids=str)
def test_swapping_hidden_cards_changes_no_observation(variant):
    env, swapped = rl.env(variant.game, variant.start().rules, variant.seats).unwrapped, 0
    for match in some_positions(variant, 6):
        for seat, agent in enumerate(env.possible_agents):
            twin = Match.sample(match.view(seat), seed=seat)
            env.match = match
            seen = as_lists(env.observe(agent))
            env.match = twin
            assert as_lists(env.observe(agent)) == seen
            swapped += twin.state != match.state
    assert swapped


def features(match, seat):
    observation = rl.observe(match.view(seat))["observation"].astype(float).round(3)
    layout = rl.layout(match.game.name, match.seats)
    return {name: observation[place].tolist() for name, place in layout.items()}


def named(values):
    """The cards in each row of 54."""
    rows = np.reshape(values, (-1, len(NAMES)))
    return [" ".join(NAMES[card] for card in np.flatnonzero(row)) for row in rows]


def test_a_position_in_spades():
    rules = {"preset": "partnership", "nil_pass": 1, "max_hands": 4}
    rules["start"] = {"scores": [50, -20] * 2, "bags": [1, 2] * 2}
    clubs = " ".join(NAMES[:13])
    deck = spades_deck(clubs, "2D 2S", "3D 2H", "4D 3H", **rules)
    match = Match("spades", rules, decks=[deck])
    play(match, "3 0 4 2 2D 3H 2C 2S 3D 4D 5D")
    seen = features(match, 1)
    assert named(seen.pop("hand")) == [" ".join(match.view(1).hand)]
    assert named(seen.pop("trick")) == ["5D", "", "", ""]
    assert named(seen.pop("played")) == ["2S", "3D", "4D", "2C"]
    assert named(seen.pop("cards_given") + seen.pop("cards_received")) == ["2D", "3H"]
    assert np.reshape(seen.pop("bids"), (4, 19)).nonzero()[1].tolist() == [0, 4, 2, 3]
    assert seen == {
        "turn": [0, 1, 0, 0],
        "dealer": [0, 0, 1, 0],
        "card_counts": [1.1, 1.2, 1.2, 1.2],
        "phase": [0, 0, 0, 1],
        "blind": [0, 0, 0, 0],
        "tricks_won": [0.1, 0, 0, 0],
        "leader": [1, 0, 0, 0],
        "voids": [1, 0, 0, 0] * 3 + [0, 0, 0, 0],
        "spades_broken": [1],
        "scores": [-0.04, 0.1, -0.04, 0.1],
        "bags": [0.2, 0.1, 0.2, 0.1],
        "progress": [0.25],
    }


def test_a_position_in_stortok():
    match = stortok_at("6C 7C", "9C TC", "JC QC", trick="7S 8S", stock="AD KD AS")
    play(match, "up 9C")
    seen, trumps = features(match, 1), match.view().stortok.trumps
    assert named(seen.pop("hand") + seen.pop("set_aside")) == ["TC AD", ""]
    assert named(seen.pop("known_cards")) == ["", "", "8S"]
    trick = dict(zip(NAMES, seen.pop("trick"), strict=True))
    assert {card: value for card, value in trick.items() if value} == {"9C": 1, "7S": 0.5}
    assert seen == {
        "turn": [0, 1, 0],
        "dealer": [0, 1, 0],
        "card_counts": [0.2, 0.2, 0.3],
        "high_trumps": [suit == trumps.high for suit in "CDHS"],
        "low_trumps": [suit == trumps.low for suit in "CDHS"],
        "leading": [0],
        "played_to_trick": [1, 0, 0],
        "stock_count": [0.2],
        "stall_count": [0],
        "losses": [0, 0, 0],
        "progress": [1],
    }


def test_a_score_beyond_the_space_is_clipped():
    match = Match("spades", {"start": {"scores": [-100_000, 0, 0, 100_000]}})
    assert features(match, 0)["scores"] == [-5, 0, 0, 5]


@pytest.mark.parametrize("game", ["spades", "stortok"])
@pytest.mark.parametrize("seats", [3, 4])
def test_the_page_lists_every_feature_in_order_with_its_size(game, seats):
    rows = re.findall(
        rf"^\| (?:All|{game.title()}) \| `(\w+)` \| (\d*)(n?) \|",
        (DOCS / "library.md").read_text("utf-8"),
        re.M,
    )
    listed = [(name, int(size or 1) * (seats if each else 1)) for name, size, each in rows]
    layout = rl.layout(game, seats)
    assert listed == [(name, place.stop - place.start) for name, place in layout.items()]
