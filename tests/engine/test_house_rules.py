"""Jokers, forced bids, passing and the other house rules of Spades, case by case."""

import pytest

from cardtable.engine.errors import Refusal
from cardtable.engine.match import Match
from cardtable.engine.registry import GAMES
from cardtable.v1 import spades_pb2 as pb
from cardtable.v1.view_pb2 import END_REASON_BOSTON, END_REASON_TARGET_SCORE
from tests.engine.positions import kinds, play, refusal, score_hand, spades_deck
from tests.engine.variants import VARIANTS

JOKERS, DEUCES = pb.SPADES_DECK_JOKERS, pb.SPADES_DECK_JOKERS_AND_DEUCES
NO_BLIND = {"blind_bid": pb.SPADES_BLIND_BID_NONE}
TRAILING = {"start": {"scores": [0, 200, 0, 200]}}


def dealt(*hands, **rules):
    return Match("spades", rules, seats=len(hands), decks=[spades_deck(*hands, **rules)])


def bids(match):
    return list(match.view(match.turn).legal.bids)


def test_the_view_lists_the_trumps_and_sorts_a_hand_by_them():
    match = dealt("BJ 2S 2D LJ AS 3S AD", "", "", "", preset="jokers")
    assert " ".join(match.view().spades.trumps) == "BJ LJ 2D 2S AS KS QS JS TS 9S 8S 7S 6S 5S 4S 3S"
    assert match.view(0).hand[-7:] == ["AD", "3S", "AS", "2S", "2D", "LJ", "BJ"]
    assert match.events(0)[0].dealt.hand == match.view(0).hand
    trumps = Match("spades", {"deck": JOKERS}).view().spades.trumps
    assert (trumps[:3], trumps[-1], len(trumps)) == (["BJ", "LJ", "AS"], "2S", 15)


def test_the_two_of_diamonds_is_a_spade_with_deuces():
    match = dealt("AD 2D", "KD", "QD 2S", "JD", preset="jokers")
    play(match, "3 3 3 3")
    refused = refusal(match, "2D")
    assert refused.reason == "SPADES_NOT_BROKEN" and refused.metadata["countAsSpades"] == "2D"
    assert refused.message.startswith("The 2D is a spade in this game. ")

    match = dealt("KD", "AD 2D", "", "", preset="jokers")
    play(match, "3 3 3 3 KD")
    refused = refusal(match, "2D")
    assert (refused.reason, refused.metadata["suit"]) == ("MUST_FOLLOW_SUIT", "D")
    assert refused.message.startswith("The 2D is a spade in this game. You hold diamonds")


def test_the_three_of_clubs_opens_when_the_two_is_left_out():
    match = dealt("", "", "3C AH", "", deck=JOKERS)
    play(match, "3 3 3 3")
    assert match.turn == 2
    assert refusal(match, "AH").message == "The three of clubs opens the first trick: play 3C."


def test_spades_may_be_led_unbroken_if_the_rules_say_so():
    match = dealt("AS", "", "", "", preset="partnership", must_break_spades=False)
    play(match, "3 3 3 3")
    assert not match.view().spades.spades_broken
    assert kinds(match.play("AS")) == ["card_played", "broken"]


@pytest.mark.parametrize(
    ("preset", "earlier", "legal", "advice"),
    [
        ("mirror", "", [4], "In mirror you bid your 4 spades."),
        ("whiz", "", [0, 4], "In whiz you bid your 4 spades, or nil."),
        ("whiz", "4", [0], "In whiz you bid your spades, and you have none: bid 0."),
        ("suicide", "", [0, *range(4, 14)], "In suicide you bid nil, or from 4 to 13;"),
        ("suicide", "5 0", [0], "In suicide one partner bids nil, and yours bid 5: bid 0."),
        ("suicide", "0 0", [*range(4, 14)], "In suicide only one partner bids nil"),
        ("jokers", "0 0", [*range(4, 14)], "Bid from 4 to 13, not 2: with your partner's"),
        ("jokers", "1 0", [*range(3, 13)], "Bid from 3 to 12, not 2: with your partner's"),
    ],
)
def test_a_refused_bid_says_what_to_bid(preset, earlier, legal, advice):
    match = dealt("AS KS QS JS", "", "", "", preset=preset)
    for word in earlier.split():
        match.play(word)
    refused = refusal(match, "2")
    assert bids(match) == legal and refused.message.startswith(advice)
    assert refused.metadata["choices"] == ",".join(map(str, legal))


def test_a_forced_bid_is_cut_to_what_is_left():
    match = dealt(
        "BJ LJ 2D 2S AS KS QS JS TS 9S", "", "8S 7S 6S 5S 4S", "", preset="whiz", deck=DEUCES
    )
    play(match, "10 0")
    assert bids(match) == [0, 3] and "5 spades, cut to 3" in refusal(match, "5").message


@pytest.mark.parametrize(("nil_bonus", "nil"), [(0, []), (50, [0])])
def test_alone_a_bid_is_the_board_or_nil(nil_bonus, nil):
    match = Match("spades", {"min_bid": 3, "nil_bonus": nil_bonus})
    assert bids(match) == [*nil, *range(3, 14)]
    assert ("nil" in refusal(match, "2").message) == bool(nil)


def test_with_a_board_a_blind_nils_partner_is_not_asked_and_must_make_it():
    match = Match("spades", {"preset": "jokers", **TRAILING})
    assert kinds(match.play("blind")) == ["bid", "dealt"]
    match.play("3")
    assert bids(match)[0] == 4

    match = Match("spades", {"preset": "jokers", **TRAILING})
    play(match, "look blind")
    assert (match.turn, bids(match)[0]) == (0, 4)


@pytest.mark.parametrize(("deficit", "offered"), [(0, [0, 1, 2, 3]), (100, [0, 1]), (101, [0])])
def test_who_is_offered_a_blind_bid(deficit, offered):
    match = Match("spades", {"blind_deficit": deficit, "start": {"scores": [-1, 0, 1, 100]}})
    assert match.events()[0].spades.blind_offered.seats == offered


def test_passing_goes_round_once_a_side_and_the_lead_is_settled_after_it():
    lead = {"first_lead": pb.SPADES_FIRST_LEAD_TWO_OF_CLUBS}
    match = dealt("2C", "AH", "AS", "KH", preset="partnership", nil_pass=1, **lead)
    started = play(match, "0 3 0 0")[-1].spades.passing_started
    assert [each.giver for each in started.passes] == [0, 2, 3, 1]
    assert match.view(0).legal.cards == match.view(0).hand
    assert refusal(match, "3").metadata == {"phase": "SPADES_PHASE_PASSING"}
    match.play("2C")
    assert "2C" in match.view(2).hand
    assert [player.card_count for player in match.view().players] == [12, 13, 14, 13]
    told = [match.events(seat)[-1].spades.card_passed.card for seat in (0, 1, 2, 3, None)]
    assert told == ["2C", "", "2C", "", ""]
    play(match, "AS KH KH")
    assert (match.turn, match.view().spades.phase) == (2, pb.SPADES_PHASE_PLAYING)

    while match.view().spades.hand_number == 1:
        passings = [match.view(seat).spades.passing for seat in (0, 1, None)]
        recalled = [(each.cards_given, each.cards_received) for each in passings]
        assert recalled == [(["2C"], ["AS"]), (["KH"], ["KH"]), ([], [])]
        match.play(match.legal_moves()[0])
    assert not match.view(0).spades.HasField("passing")


def test_a_blind_nil_that_passes_nothing_leaves_the_exchange_to_the_partners_nil():
    match = Match("spades", {"preset": "partnership", "nil_pass": 3, **TRAILING})
    started = play(match, "blind look 3 0 3")[-1].spades.passing_started
    assert [(each.giver, each.count) for each in started.passes] == [(2, 3), (0, 3)]


@pytest.mark.parametrize(
    ("rules", "bid", "tricks", "winners"),
    [
        ({"preset": "partnership"}, [7, 0, 6, 0], [13, 0, 0, 0], [0, 2]),
        ({"preset": "partnership", "failed_nil_helps": True}, [0, 1, 13, 1], [1, 0, 12, 0], [0, 2]),
        ({}, [17, 0, 0], [17, 0, 0], [0]),
        ({"deck": JOKERS}, [18, 0, 0], [18, 0, 0], [0]),
        ({"preset": "partnership"}, [6, 0, 6, 0], [13, 0, 0, 0], None),
        ({"preset": "partnership"}, [7, 0, 6, 0], [12, 1, 0, 0], None),
    ],
)
def test_a_boston_wins_whatever_the_scores(rules, bid, tricks, winners):
    match = Match("spades", {"boston": True, **rules}, seats=len(bid))
    score_hand(match, bid, tricks, scores=[0, 900, 0, 900][: len(bid)])
    assert match.result.reason == (END_REASON_BOSTON if winners else END_REASON_TARGET_SCORE)
    assert match.result.winners == (winners or [1, 3])


def test_a_starting_score_ends_nothing_until_a_hand_is_scored():
    start = {"scores": [900, -900, 0, 0], "bags": [10, 0, 0, 0]}
    match = Match("spades", {"start": start, "losing_score": -200})
    table = match.view().spades
    assert (match.result, table.scores, table.bags) == (None, *start.values())


@pytest.mark.parametrize(
    ("rules", "field", "remedy"),
    [
        ({"preset": "whiz", "nil_bonus": 0}, "bidding", "give a nilBonus"),
        ({"preset": "suicide", "nil_bonus": 0}, "bidding", "give a nilBonus"),
        ({"preset": "suicide", "partnerships": False}, "bidding", "set partnerships to true"),
        ({"bidding": pb.SPADES_BIDDING_MIRROR}, "bidding", "set blindBid"),
        ({"preset": "whiz", "min_bid": 1}, "bidding", "set minBid to 0"),
        ({"preset": "mirror", "deck": JOKERS, "partnerships": False}, "bidding", "set deck"),
        ({"preset": "jokers", "partnerships": False}, "blindNilPass", "set partnerships to true"),
        ({"partnerships": True, "nil_pass": 1}, "nilPass", "give a nilBonus"),
        ({"start": {"scores": [1, 2, 3]}}, "start.scores", "each of the 4 seats"),
        ({"start": {"scores": [100_001, 0, 0, 0]}}, "start.scores", "to 100,000"),
        ({"preset": "whiz", "start": {"bags": [0, 1, 0, 2]}}, "start.bags", "Seats 1 and 3"),
        ({"preset": "whiz", "start": {"bags": [10] * 4}}, "start.bags", "from 0 to 9"),
        ({"start": {"bags": [11] * 4}}, "start.bags", "from 0 to 10"),
        ({"deck": 0}, "deck", "SPADES_DECK_JOKERS"),
        ({"bidding": 9}, "bidding", "SPADES_BIDDING_WHIZ"),
    ],
)
def test_a_senseless_mix_is_refused_with_what_to_change(rules, field, remedy):
    with pytest.raises(Refusal, match=remedy) as caught:
        Match("spades", rules)
    assert (caught.value.reason, caught.value.metadata["field"]) == ("INVALID_RULES", field)


def test_three_may_play_mirror_with_jokers():
    rules = {"bidding": pb.SPADES_BIDDING_MIRROR, "deck": DEUCES, **NO_BLIND}
    assert bids(dealt("BJ LJ 2D", "", "", **rules)) == [3]


@pytest.mark.parametrize("preset", ["classic", "partnership"])
def test_house_rules_at_their_defaults_leave_no_trace(preset):
    usual = {"min_bid": 0, "must_break_spades": True, "bag_limit": 10, "start": {"bags": [0] * 4}}
    rules = Match("spades", {"preset": preset, **usual}).rules
    assert len(rules.ListFields()) == 8


def test_a_presets_house_rule_can_be_turned_off_for_good():
    rules = Match("spades", {"preset": "whiz", "bidding": pb.SPADES_BIDDING_FREE}).rules
    assert bids(Match("spades", rules)) == list(range(14))


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_resolved_rules_resolve_to_themselves(variant):
    match = variant.start()
    assert match.game.resolve(match.rules, match.seats) == match.rules


@pytest.mark.parametrize("game", GAMES)
def test_every_option_changes_the_rules_in_words(game):
    rules = Match(game, {"preset": "jokers"} if game == "spades" else {}).rules
    for field in rules.DESCRIPTOR.fields[1:]:
        other = type(rules).FromString(rules.SerializeToString())
        if field.message_type:
            other.start.bags.extend([1] * 4)
        else:
            # Any number or choice but the one that it has.
            value = getattr(rules, field.name)
            setattr(other, field.name, not value if isinstance(value, bool) else 1 + (value == 1))
        assert GAMES[game].explain(other, 4) != GAMES[game].explain(rules, 4), field.name
