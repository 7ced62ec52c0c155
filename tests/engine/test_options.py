import pytest
from google.protobuf.json_format import MessageToDict

from cardtable.engine.errors import Refusal
from cardtable.engine.match import Match
from cardtable.engine.registry import GAMES
from cardtable.v1.stortok_pb2 import StortokRules

RELEASED = {
    ("spades", "classic"): (
        [3, 4],
        [500, 100, False, "TWO_OF_CLUBS", 0, "BLIND_BID_SIX", "ELEVENTH"],
    ),
    ("spades", "partnership"): (
        [4],
        [500, 100, True, "LEFT_OF_DEALER", 100, "BLIND_BID_NIL", "TENTH"],
    ),
    ("stortok", "classic"): ([2, 3, 4, 5], [1, False, False, False, False]),
    ("stortok", "traditional"): ([2, 3, 4, 5], [1, True, True, True, False]),
}


@pytest.mark.parametrize(("game", "name"), RELEASED)
def test_a_released_preset_never_changes(game, name):
    preset = next(preset for preset in GAMES[game].describe().presets if preset.name == name)
    seat_counts, expected = RELEASED[game, name]
    _, *values = MessageToDict(getattr(preset, game)).values()
    assert preset.seat_counts == seat_counts
    for value, wanted in zip(values, expected, strict=True):
        assert value.endswith(wanted) if isinstance(wanted, str) else value == wanted
    assert Match(game, {"preset": f" {name.upper()} "}).rules == getattr(preset, game)


FORCED = {"blind_bid": "SPADES_BLIND_BID_NONE", "losing_score": -200}
HOUSE_PRESETS = {
    "jokers": {
        "deck": "SPADES_DECK_JOKERS_AND_DEUCES",
        "min_bid": 4,
        "ten_for_200": True,
        "boston": True,
        "blind_nil_pass": 2,
        "blind_deficit": 100,
    },
    **{
        n: {"bidding": f"SPADES_BIDDING_{n.upper()}", **FORCED}
        for n in ("mirror", "whiz", "suicide")
    },
}


@pytest.mark.parametrize("name", HOUSE_PRESETS)
def test_a_house_preset_is_partnership_with_changes(name):
    expected = Match("spades", {"preset": "partnership", **HOUSE_PRESETS[name]}).rules
    expected.preset = name
    assert Match("spades", {"preset": name}).rules == expected


@pytest.mark.parametrize("game", GAMES)
def test_classic_is_the_default(game):
    assert Match(game).rules == Match(game, {"preset": "classic"}).rules


def test_a_zero_or_false_override_counts():
    rules = Match("stortok", StortokRules(preset="traditional", pick_up_ends_trick=False)).rules
    assert (rules.pick_up_ends_trick, rules.plain_follows_suit) == (False, True)


@pytest.mark.parametrize(
    ("game", "option", "lowest", "highest"),
    [
        ("spades", "target_score", 1, 100_000),
        ("spades", "max_hands", 1, 1_000),
        ("spades", "nil_bonus", 0, 1_000),
        ("spades", "losing_score", -100_000, -1),
        ("spades", "min_bid", 0, 6),
        ("spades", "nil_pass", 0, 3),
        ("spades", "blind_nil_pass", 0, 3),
        ("spades", "blind_nil_bonus", 1, 1_000),
        ("spades", "blind_deficit", 0, 1_000),
        ("spades", "bag_limit", 2, 100),
        ("stortok", "deals", 1, 100),
    ],
)
def test_ranges(game, option, lowest, highest):
    base = {"preset": "jokers"} if "pass" in option or option == "min_bid" else {}
    json_name = Match(game).rules.DESCRIPTOR.fields_by_name[option].json_name
    [described] = [each for each in GAMES[game].describe().options if each.name == json_name]
    assert (described.min, described.max) == (lowest, highest)
    for value in (lowest, highest):
        assert getattr(Match(game, {**base, option: value}).rules, option) == value
    for value in (lowest - 1, highest + 1):
        with pytest.raises(Refusal, match=f"{json_name} must be from"):
            Match(game, {option: value})


@pytest.mark.parametrize(
    ("game", "rules", "seats", "named"),
    [
        (
            "spades",
            {"preset": "cutthroat"},
            4,
            "classic, partnership, jokers, mirror, whiz or suicide",
        ),
        ("spades", {}, 2, "3 or 4 seats"),
        ("spades", {}, 5, "3 or 4 seats"),
        ("spades", {"preset": "partnership"}, 3, "partnerships"),
        ("spades", {"partnerships": True}, 3, "partnerships"),
        ("spades", {"preset": "partnership", "nil_bonus": 0}, 4, "blindBid"),
        ("spades", {"first_lead": 0}, 4, "firstLead"),
        ("spades", {"blind_bid": 0}, 4, "blindBid"),
        ("spades", {"bag_penalty": 0}, 4, "bagPenalty"),
        ("spades", {"bag_penalty": 9}, 4, "bagPenalty"),
        ("spades", {"deals": 2}, 4, "deals"),
        ("spades", StortokRules(), 4, "not rules for spades"),
        ("stortok", {}, 1, "2, 3, 4 or 5 seats"),
        ("stortok", {}, 6, "2, 3, 4 or 5 seats"),
        ("stortok", {"preset": "traditional", "open_pile": True}, 4, "openPile"),
    ],
)
def test_a_mix_that_makes_no_sense_is_refused_by_name(game, rules, seats, named):
    with pytest.raises(Refusal, match=named) as caught:
        Match(game, rules, seats=seats)
    assert caught.value.reason == "INVALID_RULES"


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("seat", [-1, 4])
def test_a_seat_must_exist(game, seat):
    for misuse in (Match(game).view, Match(game).forfeit, lambda s: Match(game, first_dealer=s)):
        with pytest.raises(Refusal, match="from 0 to 3"):
            misuse(seat)
