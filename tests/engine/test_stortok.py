import pytest

from cardtable.engine.match import Match
from cardtable.v1.view_pb2 import END_REASON_TIMEOUT
from tests.engine.positions import kinds, play, refusal, stortok_at

DECK = [rank + suit for suit in "CDHS" for rank in "6789TJQKA"]


def table(match):
    return match.view().stortok


@pytest.mark.parametrize("seats", [2, 3, 4, 5])
def test_five_cards_each_and_the_next_is_turned(seats):
    match = Match("stortok", seats=seats, decks=[DECK], first_dealer=0)
    assert (match.turn, match.view(1).hand) == (1, DECK[: 5 * seats : seats])
    assert table(match).trick == [table(match).trumps.turned_card] == [DECK[5 * seats]]
    assert (table(match).stock_count, table(match).played_to_trick) == (35 - 5 * seats, [])


@pytest.mark.parametrize(("high", "low"), ["CS", "SC", "DH", "HD"])
def test_low_trumps_are_the_other_suit_of_the_colour(high, low):
    deck = [card for card in DECK if card != f"9{high}"]
    deck.insert(20, f"9{high}")
    trumps = table(Match("stortok", decks=[deck])).trumps
    assert (trumps.high, trumps.low) == (high, low)


@pytest.mark.parametrize(
    ("card", "top", "classic", "following_suit"),
    [
        ("6H", "AD", True, True),
        ("6D", "AS", True, True),
        ("TC", "9S", True, False),
        ("9C", "9S", False, False),
        ("AD", "6H", False, False),
        ("TS", "9S", True, True),
        ("8H", "9H", False, False),
        ("AS", "6D", False, False),
    ],
)
def test_what_beats_what_with_hearts_high(card, top, classic, following_suit):
    for follows, beats in [(False, classic), (True, following_suit)]:
        match = stortok_at(card, "KC", trick=top, plain_follows_suit=follows)
        legal = match.view(0).legal
        assert (legal.cards, legal.pick_up) == ([card] * beats, True)
        if not beats:
            assert refusal(match, card).reason == "CARD_DOES_NOT_BEAT"


def test_a_pick_up_takes_one_card_draws_none_and_uncovers_the_next():
    match = stortok_at("AH", "7S", "8S", trick="6C KC", stock="AS")
    assert kinds(match.play("up")) == ["picked_up"]
    assert match.view(0).hand == ["KC", "AH"]
    assert (table(match).trick, table(match).stock_count) == (["6C"], 1)
    assert table(match).known_cards[0].cards == ["KC"]
    assert match.view(1).legal.cards == ["7S"]


def test_after_the_trick_is_emptied_the_next_player_leads_and_cannot_pick_up():
    match = stortok_at("AH", "6S 7S", "8S", trick="KC")
    match.play("up")
    assert (match.view(1).legal.cards, match.view(1).legal.pick_up) == (["6S", "7S"], False)
    assert refusal(match, "up").reason == "NOTHING_TO_PICK_UP"


@pytest.mark.parametrize(
    ("hand", "below_five", "draws"),
    [
        ("6C 7C 8C 9C TC JC", False, True),
        ("6C 7C 8C 9C TC JC", True, False),
        ("6C 7C 8C 9C TC", True, True),
        ("6C", True, True),
    ],
)
def test_a_lead_draws_one_card_which_only_its_drawer_sees(hand, below_five, draws):
    match = stortok_at(hand, "7S", stock="AS KS", draw_only_below_five=below_five)
    match.play("6C")
    assert match.view(0).hand == hand.split()[1:] + ["AS"] * draws
    for viewer, card in [(0, "AS"), (1, ""), (None, "")]:
        drawn = [event.drew.card for event in match.events(viewer) if event.HasField("drew")]
        assert drawn == [card] * draws


def test_whoever_completes_a_trick_leads_and_its_cards_are_set_aside():
    match = stortok_at("6C 6S", "7C 7S", "8C 8S")
    assert kinds(play(match, "6C 7C 8C")) == ["card_played", "trick_ended"]
    assert (match.turn, table(match).leading) == (2, True)
    assert (table(match).trick, table(match).set_aside) == ([], ["6C", "7C", "8C"])


def test_a_card_since_picked_up_still_counts_toward_the_trick():
    match = stortok_at("7C 7S", "8C 8S", "9C 9S", trick="6C")
    play(match, "7C up 9C up 8C")
    assert (match.turn, table(match).set_aside) == (1, ["6C", "8C"])


def test_an_emptied_trick_forgets_who_played_to_it():
    match = stortok_at("6C 6S", "7C 7S", "8C 8S")
    play(match, "6C up 8C up 7C")
    assert (table(match).trick, table(match).played_to_trick) == (["7C"], [1])


def test_a_player_who_is_out_is_skipped_and_passes_the_lead_on():
    match = stortok_at("6C 6S TS", "7C 7S JS", "8C")
    assert kinds(play(match, "6C 7C 8C")) == ["card_played", "went_out", "trick_ended"]
    assert (match.turn, table(match).out) == (0, [2])
    play(match, "6S up")
    assert match.turn == 0


def test_one_deal_has_a_loser_and_no_winner():
    match = stortok_at("6C", "AH")
    assert kinds(match.play("6C")) == ["card_played", "went_out", "deal_ended", "game_over"]
    assert (match.result.winners, match.result.losers) == ([], [1])


@pytest.mark.parametrize(
    ("losers", "result"),
    [
        ([0, 0], ([1, 2], [0])),
        ([0, 1], ([2], [0, 1])),
        ([0, 1, 2], ([], [])),
        ([1, 1, 0], ([2], [1])),
    ],
)
def test_several_deals_count_losses(losers, result):
    match = Match("stortok", {"deals": len(losers)}, seats=3)
    for number, loser in enumerate(losers):
        assert (match.view().dealer, match.turn) == ((number + 2) % 3, number % 3)
        hands = [""] * 3
        hands[loser], hands[loser - 1] = "AH", "6C"
        last_move = stortok_at(*hands).state
        match.state = match.state._replace(
            hands=last_move.hands, turn=(loser - 1) % 3, leading=True, stock=b"", trick=b""
        )
        match.play("6C")
    assert (match.result.winners, match.result.losers) == result
    assert [row.loser for row in match.view(score_sheet=True).stortok.score_sheet] == losers


def test_passing_a_card_round_ends_with_it_set_aside():
    match = stortok_at("6C 6S", "7C 7S", "8C 8S")
    for pair in range(26):
        assert table(match).stall_count == 2 * pair
        lead = match.view(match.turn).legal.cards[0]
        picked_up = play(match, f"{lead} up")[0].picked_up
        assert picked_up.set_aside == (pair == 25)
    assert (table(match).set_aside, table(match).stall_count) == ([lead], 0)


@pytest.mark.parametrize(("count", "hand"), [(49, ["KC", "AH"]), (50, ["AH"])])
def test_the_stall_rule_starts_at_fifty_and_is_otherwise_a_pick_up(count, hand):
    match = stortok_at("AH", "7S", trick="6C KC", stall_count=count)
    match.play("up")
    assert (match.view(0).hand, match.turn, table(match).trick) == (hand, 1, ["6C"])


@pytest.mark.parametrize(
    ("hands", "setup", "moves", "count"),
    [
        (["7C 7S", "8C 8S"], {"stock": "AS"}, "7C", 0),
        (["7C", "8C", "9C"], {}, "7C", 0),
        (["7C 7S", "8C 8S"], {}, "7C 8C", 0),
        (["7C 7S", "8C 8S"], {"open_pile": True}, "7C 8C", 12),
        (["7C", "8C"], {"trick": "6C 6H", "pick_up_ends_trick": True}, "up", 0),
        (["7C", "8C"], {"trick": "6H", "pick_up_ends_trick": True}, "up", 11),
    ],
)
def test_progress_resets_the_stall_count(hands, setup, moves, count):
    match = stortok_at(*hands, stall_count=10, **setup)
    play(match, moves)
    assert table(match).stall_count == count


def test_a_traditional_pick_up_sets_the_rest_aside():
    match = stortok_at("AH", "7S", "8S", trick="6C 7C KC", preset="traditional")
    match.play("up")
    assert (match.view(0).hand, table(match).set_aside) == (["KC", "AH"], ["6C", "7C"])
    assert (match.turn, table(match).leading) == (1, True)


def test_an_open_pile_keeps_tricks_and_uncovers_them():
    match = stortok_at("7C 7S", "KC 6S AS", open_pile=True)
    play(match, "7C KC")
    assert (table(match).trick, table(match).played_to_trick) == (["7C", "KC"], [])
    assert refusal(match, "up").reason == "NOTHING_TO_PICK_UP"
    play(match, "6S up")
    assert (table(match).trick, match.view(1).legal.cards) == (["7C", "KC"], ["AS"])


def test_nobody_wins_by_a_forfeit():
    match = Match("stortok", {"deals": 3})
    match.forfeit(2, END_REASON_TIMEOUT)
    result = match.result
    assert (result.winners, result.losers, result.forfeited_seat) == ([], [2], 2)
    assert result.reason == END_REASON_TIMEOUT


@pytest.mark.parametrize("bid", ["3", "blind", "look"])
def test_there_is_no_bidding(bid):
    assert refusal(Match("stortok"), bid).reason == "WRONG_PHASE"
