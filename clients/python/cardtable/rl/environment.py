"""A game as a PettingZoo AEC environment."""

from random import Random
from typing import Any

import numpy as np
from gymnasium import logger, spaces
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from cardtable.engine.arguments import seed_text
from cardtable.engine.errors import Refusal
from cardtable.engine.match import Match
from cardtable.engine.typed_rules import AskedRules
from cardtable.engine.wording import listed
from cardtable.rl.encoding import LIMIT, Observation, actions, observe, word_for


def env(game: str, rules: AskedRules = None, seats: int = 4) -> AECEnv[str, Observation, Any]:
    """An episode is a whole game, and agent `player_N` has seat N. `rules` are as for `Match`."""
    return OrderEnforcingWrapper(Environment(game, rules, seats))


class Environment(AECEnv[str, Observation, Any]):
    render_mode = None

    def __init__(self, game: str, rules: AskedRules, seats: int) -> None:
        self.match = Match(game, rules, seats=seats)
        self.metadata = {"name": f"{game}_v0", "render_modes": [], "is_parallelizable": False}
        self.possible_agents = [f"player_{seat}" for seat in range(seats)]
        shape, choices = observe(self.match.view(0))["observation"].shape, len(actions(game))
        # A space for each agent, since each has a random generator of its own.
        self.action_spaces = {agent: spaces.Discrete(choices) for agent in self.possible_agents}
        self.observation_spaces: dict[str, spaces.Space[Any]] = {
            agent: spaces.Dict(
                observation=spaces.Box(-LIMIT, LIMIT, shape, np.float32),
                action_mask=spaces.Box(0, 1, (choices,), np.int8),
            )
            for agent in self.possible_agents
        }
        self._rng = Random()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """A seed fixes this game's cards and first dealer, and those of the games that follow."""
        if seed is not None:
            self._rng = Random(seed_text(seed))
        last = self.match
        self.match = Match(
            last.game.name,
            last.rules,
            seats=last.seats,
            seed=self._rng.getrandbits(128),
            first_dealer=self._rng.randrange(last.seats),
        )
        self.agents = self.possible_agents[:]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self._follow_match()

    def observe(self, agent: str) -> Observation:
        if agent not in self.possible_agents:
            message = f"There is no agent {agent!r}. Choose {listed(self.possible_agents)}."
            raise Refusal("INVALID_REQUEST", message)
        return observe(self.match.view(self.possible_agents.index(agent)))

    def step(self, action: Any) -> None:
        """An action that the mask forbids raises `Refusal`, and changes nothing."""
        if self.truncations[self.agent_selection]:
            # The game cannot go on without one of its seats.
            self.truncations = dict.fromkeys(self.agents, True)
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        self.match.play(word_for(self.match.game.name, action))
        self._follow_match()

    def render(self) -> None:
        """Only warns, as PettingZoo's own environments do when they have no render mode."""
        logger.warn("This environment has no render mode. Look at env.unwrapped.match instead.")

    def _follow_match(self) -> None:
        points, result = self.match.points, self.match.result
        self.infos = {agent: {"points": points[seat]} for seat, agent in enumerate(self.agents)}
        self.agent_selection = self.agents[self.match.turn or 0]
        if result is not None:
            for seat, agent in enumerate(self.agents):
                self.rewards[agent] = float((seat in result.winners) - (seat in result.losers))
                self.terminations[agent] = True
            self._accumulate_rewards()
