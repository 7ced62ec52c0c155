"""The PettingZoo environment, for every registered game."""

import json
import subprocess
import sys

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from cardtable import rl
from cardtable.engine.errors import Refusal
from cardtable.engine.registry import GAMES
from tests.engine.variants import VARIANTS

PRESETS = [each for each in VARIANTS if json.loads(each.rules).keys() == {"preset"}]


def short_env(game, seats=4, **rules):
    return rl.env(game, {**GAMES[game].short_game, **rules}, seats=seats)


# A seat that has no move has an empty mask, as in PettingZoo's own card games.
@pytest.mark.filterwarnings("error", "ignore:Action mask numpy array is all zeros")
@pytest.mark.parametrize("variant", PRESETS, ids=str)
def test_every_preset_passes_pettingzoos_tests(variant):
    def make():
        return short_env(variant.game, variant.seats, **json.loads(variant.rules))

    env = make()
    for agent in env.possible_agents:
        env.action_space(agent).seed(0)
    api_test(env)
    seed_test(make)


@pytest.mark.parametrize("game", GAMES)
def test_the_result_is_the_only_reward(game):
    env, rewards, points = short_env(game), {}, {}
    env.reset(seed=1)
    for agent in env.agent_iter():
        seen, reward, terminated, truncated, info = env.last()
        assert not truncated and (terminated or reward == 0)
        rewards[agent], points[agent] = reward, info["points"]
        env.action_space(agent).seed(len(env.match.moves))
        env.step(None if terminated else env.action_space(agent).sample(seen["action_mask"]))
    result = env.match.result
    assert {a for a in rewards if rewards[a] == 1} == {f"player_{n}" for n in result.winners}
    assert {a for a in rewards if rewards[a] == -1} == {f"player_{n}" for n in result.losers}
    assert [points[agent] for agent in env.possible_agents] == result.points


@pytest.mark.parametrize("cut", [["player_2"], [f"player_{seat}" for seat in range(4)]])
def test_a_truncated_episode_ends_for_every_agent_with_no_reward(cut):
    env, ended = short_env("spades"), []
    env.reset(seed=1)
    env.truncations.update(dict.fromkeys(cut, True))
    for agent in env.agent_iter(20):
        seen, reward, terminated, truncated, _ = env.last()
        assert (reward, terminated) == (0, False)
        ended += [agent] * truncated
        env.step(None if truncated else seen["action_mask"].argmax())
    assert (sorted(ended), env.agents) == (env.possible_agents, [])
    env.reset()
    assert not any(env.truncations.values())


def test_render_warns_that_there_is_no_render_mode():
    env = rl.env("stortok")
    env.reset()
    with pytest.warns(UserWarning, match="no render mode"):
        assert env.render() is None


def test_a_seed_fixes_a_series_of_different_games():
    def series(seed):
        env, deals = rl.env("spades"), []
        for number in range(12):
            env.reset(seed=None if number else seed)
            deals.append((env.match.first_dealer, tuple(env.match.view(0).hand)))
        return deals

    assert series(1) == series(np.int64(1)) != series(2)
    assert len(set(series(1))) == 12 and len({dealer for dealer, _ in series(1)}) > 1


@pytest.mark.parametrize(
    ("action", "error", "words"),
    [
        (0, Refusal, "It is time to bid"),
        (-1, Refusal, "from 0 to 74"),
        (75, Refusal, "from 0 to 74"),
        (None, TypeError, "action must be a whole number"),
        (57.0, TypeError, "action must be a whole number"),
    ],
)
def test_a_wrong_action_changes_nothing(action, error, words):
    env = rl.env("spades")
    env.reset(seed=0)
    agent = env.agent_selection
    with pytest.raises(error, match=words):
        env.step(action)
    assert (env.agent_selection, env.match.moves) == (agent, [])


def test_other_mistakes_are_named():
    env = rl.env("stortok", "traditional", seats=2)
    env.reset()
    for mistake, words in [
        (lambda: rl.env("spades", "partnership", seats=3), "needs 4 seats"),
        (lambda: rl.actions("whist"), "no game 'whist'"),
        (lambda: env.observe(0), "player_0 or player_1"),
        (lambda: rl.observe(env.match.view()), "public view"),
        (lambda: rl.action_of(env.match.view(0), "3"), "never a move in stortok"),
    ]:
        with pytest.raises(Refusal, match=words):
            mistake()


def test_without_pettingzoo_the_extra_is_named():
    script = "import sys; sys.modules['pettingzoo'] = None; import cardtable.rl"
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "pip install '.[rl]'" in ended.stderr
