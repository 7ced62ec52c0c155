"""How playouts are shared among moves, with outcomes of a known mean in place of a game."""

import numpy as np
import pytest

from cardtable.bots.racing import Lap, best_move

PLAYOUTS = 6000


def race(means, handicaps=None, seed=0, noise=20, disasters=None):
    """The move chosen, and the playouts spent. Outcomes are in points."""
    random, spent = np.random.default_rng(seed), []

    def run(moves, guesses):
        shape = guesses, len(moves)
        spent.append(guesses * len(moves))
        outcomes = random.normal(np.array(means)[moves], noise, shape)
        return Lap(outcomes, random.random(shape) < np.array(disasters or [0] * 9)[moves], 1.0)

    docked = dict(enumerate(handicaps or [0] * len(means)))
    return best_move(docked, PLAYOUTS, run, risk=5), sum(spent)


@pytest.mark.parametrize("seed", range(5))
def test_a_clearly_better_move_wins_before_the_budget_is_spent(seed):
    move, spent = race([0, 0, 15, 0], seed=seed)
    assert move == 2
    assert spent < PLAYOUTS / 4


def test_of_moves_with_the_same_outcomes_the_first_is_chosen():
    assert race([5, 5, 5], noise=0)[0] == 0


def test_noise_alone_seldom_displaces_the_first_move():
    results = [race([0, 0], seed=seed) for seed in range(100)]
    assert sum(move for move, _ in results) < 35
    assert all(spent <= PLAYOUTS for _, spent in results)


def test_a_move_must_gain_more_than_its_handicap():
    assert race([0, 30], handicaps=[0, 40])[0] == 0
    assert race([0, 50], handicaps=[0, 40])[0] == 1


def test_a_small_gain_is_not_worth_a_disaster_that_another_move_avoids():
    assert race([0, 3], noise=5, disasters=[0, 0.05])[0] == 0
    assert race([0, 10], noise=5, disasters=[0, 0.05])[0] == 1


def test_moves_that_hardly_differ_get_little_of_the_budget():
    assert race([0, 0], noise=1e-4)[1] < PLAYOUTS / 10 < race([0, 0])[1]
