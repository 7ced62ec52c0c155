"""The compiled table of Stortok, held to the engine move for move."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cardtable.bots.compiler import kernel, records
from cardtable.bots.stortok.card_play import choose_move
from cardtable.bots.stortok.reading import as_it_stands, as_move, by_strength
from cardtable.bots.stortok.style import stage, styles_for
from cardtable.bots.stortok.table import PICK_UP, is_over, legal_moves, make_move
from cardtable.engine.cards import NAMES
from tests.bots.games import stortok_matches, views

pytestmark = pytest.mark.slow

NO_MOVE = -1


@kernel
def step(tables, move):
    """Returns the moves that are legal next: none once the deal is over."""
    if move != NO_MOVE:
        make_move(tables[0], move)
    return 0 if is_over(tables[0]) else legal_moves(tables[0])


def face_up(match):
    """The engine's position, hidden cards and all."""
    view = match.view(match.turn)
    number = by_strength(view.stortok.trumps.high, view.stortok.trumps.low).index
    table = as_it_stands(view)
    for seat in range(match.seats):
        table.hands[seat] = sum(1 << number(name) for name in match.view(seat).hand)
    table.stock[: table.stock_size] = [number(NAMES[card]) for card in match.state.stock[::-1]]
    return table


def plain(record):
    fields = {name: record[name].tolist() for name in record.dtype.names}
    del fields["pile"][fields["pile_size"] :], fields["stock"][fields["stock_size"] :]
    return fields


@settings(max_examples=50)
@given(stortok_matches(), st.sampled_from([0.0, 0.45]))
def test_every_position_and_the_loser_agree(match, stalling):
    random = Random(match.seed)
    tables = records(face_up(match))
    legal = step(tables, NO_MOVE)
    while legal:
        view = match.view(match.turn)
        assert not view.stortok.HasField("last_deal")
        assert plain(tables[0]) == plain(records(face_up(match))[0])
        moves = [move for move in range(PICK_UP + 1) if legal >> move & 1]
        assert sorted(str(as_move(view, m)) for m in moves) == sorted(map(str, match.legal_moves()))
        # A run of pick-ups is what reaches the stall rule.
        stalls = view.stortok.stall_count > 3 or random.random() < stalling
        move = PICK_UP if stalling and stalls and PICK_UP in moves else random.choice(moves)
        match.play(as_move(view, move))
        legal = step(tables, move)
    assert tables[0]["holding"] == 1 << match.view().stortok.last_deal.loser
    assert sum(match.view().stortok.losses) == 1


@settings(max_examples=20)
@given(stortok_matches())
def test_the_rules_of_thumb_ignore_the_hidden_cards_in_a_playout(match):
    for view in views(match):
        table = as_it_stands(view)
        style = styles_for(table)[stage(table)]
        assert choose_move(face_up(match), style) == choose_move(table, style)
