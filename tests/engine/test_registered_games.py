"""Every registered game is complete: nothing that serves games can be surprised by one."""

from collections import Counter
from importlib.util import find_spec
from random import Random
from types import SimpleNamespace

import pytest
from rich.console import Console

from cardtable import rl
from cardtable.bots.registry import available_bots
from cardtable.cli.terminal import games as looks
from cardtable.cli.terminal.board import board, names_in, rules_page, score_sheet
from cardtable.cli.terminal.narration import narrate
from cardtable.engine.arguments import as_dict
from cardtable.engine.game import Game
from cardtable.engine.match import Match
from cardtable.engine.notation import read_move, write_move
from cardtable.engine.registry import GAMES
from cardtable.rl.games import encoder
from cardtable.tournament.games import plain, profile
from cardtable.tournament.positions import matching_tables, sample_positions
from cardtable.tournament.rules import resolve_rules
from cardtable.v1.catalog_pb2 import Preset
from cardtable.v1.game_service_pb2 import NewGameRequest
from cardtable.v1.record_pb2 import Record
from cardtable.v1.view_pb2 import Move, View
from tests.engine.variants import SAMPLED_GAMES


@pytest.mark.parametrize("message", [NewGameRequest, Preset, Record, View])
def test_the_protos_and_the_registry_list_the_same_games(message):
    assert {arm.name for arm in message.DESCRIPTOR.oneofs_by_name["game"].fields} == set(GAMES)


@pytest.mark.parametrize("name", GAMES)
def test_a_registered_game_is_complete(name):
    game = GAMES[name]
    info = game.describe()
    assert info.name == name and info.title and info.description and info.presets
    fields = getattr(Preset(), name).DESCRIPTOR.fields[1:]
    assert all(field.has_presence for field in fields)
    assert {each.name.split(".")[0] for each in info.options} == {f.json_name for f in fields}
    assert all(each.title and each.description.endswith(".") for each in info.options)

    for preset in info.presets:
        assert preset.rules_text.sections
        seats = preset.seat_counts[0]
        rules = resolve_rules(name, preset.name, game.short_game, seats)
        assert seats % profile(name).sides(rules, seats) == 0
        match = Match(name, {"preset": preset.name, **game.short_game}, seats=seats)
        assert getattr(match.view(), name).rules == match.rules
        play_and_draw(match, profile(name))

    positions, _ = sample_positions(matching_tables(name))
    assert {each for each, views in positions.items() if views} == set(profile(name).SITUATIONS)
    assert [bot.module for bot in available_bots(name) if not find_spec(bot.module)] == []


@pytest.mark.slow
@pytest.mark.parametrize("name", GAMES)
def test_a_registered_game_can_be_searched_and_learnt(name):
    for preset in GAMES[name].describe().presets:
        for seats in preset.seat_counts:
            search_and_learn(name, {"preset": preset.name, **GAMES[name].short_game}, seats)


@pytest.mark.parametrize("name", GAMES)
def test_the_plain_playout_and_observation_serve_any_game(name, monkeypatch):
    monkeypatch.setattr(type(GAMES[name]), "quick_playout", Game.quick_playout)
    monkeypatch.setattr("cardtable.rl.encoding.encoder", lambda _: encoder("nameless"))
    assert list(rl.layout(name)) == ["hand", "turn", "dealer", "card_counts"]
    search_and_learn(name, GAMES[name].short_game, seats=4)


@pytest.mark.parametrize("name", GAMES)
def test_the_plain_look_and_statistics_serve_any_game(name, monkeypatch):
    monkeypatch.setattr(looks, "_LOOKS", {})
    info = GAMES[name].describe()
    match = Match(name, GAMES[name].short_game, seats=info.presets[0].seat_counts[0])
    text = play_and_draw(match, profile("nameless"))
    assert profile("nameless") is plain
    assert info.title in text and "dealt." in text


def test_a_kind_of_move_with_no_word_is_never_written_as_another():
    with pytest.raises(NotImplementedError, match="knock"):
        write_move(SimpleNamespace(WhichOneof=lambda _: "knock"))


@pytest.mark.parametrize("action", list(Move.DESCRIPTOR.fields), ids=lambda field: field.name)
def test_every_kind_of_move_has_a_word(action):
    examples = {action.TYPE_STRING: "AS", action.TYPE_INT32: 3, action.TYPE_BOOL: True}
    move = Move(**{action.name: examples[action.type]})
    assert read_move(write_move(move)) == move


def search_and_learn(name, rules, seats):
    """Plays an episode, and now and then searches from the mover's view as a bot would."""
    env = rl.env(name, rules, seats)
    env.reset(seed=0)
    while (match := env.match).turn is not None:
        seen, number = env.last()[0], len(match.moves)
        assert env.observation_space(env.agent_selection).contains(seen)
        assert seen["action_mask"].sum() == len(match.legal_moves())
        if number % 20 == 0 and name in SAMPLED_GAMES:
            guess = Match.sample(as_dict(match.view(match.turn)), number)
            assert guess.view(match.turn) == match.view(match.turn)
            assert len(guess.playout(seed=number)) == len(match.points) == seats
        env.step(rl.action_of(match.view(), Random(number).choice(match.legal_moves())))
        assert number < 20_000, "the game does not end"


def play_and_draw(match, statistics):
    """Plays with the quick bots as a tournament would, and returns what the terminal shows."""
    bots = [bot for bot in available_bots(match.game.name) if not bot.slow]
    counts, first = Counter(), match.view(match.turn)
    while match.turn is not None:
        view = match.view(match.turn)
        move = bots[match.turn % len(bots)].choose(view, len(match.moves))
        assert statistics.situation(view) in statistics.SITUATIONS
        statistics.count_move(view, move, counts)
        match.play(move)
        assert len(match.moves) < 20_000, "the game does not end"
    final = match.view(0, score_sheet=True)
    statistics.count_game(final, 0, counts)

    rules = match.view(rules_text=True).rules_text
    look, console = looks.look_of(final), Console()
    with console.capture() as shown:
        console.print(board(first), look.question(first), rules_page(rules), markup=False)
        console.print(*narrate(match.events(0), look, names_in(final)), sep="\n")
        console.print(board(final), score_sheet(final))
    return shown.get()
