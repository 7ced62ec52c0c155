"""The rules engine alone beside OpenSpiel's Spades, both replaying recorded hands from Python."""

import random
import statistics
import time
from typing import Any

import pyspiel

from benchmarks.referee.recorded import Recording, record
from cardtable.engine.cards import parse_card
from cardtable.engine.registry import GAMES
from cardtable.v1.spades_pb2 import SpadesRules
from cardtable.v1.view_pb2 import Move, View

HANDS, ROUNDS = 300, 5


def cardtable_us(games: list[Recording], with_views: bool) -> float:
    spades, seconds, count = GAMES["spades"], 0.0, 0
    for game in games:
        state = spades.setup(spades.resolve(SpadesRules(max_hands=1), 4), 4, 3)
        state = spades.deal(state, list(map(parse_card, game.decks[0]))).state
        moves = [(turn.seat, Move(**{turn.action: turn.value})) for turn in game.turns]
        started = time.process_time()
        for seat, move in moves:
            if with_views:
                spades.show(state, seat, View())
            state = spades.apply(state, seat, move).state
        seconds += time.process_time() - started
        count += len(moves)
    return seconds / count * 1e6


def openspiel_us(with_views: bool) -> float:
    spades, chance, seconds, count = pyspiel.load_game("spades"), random.Random(1), 0.0, 0
    for _ in range(HANDS):
        dealt: Any = spades.new_initial_state()
        while dealt.is_chance_node():
            dealt.apply_action(chance.choice(dealt.legal_actions()))
        state, actions = dealt.clone(), []
        while not state.is_terminal():
            actions.append(chance.choice(state.legal_actions()))
            state.apply_action(actions[-1])
        started = time.process_time()
        for action in actions:
            if with_views:
                dealt.legal_actions()
                dealt.observation_string(dealt.current_player())
            dealt.apply_action(action)
        seconds += time.process_time() - started
        count += len(actions)
    return seconds / count * 1e6


if __name__ == "__main__":
    recordings = record(HANDS, hands=1)
    for label, views in (("a move", False), ("a move and the mover's view", True)):
        rounds = [(cardtable_us(recordings, views), openspiel_us(views)) for _ in range(ROUNDS)]
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        print(f"{label}: cardtable {ours:.1f} µs, OpenSpiel {theirs:.1f} µs")
