"""The last tricks of Spades: the solver against plain minimax, and `search` in sure endings."""

from copy import copy
from dataclasses import replace

import pytest
from hypothesis import given, settings

from cardtable.bots.compiler import kernel, records
from cardtable.bots.portable import members
from cardtable.bots.registry import house_bot
from cardtable.bots.spades.endgame import SOLVER_ROWS, Solver, solve
from cardtable.bots.spades.outlook import outlook, score_hand
from cardtable.bots.spades.reading import as_it_stands, numbering
from cardtable.bots.spades.table import legal_cards, play
from cardtable.engine.match import Match
from cardtable.v1.spades_pb2 import SPADES_PHASE_PLAYING
from tests.bots.games import spades_matches, views


@kernel
def solved(tables, solvers, side):
    return solve(tables, 0, solvers[0], side)


def minimax(table, side):
    if not table.tricks_left:
        score_hand(table)
        return outlook(table, side)
    values = []
    for card in members(legal_cards(table)):
        changing = ("hands", "lacks", "won", "scores", "bags")
        after = replace(table, **{name: copy(getattr(table, name)) for name in changing})
        play(after, card)
        values.append(minimax(after, side))
    return max(values) if table.turn % table.sides == side else min(values)


@pytest.mark.slow
@settings(max_examples=15)
@given(spades_matches())
def test_the_solver_agrees_with_trying_every_card(match):
    for view in views(match):
        if view.spades.phase == SPADES_PHASE_PLAYING and len(view.hand) <= 3:
            table = as_it_stands(view)
            for seat in range(match.seats):
                table.hands[seat] = numbering(view).card_set(match.view(seat).hand)
            side = view.seat % table.sides
            value = solved(records(table, length=SOLVER_ROWS), records(Solver()), side)
            assert value == pytest.approx(minimax(table, side))


@pytest.mark.parametrize("bot", ["heuristic", "search"])
def test_with_its_contract_made_it_leads_no_low_spade_that_its_partners_nil_could_win(bot):
    match = Match("spades", {"preset": "partnership"}, seed="59ae3332b5f2f1f92a7287d2277ac822")
    moves = (
        "1 0 3 6 2C 3C 8C 4C 2D TD 8D 9D KH 7H TH AH 2H QH 6H 3H JH 4H 5D 8H "
        "5H JC AC JS 2S AS TS QS 7D 6D 5C QD 3S 8S 7S 6S KC 9C QC 7C"
    )
    for move in moves.split():
        match.play(move)
    view = match.view(match.turn)
    assert view.hand == ["9H", "4S", "KS"]
    assert all(house_bot("spades", bot).choose(view, seed).card != "4S" for seed in range(50))
