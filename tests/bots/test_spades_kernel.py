"""The compiled table of Spades, held to the engine move for move."""

from dataclasses import replace
from random import Random

import pytest
from hypothesis import given, settings

from cardtable.bots.compiler import kernel, records
from cardtable.bots.portable import members
from cardtable.bots.spades.bidding import choose_bid
from cardtable.bots.spades.card_play import choose_card
from cardtable.bots.spades.nil_risk import choose_pass
from cardtable.bots.spades.outlook import hands_to_come, score_hand
from cardtable.bots.spades.reading import as_it_stands, before_play, numbering
from cardtable.bots.spades.style import style_for
from cardtable.bots.spades.table import (
    NOBODY,
    distinct_cards,
    give,
    legal_bids,
    legal_cards,
    next_giver,
    play,
    start_play,
    suit_of,
)
from cardtable.engine.match import Match
from cardtable.v1.spades_pb2 import SPADES_PHASE_PASSING, SPADES_PHASE_PLAYING
from tests.bots.games import PRESET_TABLES, spades_matches, views

pytestmark = pytest.mark.slow

START = -1


@kernel
def step(tables, card):
    """Returns the cards that are legal next, and whether the game is over."""
    table = tables[0]
    if card == START or next_giver(table) != NOBODY:
        if card != START:
            give(table, card)
        table.turn = next_giver(table)
        if table.turn != NOBODY:
            return table.hands[table.turn], False
        start_play(table)
    else:
        play(table, card)
    if table.tricks_left:
        return legal_cards(table), False
    score_hand(table)
    return 0, hands_to_come(table) == 0


def all_hands(match):
    seen = map(match.view, range(match.seats))
    return [numbering(view).card_set(view.hand) for view in seen]


def check_hand(match, random):
    view = match.view(match.turn)
    while not view.legal.cards:
        if view.legal.bids:
            assert members(legal_bids(before_play(view))) == view.legal.bids
        # Low bids are made, and so bring bags; any bid at all brings blind offers.
        match.play(random.choice(match.legal_moves()[: random.choice([4, 18])]))
        view = match.view(match.turn)

    seats, deck = match.seats, numbering(view)
    start = before_play(view)
    start.hands[:seats], start.turn = all_hands(match), 0
    tables = records(start)
    table = tables[0]
    legal, over = step(tables, START)
    while legal:
        view = match.view(match.turn)
        assert (table["turn"], legal) == (match.turn, deck.card_set(view.legal.cards))
        assert list(table["hands"][:seats]) == all_hands(match)
        assert list(table["won"][:seats]) == view.spades.tricks_won
        assert not any(table["hands"] & table["lacks"])
        passing = view.spades.phase == SPADES_PHASE_PASSING
        read = records(before_play(view) if passing else as_it_stands(view))[0]
        for name in ("lacks", "unplayed", "tricks_left", "turn", "played", "passed", "won"):
            assert read[name].tolist() == table[name].tolist(), name
        card = random.choice(view.legal.cards)
        match.play(card)
        legal, over = step(tables, deck.numbers[card])

    sides = match.view().spades.last_hand.sides
    assert match.view().spades.last_hand.hand_number == view.spades.hand_number
    assert list(table["scores"][: len(sides)]) == [side.score for side in sides]
    assert list(table["bags"][: len(sides)]) == [side.bags for side in sides]
    assert over == (match.result is not None)


@settings(max_examples=60)
@given(spades_matches())
def test_turns_legal_cards_scores_and_the_end_agree(match):
    random = Random(match.seed)
    while match.turn is not None:
        check_hand(match, random)


@pytest.mark.parametrize(("preset", "seats"), [t[1:] for t in PRESET_TABLES if t[0] == "spades"])
def test_a_long_game_of_each_preset_agrees_through_many_bag_penalties(preset, seats):
    rules = {"max_hands": 12, "target_score": 100_000, "losing_score": -100_000, "bag_limit": 3}
    match = Match("spades", {"preset": preset, **rules}, seats=seats)
    random = Random(preset)
    while match.turn is not None:
        check_hand(match, random)
    sheet = match.view(score_sheet=True).spades.score_sheet
    assert sum(side.bag_penalty < 0 for hand in sheet for side in hand.sides) >= 3


@settings(max_examples=20)
@given(spades_matches())
def test_the_rules_of_thumb_ignore_the_other_hands_in_a_playout(match):
    for view in views(match):
        if view.spades.phase == SPADES_PHASE_PLAYING:
            table, choose = as_it_stands(view), choose_card
        elif view.legal.blind_offered:
            continue
        else:
            table, choose = before_play(view), choose_pass if view.legal.cards else choose_bid
        face_up = replace(table, hands=all_hands(match))
        assert choose(face_up, style_for(table)) == choose(table, style_for(table))


@settings(max_examples=10)
@given(spades_matches())
def test_cards_are_distinct_when_one_in_play_lies_between_them(match):
    for view in views(match):
        if view.spades.phase == SPADES_PHASE_PLAYING:
            table = as_it_stands(view)
            legal, lowest = legal_cards(table), {}
            in_play = table.unplayed & ~table.hands[view.seat] | bool(table.played) << table.best
            for card in members(legal):
                lowest.setdefault((suit_of(card), (in_play >> card).bit_count()), card)
            assert members(distinct_cards(table, legal)) == list(lowest.values())
