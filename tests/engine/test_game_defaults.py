"""The defaults that a new game gets from `Game`, tried on Stortok in place of its own methods."""

import zlib

import pytest

from cardtable.bots import registry
from cardtable.engine.errors import Refusal
from cardtable.engine.game import Game
from cardtable.engine.match import Match
from cardtable.engine.registry import GAMES
from cardtable.engine.stortok.game import Stortok
from tests.engine.variants import Variant, positions

STORTOK = GAMES["stortok"]


def test_the_default_encoding_keeps_every_state_from_the_deal_to_the_result():
    for match in positions(Variant("stortok", 2, "{}")):
        assert Game.decode(STORTOK, match.rules, Game.encode(STORTOK, match.state)) == match.state
    assert match.result


def test_the_default_encoding_refuses_damage_and_unknown_fields():
    match = Match("stortok")
    data = Game.encode(STORTOK, match.state)
    newer = zlib.compress(zlib.decompress(data).replace(b"{", b"{'talon': 1, ", 1))
    for bad in (b"", data[:-1], data[:20] + bytes([data[20] ^ 1]) + data[21:], newer):
        with pytest.raises(ValueError, match="not one of Stortok"):
            Game.decode(STORTOK, match.rules, bad)


def test_the_default_rules_text_gives_the_summary_and_each_option():
    text = Game.explain(STORTOK, Match("stortok", {"deals": 3, "open_pile": True}).rules, 4)
    summary, options = (section.text for section in text.sections)
    assert summary == STORTOK.summary
    assert options.startswith("Deals: 3. Plain cards follow suit: no. ")
    assert options.endswith("Open pile: yes.")


def test_a_game_that_cannot_guess_hidden_cards_says_so(monkeypatch):
    monkeypatch.setattr(Stortok, "sample", Game.sample)
    with pytest.raises(Refusal, match="Stortok cannot guess"):
        Match.sample(Match("stortok").view(0))


def test_a_game_with_no_bots_of_its_own_still_has_a_heuristic(monkeypatch):
    monkeypatch.setattr(Stortok, "bots", Game.bots)
    monkeypatch.setattr(registry, "_bots", registry._bots.__wrapped__)
    match = Match("stortok")
    assert [bot.name for bot in registry.available_bots("stortok")] == ["random", "heuristic"]
    move = registry.house_bot("stortok", "heuristic").choose(match.view(match.turn), 0)
    assert move in match.legal_moves()
