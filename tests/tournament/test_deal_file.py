"""`--deal-file`: what is dealt, the ways that people write it, and their mistakes."""

import json
import random

import pytest

from cardtable.engine.cards import NAMES
from cardtable.engine.match import Match
from cardtable.engine.records import verify
from cardtable.tournament.deal_file import read_deals
from cardtable.tournament.errors import BadInput
from cardtable.tournament.rules import resolve_rules, rules_message
from tests.tournament.support import STARTERS, game_rows, play, records

EXAMPLE = STARTERS / "deals.toml"
ONE_HAND = {"game": "spades", "preset": "partnership", "seats": 4, "rules": {"max_hands": 1}}
HANDS = [" ".join(NAMES[seat:52:4]) for seat in range(4)]
DEAL = f"[[deal]]\nhands = {json.dumps(HANDS)}\n"


@pytest.fixture
def read(tmp_path):
    def read_text(text, game="spades", preset="partnership", seats=4, encoding="utf-8"):
        (path := tmp_path / "deals.toml").write_bytes(text.encode(encoding))
        return read_deals(path, game, resolve_rules(game, preset, {}, seats), seats)

    return read_text


@pytest.mark.parametrize(
    ("game", "preset", "seats"),
    [("spades", "jokers", 4), ("spades", "classic", 3), ("stortok", "classic", 5)],
)
def test_each_seat_is_dealt_the_hand_written_for_it(read, game, preset, seats):
    rules = rules_message(game, resolve_rules(game, preset, {}, seats))
    for dealer in range(seats):
        source = Match(game, rules, seats=seats, seed=f"{dealer}")
        hands = [list(source.view(seat).hand) for seat in range(seats)]
        held = {card for hand in hands for card in hand}
        stock = [NAMES[card] for card in source.game.deck(seats, rules) if NAMES[card] not in held]
        random.Random(dealer).shuffle(hands)
        text = f"[[deal]]\ndealer = {dealer}\nhands = {hands}\nstock = {stock}"

        (deal,) = read(text, game, preset, seats)
        match = Match(game, rules, seats=seats, first_dealer=dealer, decks=[deal.deck])
        assert [list(match.view(seat).hand) for seat in range(seats)] == hands


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (DEAL.replace("\n", "\r\n"), "utf-8-sig"),
        (DEAL, "utf-16"),
        (DEAL.lower(), "utf-8"),
        (DEAL.replace("hands", "Hands").replace("T", "10").replace("S ", "♠, "), "utf-8"),
        (f"[[deal]]\ndealer = 3\nhands = {[hand.split()[::-1] for hand in HANDS]}", "utf-8"),
    ],
)
def test_a_deal_reads_the_same_however_it_is_typed_or_saved(read, text, encoding):
    assert read(text, encoding=encoding) == read(DEAL)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", r"begin with the line \[\[deal]]"),
        (DEAL.replace("[[deal]]", "[[deals]]"), "but it has .deals."),
        (DEAL + "deeler = 1", "deal 1: There is no key .deeler."),
        (DEAL + "dealer = 4", "a seat from 0 to 3"),
        (DEAL + DEAL, "deal 2 repeats deal 1"),
        (DEAL.replace("2C ", ""), "Seat 0 has 12 cards, and needs 13"),
        (DEAL.replace("2C", "3C"), "3C"),
        (DEAL.replace("2C", "1X"), "1X"),
        (DEAL + 'moves = "3 3 3 3 3C"', "Move 5, .3C. by seat 0"),
        (DEAL + "scores = [1, 2]", "scores"),
        ('[[deal]]\nmoves = "3"', "needs hands too"),
        ("[[deal]]\n" * 10_001, "the limit is 10,000"),
        ("#" * (5 << 20), "over the limit of 4 MiB"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_mistake_is_named(read, text, cause):
    with pytest.raises(BadInput, match=cause):
        read(text)


@pytest.mark.slow
def test_every_game_of_a_set_starts_from_its_position_whoever_referees(server, tmp_path):
    settings = ONE_HAND | {"deal_file": str(EXAMPLE), "sets": None, "seed": "same"}
    results = play(None, tmp_path / "workers", **settings)
    assert results == play(server, tmp_path / "server", **settings)
    assert (results["sets"], results["deals"], results["chosenCards"]) == (3, 3, True)

    assert [row["deal"] for row in game_rows(tmp_path / "workers")] == list("112233")
    games = records(tmp_path / "workers")
    for record in games:
        verify(record)
    assert all(record.moves.startswith("3 2 3 3 AD ") for record in games[2:4])
    assert all(record.spades.start.scores == [200, 420, 200, 420] for record in games[4:])


def test_chosen_cards_are_played_once_and_a_changed_file_does_not_resume(tmp_path):
    (path := tmp_path / "deals.toml").write_text(DEAL)
    settings = ONE_HAND | {"deal_file": str(path)}
    with pytest.raises(BadInput, match="--sets can be 1 at most"):
        play(None, tmp_path / "out", **settings, sets=2)
    play(None, tmp_path / "out", **settings, sets=1)
    path.write_text(DEAL + "dealer = 0")
    with pytest.raises(BadInput, match="differ in deals"):
        play(None, tmp_path / "out", **settings, sets=1)
