"""The compiled table of Spades, held to the engine move for move."""

from dataclasses import replace
from random import Random

import pytest
from hypothesis import given, settings

from cardtable.bots.compiler import kernel, records
from cardtable.bots.spades.bidding import choose_bid
from cardtable.bots.spades.card_play import choose_card
from cardtable.bots.spades.outlook import hands_to_come, score_hand
from cardtable.bots.spades.reading import CARDS, as_it_stands, before_play, card_set
from cardtable.bots.spades.style import style_for
from cardtable.bots.spades.table import highest_bid, legal_cards, play, start_play
from cardtable.engine.match import Match
from cardtable.v1.spades_pb2 import SpadesRules
from tests.bots.games import spades_matches, views

START = -1


@kernel
def step(tables, card):
    """Returns the cards that are legal next, and whether the game is over."""
    table = tables[0]
    if card == START:
        start_play(table)
    else:
        play(table, card)
    if table.tricks_left:
        return legal_cards(table), False
    score_hand(table)
    return 0, hands_to_come(table) == 0


def all_hands(match):
    return [card_set(match.view(seat).hand) for seat in range(match.seats)]


def check_hand(match, random):
    view = match.view(match.turn)
    while not view.legal.cards:
        if view.legal.bids:
            assert highest_bid(before_play(view)) == view.legal.bids[-1]
        # Low bids are made, and so bring bags; any bid at all brings blind offers.
        match.play(random.choice(match.legal_moves()[: random.choice([4, 18])]))
        view = match.view(match.turn)

    seats = match.seats
    start = before_play(view)
    start.hands[:seats], start.turn = all_hands(match), 0
    tables = records(start)
    table = tables[0]
    legal, over = step(tables, START)
    while legal:
        view = match.view(match.turn)
        assert (table["turn"], legal) == (match.turn, card_set(view.legal.cards))
        assert list(table["hands"][:seats]) == all_hands(match)
        assert list(table["won"][:seats]) == view.spades.tricks_won
        assert not any(table["hands"] & table["lacks"])
        read = records(as_it_stands(view))[0]
        for name in ("lacks", "unplayed", "tricks_left", "turn", "played", "won"):
            assert read[name].tolist() == table[name].tolist(), name
        card = random.choice(view.legal.cards)
        match.play(card)
        legal, over = step(tables, CARDS[card])

    sides = match.view().spades.last_hand.sides
    assert match.view().spades.last_hand.hand_number == view.spades.hand_number
    assert list(table["scores"][: len(sides)]) == [side.score for side in sides]
    assert list(table["bags"][: len(sides)]) == [side.bags for side in sides]
    assert over == (match.result is not None)


@settings(max_examples=100)
@given(spades_matches())
def test_turns_legal_cards_scores_and_the_end_agree(match):
    random = Random(match.seed)
    while match.turn is not None:
        check_hand(match, random)


@pytest.mark.parametrize("preset", ["classic", "partnership"])
def test_a_long_game_agrees_through_many_bag_penalties(preset):
    match = Match("spades", SpadesRules(preset=preset, max_hands=40, target_score=100_000))
    random = Random(preset)
    while match.turn is not None:
        check_hand(match, random)
    sheet = match.view(score_sheet=True).spades.score_sheet
    assert sum(side.bag_penalty < 0 for hand in sheet for side in hand.sides) >= 5


@settings(max_examples=20)
@given(spades_matches())
def test_the_rules_of_thumb_ignore_the_other_hands_in_a_playout(match):
    for view in views(match):
        if not view.legal.blind_offered:
            read, choose = (
                (as_it_stands, choose_card) if view.legal.cards else (before_play, choose_bid)
            )
            table = read(view)
            face_up = replace(table, hands=all_hands(match))
            assert choose(face_up, style_for(table)) == choose(table, style_for(table))
