"""`Match` as bot authors use it: clones, playouts, dicts, typed rules and mistakes."""

import copy
import random

import numpy as np
import pytest

from cardtable.engine.arguments import as_dict, read_view
from cardtable.engine.errors import Refusal
from cardtable.engine.match import Match
from cardtable.engine.moves import legal_moves
from cardtable.engine.playouts import random_playout
from cardtable.engine.records import replay
from cardtable.engine.registry import GAMES
from cardtable.v1.view_pb2 import Move
from tests.engine.positions import stortok_at
from tests.engine.variants import SAMPLED_VARIANTS, VARIANTS, positions, random_game
from tests.support.bot_views import view_for_bot


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("duplicate", [Match.clone, copy.copy, copy.deepcopy])
def test_a_copy_goes_its_own_way_with_the_same_cards(game, duplicate):
    match = Match(game, GAMES[game].short_game, seed="copy")
    match.play(match.legal_moves()[0])
    before = match.view(0, score_sheet=True), match.events(0), match.moves[:]
    twin = duplicate(match)
    while twin.turn is not None:
        twin.play(twin.legal_moves()[0])
    assert (match.view(0, score_sheet=True), match.events(0), match.moves) == before
    for word in twin.moves[1:]:
        match.play(word)
    assert match.events(0) == twin.events(0)
    assert match.points == match.result.points


def hand_has_ended(match, since_step):
    return any(step.state.turn is None for step in match.steps[since_step:])


def played_out(match, seed):
    """What `playout` stands for, move by move."""
    match, rng = match.clone(), random.Random(str(seed))
    start = len(match.steps)
    while not hand_has_ended(match, start):
        moves = match.legal_moves()
        match.play(moves[int(rng.random() * len(moves))])
    return match.points


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_a_playout_gives_the_points_that_the_same_moves_would(variant):
    stride = len(random_game(variant)) // 8 + 1
    plain = copy.copy(GAMES[variant.game])
    plain.quick_playout = lambda state, rng: None
    for match in positions(variant):
        state, seed = match.state, len(match.moves)
        if seed % stride == 0 or match.result:
            assert match.playout(seed=seed) == random_playout(
                plain, state, random.Random(str(seed))
            )
            assert match.state is state
    assert variant.start().playout(seed=1) == played_out(variant.start(), 1)


@pytest.mark.parametrize("open_pile", [False, True])
def test_a_playout_of_stortok_ends_a_stall_as_the_rules_do(open_pile):
    for seed in range(150):
        match = stortok_at(
            "6C 7S 8D", "6S 9C", "7C 8S", trick="AH", stall_count=46 + seed % 6, open_pile=open_pile
        )
        assert match.playout(seed=seed) == played_out(match, seed)


@pytest.mark.parametrize("game", GAMES)
def test_a_playout_after_a_first_move_stops_with_that_moves_hand(game):
    variant, hands_ended = next(each for each in VARIANTS if each.game == game), 0
    for match, word in zip(positions(variant), random_game(variant), strict=False):
        after = match.clone()
        after.play(word)
        ended = hand_has_ended(after, len(match.steps))
        assert match.playout(word, seed=0) == (after.points if ended else after.playout(seed=0))
        hands_ended += ended
    assert hands_ended


def test_without_a_seed_chance_comes_from_the_random_module():
    def draws():
        match = Match("spades")
        return [(match.playout(), Match.sample(match.view(0)).state) for _ in range(2)]

    random.seed(1)
    first = draws()
    random.seed(1)
    assert draws() == first and first[0][0] != first[1][0] and first[0][1] != first[1][1]


@pytest.mark.parametrize(
    "variant", [each for each in SAMPLED_VARIANTS if "-preset" in str(each)], ids=str
)
def test_a_game_can_be_played_in_a_bots_dicts(variant):
    match = variant.start()
    for word in random_game(variant)[:30]:
        sent = view_for_bot(match.view(match.turn))
        assert as_dict(match.view(match.turn)).keys() >= sent.keys()
        assert as_dict(match.view(match.turn))[variant.game] == sent[variant.game]
        assert legal_moves(sent["legal"]) == match.legal_moves()
        assert Match.sample(sent, 1).state == Match.sample(match.view(match.turn), 1).state
        twin, move = match.clone(), match.legal_moves()[-1]
        assert twin.play({"id": 7, "pickUp": False} | as_dict(move)) == match.clone().play(move)
        match.play(word)


@pytest.mark.parametrize(
    "rules",
    [
        {"Preset": "Partnership", "max-hands": "1", "blindBid": "none", "start.bags": "1,0,1,0"},
        {"preset": "partnership", "maxHands": 1, "blind_bid": "None", "start_bags": (1, 0, 1, 0)},
        ["partnership", "max_hands=1", "blind_bid = none", "start.bags=1 0 1 0"],
    ],
)
def test_rules_are_spelt_as_on_the_command_line(rules):
    exact = {"preset": "partnership", "max_hands": 1, "blind_bid": "SPADES_BLIND_BID_NONE"}
    exact["start"] = {"bags": [1, 0, 1, 0]}
    assert Match("spades", rules).rules == Match("spades", exact).rules


def test_one_text_is_a_preset_or_a_rule():
    assert Match("spades", "jokers").rules.preset == "jokers"
    assert Match("stortok", "deals=3").rules.deals == 3


def test_numpys_integers_are_numbers():
    match = Match("stortok", seats=np.int64(2), seed=np.int64(7))
    assert match.view(np.int64(1)) == Match("stortok", seats=2, seed="7").view(1)


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda _: Match(None), "game must be the text spades"),
        (lambda _: Match("spades", seats="4"), "seats must be a whole number, not str"),
        (lambda _: Match("spades", seed=None), "seed must be a text or a whole number"),
        (lambda _: Match("spades", first_dealer=1.0), "first_dealer must be"),
        (lambda _: Match("spades", decks=[1]), "Deck 1 must be a list of cards"),
        (lambda match: match.play(3), 'a text such as "AS" or "3"'),
        (lambda match: match.play(None), "move must be"),
        (lambda match: match.play("3", seat="0"), "seat must be"),
        (lambda match: match.view("0"), "seat must be"),
        (lambda match: match.events("0"), "seat must be"),
        (lambda match: match.forfeit(None), "seat must be"),
        (lambda match: match.playout(seed=random.Random()), "seed must be"),
        (lambda match: Match.sample(match), "view must be a View or a dict of one, not Match"),
        (lambda match: Match.samples(match.view(0), 2.5), "count must be"),
        (lambda match: legal_moves(match.view(0)), "legal must be a Legal"),
        (lambda _: as_dict("AS"), "must be a Move or a View"),
        (lambda _: replay({}), "record must be a Record"),
    ],
)
def test_a_wrong_type_is_named(mistake, words):
    match = Match("spades")
    with pytest.raises(TypeError, match=words):
        mistake(match)
    assert match.moves == [] and match.result is None


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda _: Match("spades", 3), "give a dict or a preset's name, not int"),
        (lambda _: Match("spades", [3]), "such as max_hands=1"),
        (lambda _: Match("spades", {3: 3}), "no rule 3 in spades"),
        (lambda _: Match("spades", {"max_hands": 1.5}), "takes a whole number"),
        (lambda _: Match("spades", decks=[range(52)]), "'0' is not a card"),
        (lambda match: match.play({}), "Give one of tricks"),
        (lambda match: match.play({"tricks": "many"}), "not a Move"),
        (lambda match: match.play({"tricks": 1, "card": "AS"}), "not a Move"),
        (lambda match: read_view({"view": as_dict(match.view(0))}), "give its `view`"),
        (lambda _: read_view({"hand": 3}), "not a View"),
        (lambda match: Match.sample(match.view()), "public view"),
        (lambda match: Match.samples(match.view(0), -1), "0 or more"),
    ],
)
def test_a_wrong_value_is_refused(mistake, words):
    with pytest.raises(Refusal, match=words):
        mistake(Match("spades"))


def test_every_kind_of_move_is_a_bots_answer():
    moves = [Move(tricks=0), Move(blind=False), Move(card="AS"), Move(pick_up=True)]
    answers = [{"tricks": 0}, {"blind": False}, {"card": "AS"}, {"pickUp": True}]
    assert list(map(as_dict, moves)) == answers
