import random

import pytest
from google.protobuf.json_format import MessageToDict
from hypothesis import given
from hypothesis import strategies as st

from cardtable.engine.match import Match
from cardtable.engine.moves import legal_moves
from cardtable.tournament.players.base import Misbehaved
from cardtable.tournament.players.protocol import move_in, read_answer
from cardtable.v1.spades_pb2 import SpadesRules
from cardtable.v1.stortok_pb2 import StortokRules
from cardtable.v1.view_pb2 import Legal, Move, View
from tests.support.bot_views import view_for_bot

PLAY = View(hand=["TH", "2C"], legal=Legal(cards=["TH"], pick_up=True))
BID = View(legal=Legal(bids=[0, 1]))
BLIND = View(legal=Legal(blind_offered=True))


@pytest.mark.parametrize(
    ("view", "line", "move"),
    [
        (PLAY, '{"id": 7, "card": "TH"}', Move(card="TH")),
        (PLAY, '\ufeff{"id": 7, "card": "10♥", "note": 1}\r', Move(card="TH")),
        (PLAY, '{"id": 7, "card": "TH", "tricks": null, "pickUp": false}', Move(card="TH")),
        (PLAY, '{"id": 7, "pick_up": true}', Move(pick_up=True)),
        (BID, '{"id": 7.0, "tricks": 0.0}', Move(tricks=0)),
        (BLIND, '{"id": 7, "blind": false}', Move(blind=False)),
    ],
)
def test_answers_as_other_languages_write_them(view, line, move):
    assert move_in(read_answer(line.encode()), 7, view) == move


@pytest.mark.parametrize(
    ("view", "line", "cause", "words"),
    [
        (PLAY, b"\xff\xfe", "garbage", "not a JSON object"),
        (PLAY, b'["TH"]', "garbage", "not a JSON object"),
        (PLAY, b'{"card": "TH"}', "garbage", '"id": 7'),
        (PLAY, b'{"id": 6, "card": "TH"}', "garbage", '"id": 7'),
        (PLAY, b'{"id": 7, "a": ' + b"[" * 500 + b"]" * 500 + b"}", "garbage", "one move"),
        (PLAY, b'{"id": 7, "card": "TH", "pickUp": true}', "garbage", "exactly one move"),
        (PLAY, b'{"id": 7, "card": "ten"}', "garbage", "not a card"),
        (BID, b'{"id": 7, "tricks": true}', "garbage", "whole number"),
        (BID, b'{"id": 7, "tricks": "1"}', "garbage", "whole number"),
        (PLAY, b'{"id": 7, "card": "AS"}', "illegal", "does not hold AS"),
        (PLAY, b'{"id": 7, "card": "2C"}', "illegal", 'Legal: "card": "TH"; or "pickUp": true'),
        (BID, b'{"id": 7, "tricks": 1e30}', "illegal", '"tricks": 0 or 1'),
        (BID, b'{"id": 7, "blind": true}', "illegal", "not legal now"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_wrong_answer_is_explained(view, line, cause, words):
    with pytest.raises(Misbehaved) as caught:
        move_in(read_answer(line), 7, view)
    assert caught.value.fault.cause == cause
    assert words in caught.value.fault.detail


@given(
    st.dictionaries(
        st.sampled_from(["card", "tricks", "blind", "pickUp", "pick_up"]),
        st.sampled_from([None, True, False, 0, 1, 0.5, 2**63, "TH", "2C", "", [], {}]),
    ),
    st.sampled_from([PLAY, BID, BLIND]),
)
def test_any_answer_is_a_legal_move_or_a_fault(fields, view):
    try:
        assert move_in({"id": 7, **fields}, 7, view) in legal_moves(view.legal)
    except Misbehaved as error:
        assert error.fault.cause in ("garbage", "illegal")


@pytest.mark.parametrize(
    ("game", "rules"),
    [("spades", SpadesRules(max_hands=3)), ("stortok", StortokRules(deals=2))],
    ids=["spades", "stortok"],
)
def test_a_bots_view_is_the_apis_json_less_what_identifies_the_game(game, rules):
    match, dice, views = Match(game, rules, seats=3), random.Random(0), []
    while match.turn is not None:
        views.append(match.view(match.turn))
        match.play(dice.choice(match.legal_moves()))
    for view in [*views, match.view(0, score_sheet=True)]:
        expected = MessageToDict(view, always_print_fields_with_no_presence=True)
        for hidden in ("gameId", "etag", "commitment", "creatorChoseCards", "labels"):
            del expected[hidden]
        switches = ("paused", "allowHints", "allowRematch", "lockSeats", "notifyTurns")
        for of_the_table in (*switches, "presence", "private"):
            del expected[of_the_table]
        expected["players"] = [{"seat": p.seat, "cardCount": p.card_count} for p in view.players]
        assert view_for_bot(view) == expected
