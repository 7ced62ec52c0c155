import pytest

from cardtable.engine.match import Match
from cardtable.v1 import spades_pb2 as pb
from tests.engine.positions import kinds, play, refusal, spades_at, spades_deck

CLUBS = "2C 3C 4C 5C 6C 7C 8C 9C TC JC QC KC AC"
DIAMONDS, HEARTS, SPADES = (CLUBS.replace("C", suit) for suit in "DHS")


def after_bidding(*hands, **rules):
    match = Match("spades", rules, seats=len(hands), decks=[spades_deck(*hands)])
    play(match, "3 " * len(hands))
    return match


def legal_cards(match):
    return " ".join(match.view(match.turn).legal.cards)


@pytest.mark.parametrize(("seats", "size", "left_out"), [(4, 13, set()), (3, 17, {"2D"})])
def test_the_whole_deck_is_dealt(seats, size, left_out):
    match = Match("spades", seats=seats)
    hands = [match.view(seat).hand for seat in range(seats)]
    assert [len(hand) for hand in hands] == [size] * seats
    assert set(f"{CLUBS} {DIAMONDS} {HEARTS} {SPADES}".split()).difference(*hands) == left_out
    assert match.view(0).legal.bids == list(range(size + 1))
    assert refusal(match, str(size + 1)).reason == "BID_OUT_OF_RANGE"


@pytest.mark.parametrize(("first_dealer", "left"), [(None, 0), (0, 1), (2, 3)])
def test_dealing_and_bidding_start_left_of_the_dealer(first_dealer, left):
    deck = spades_deck(CLUBS, DIAMONDS, HEARTS, SPADES)
    match = Match("spades", decks=[deck], first_dealer=first_dealer)
    for offset, suit in enumerate([CLUBS, DIAMONDS, HEARTS, SPADES]):
        assert match.turn == (left + offset) % 4
        assert match.view(match.turn).hand == suit.split()
        match.play("13")
    assert match.view().spades.phase == pb.SPADES_PHASE_PLAYING


def test_partners_may_not_bid_more_than_thirteen_together():
    match = Match("spades", {"preset": "partnership"})
    play(match, "9 13")
    assert match.view(2).legal.bids == [0, 1, 2, 3, 4]
    assert "with your partner's" in refusal(match, "5").message
    match.play("4")
    assert match.view(3).legal.bids == [0]


def test_the_two_of_clubs_leads():
    match = after_bidding(HEARTS, DIAMONDS, CLUBS, SPADES)
    assert (match.turn, legal_cards(match)) == (2, "2C")
    assert refusal(match, "3C").reason == "MUST_LEAD_TWO_OF_CLUBS"


@pytest.mark.parametrize(
    "rules", [{"preset": "partnership"}, {"first_lead": "SPADES_FIRST_LEAD_LEFT_OF_DEALER"}]
)
def test_or_the_player_left_of_the_dealer_leads_anything_but_a_spade(rules):
    match = after_bidding(f"2C AH {SPADES[6:]}", "", "", "", **rules)
    assert (match.turn, legal_cards(match)) == (0, "2C AH")
    assert refusal(match, "AS").reason == "SPADES_NOT_BROKEN"


def test_suit_must_be_followed():
    match = after_bidding("2C", f"4C JC {HEARTS[6:]}", "", "")
    match.play("2C")
    error = refusal(match, "AH")
    assert error.reason == "MUST_FOLLOW_SUIT"
    assert error.message == "You hold clubs, so you must follow suit: play 4C or JC."


def test_who_cannot_follow_plays_anything_even_to_the_first_trick():
    match = after_bidding(CLUBS, "KS 2H", "2S AS AD", "")
    match.play("2C")
    assert kinds(match.play("KS")) == ["card_played", "broken"]
    assert match.view(2).legal.cards == match.view(2).hand


@pytest.mark.parametrize(
    ("trick", "winner"), [("2C AD AH KH", 0), ("2C 2S AH KH", 1), ("2C 2S 3S AS", 3)]
)
def test_the_highest_spade_wins_or_else_the_suit_led(trick, winner):
    match = after_bidding(CLUBS, "AD 2S", "AH 3S", "KH AS")
    ended = play(match, trick)[-1]
    assert (ended.seat, ended.trick_ended.cards, match.turn) == (winner, trick.split(), winner)
    table = match.view().spades
    assert table.last_trick == pb.SpadesTrick(leader=0, cards=trick.split(), winner=winner)
    assert table.tricks_won[winner] == 1


def test_spades_may_be_led_once_one_is_played():
    match = after_bidding(CLUBS, "2S AS 2D", "AH", "KH")
    play(match, "2C 2S AH KH")
    assert "AS" in legal_cards(match)


def test_a_hand_of_spades_alone_may_lead_one_and_breaks_them():
    match = after_bidding(SPADES, "", "", "", preset="partnership")
    assert legal_cards(match) == SPADES
    match.play("2S")
    assert match.view().spades.spades_broken


def test_the_blind_bid_is_for_those_more_than_a_hundred_behind_the_leader():
    match = spades_at([49, 150, 50, -10])
    assert match.view().dealer == 0
    assert match.events()[-1].spades.blind_offered.seats == [3, 0]
    for asked, answer in [(3, "blind"), (0, "look")]:
        views = [match.view(seat) for seat in range(4)]
        assert [view.legal.blind_offered for view in views] == [s == asked for s in range(4)]
        assert not any(view.hand or view.players[view.seat].card_count for view in views)
        assert refusal(match, "6").reason == "WRONG_PHASE"
        match.play(answer)
    assert match.view().spades.bids[3] == pb.SpadesBid(tricks=6, blind=True)
    assert [match.play("2")[0].seat for _ in range(3)] == [1, 2, 0]
    assert match.view().spades.phase == pb.SPADES_PHASE_PLAYING


def test_any_number_may_bid_blind():
    match = spades_at([0, 0, 200], seats=3)
    play(match, "blind blind")
    assert [bid.blind for bid in match.view().spades.bids] == [True, True, False]
    assert match.turn == 2


def test_blind_nil_is_offered_to_each_partner():
    match = spades_at([101, 0, 101, 0], preset="partnership")
    assert match.events()[-1].spades.blind_offered.seats == [1, 3]
    match.play("blind")
    assert match.view().spades.bids[1] == pb.SpadesBid(tricks=0, blind=True)


def test_a_blind_six_limits_a_partner_who_bids_earlier():
    match = spades_at([101, 0, 101, 0], preset="partnership", blind_bid="SPADES_BLIND_BID_SIX")
    play(match, "look blind")
    assert max(match.view(1).legal.bids) == 7


def test_the_blind_bid_can_be_turned_off():
    match = spades_at([400, 0, 0, 0], blind_bid="SPADES_BLIND_BID_NONE")
    assert match.view().spades.phase == pb.SPADES_PHASE_BIDDING


def test_checks_run_in_order():
    match = Match("spades", decks=[spades_deck(CLUBS, DIAMONDS, HEARTS, SPADES)])
    assert refusal(match, "AS", seat=1).reason == "NOT_YOUR_TURN"
    assert refusal(match, "AS").reason == "WRONG_PHASE"
    play(match, "3 3 3 3")
    assert [refusal(match, word).reason for word in ("3", "blind", "up")] == ["WRONG_PHASE"] * 3
    assert refusal(match, "AS").reason == "CARD_NOT_IN_HAND"
    match.forfeit(1)
    assert refusal(match, "AS", seat=1).reason == "GAME_OVER"
