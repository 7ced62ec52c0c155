import math
import random
from fractions import Fraction
from functools import cache
from itertools import islice
from statistics import fmean

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.stats import binom, binomtest, ttest_1samp

from benchmarks.tournament_calibration import (
    FIELDS,
    MODELS,
    coverage,
    field_coverage,
    sequential,
    share_of,
)
from cardtable.tournament.outcomes import Fault, GameOutcome, SeatOutcome, meetings
from cardtable.tournament.stats.elo import Ratings, elo_at, score_at
from cardtable.tournament.stats.lead import Lead
from cardtable.tournament.stats.shares import holm
from cardtable.tournament.stats.sprt import Sprt

each_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: model.name)


@cache
def equal_bots(model):
    return model.population(600)


@pytest.mark.slow
@each_model
def test_the_interval_for_equal_bots_covers_a_half_as_often_as_it_says(model):
    assert 0.93 <= coverage(equal_bots(model), sets=100, runs=1000) <= 0.97


@pytest.mark.slow
@pytest.mark.parametrize(("true_elo", "wrong", "rate"), [(0, "H1", 0.05), (100, "H0", 0.2)])
@pytest.mark.parametrize("model", MODELS[::2], ids=lambda model: model.name)
def test_the_sequential_test_keeps_its_error_rates(model, true_elo, wrong, rate):
    runs = 400
    ends = sequential(Sprt(elo0=0, elo1=100, beta=0.2), equal_bots(model), true_elo, runs)
    assert sum(decision == wrong for decision, _ in ends) <= binom.ppf(0.95, runs, rate)
    assert fmean(sets for _, sets in ends) < 60


@pytest.mark.parametrize(("won", "accepted"), [(2, "H1"), (1, "H0"), (0, "H0")])
def test_the_sequential_test_ends_when_every_set_is_alike(won, accepted):
    test = Sprt(elo0=0, elo1=20)
    assert test.decision(share_of([(won, 2)] * 3)) is None
    assert test.decision(share_of([(won, 2)] * 60)) == accepted


@pytest.mark.parametrize("sets", [1, 2, 30, 5000])
@pytest.mark.parametrize("won", [0, 1])
def test_all_wins_and_all_losses_give_the_exact_binomial_interval(sets, won):
    exact = binomtest(won * sets, sets).proportion_ci()
    assert share_of([(8 * won, 8)] * sets).interval() == pytest.approx(tuple(exact), abs=1e-7)


def test_games_that_only_repeat_their_set_add_no_certainty():
    results = [(1, 1)] * 30 + [(0, 1)] * 20
    repeated = [(20 * won, 20) for won, _ in results]
    assert share_of(repeated).interval() == pytest.approx(share_of(results).interval())


def test_with_two_results_the_likelihood_is_the_binomial_one():
    expected = binom.logpmf(30, 50, 0.6) - binom.logpmf(30, 50, 0.45)
    assert share_of([(1, 1)] * 30 + [(0, 1)] * 20).misfit(0.45) == pytest.approx(expected)


set_results = st.integers(1, 30).flatmap(
    lambda out_of: st.tuples(st.integers(0, 2 * out_of).map(lambda n: n / 2), st.just(out_of))
)


@settings(max_examples=150)
@example([(0, 3), (0.5, 3)], 1)
@given(st.lists(set_results, min_size=1, max_size=8), st.sampled_from([1, 1, 300]))
def test_any_interval_has_width_holds_its_estimate_and_mirrors(results, repeats):
    share = share_of(results * repeats)
    low, high = share.interval()
    assert 0 <= low <= share.value <= high <= 1 and high - low > 1e-4
    mirrored = share_of([(out_of - won, out_of) for won, out_of in results] * repeats)
    assert mirrored.interval() == pytest.approx((1 - high, 1 - low), abs=1e-6)


def test_holm_adjustment():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


@pytest.mark.slow
def game(bots, points, forfeit_seat=None):
    fault = Fault(cause="crash", detail="")
    seats = [
        SeatOutcome(
            bot=bot, points=own, won=False, lost=False, forfeit=fault if n == forfeit_seat else None
        )
        for n, (bot, own) in enumerate(zip(bots, points, strict=True))
    ]
    return GameOutcome(end="", seats=seats)


def duel(one, other, won, games=8):
    return [game([one, other], [n < won, n >= won]) for n in range(games)]


def ratings_from(sets):
    ratings = Ratings()
    for games in sets:
        ratings.add(games)
    return ratings


@pytest.mark.slow
def test_elo_intervals_cover_true_ratings_that_differ():
    truth, dice, covered = [150, 0, -30, -120], random.Random(1), []
    pairs = [(a, b) for a in range(4) for b in range(a)]
    # A set's games all go one way, so treating them as independent would fail.
    sweeps = {(a, b, won): duel(a, b, 3 * won, 3) for a, b in pairs for won in (0, 1)}
    for _ in range(200):
        sets = [sweeps[a, b, dice.random() < score_at(truth[a] - truth[b])] for a, b in pairs * 20]
        fitted = ratings_from(sets).fit(range(4)).values()
        covered += [r.low <= elo <= r.high for r, elo in zip(fitted, truth, strict=True)]
    assert 0.93 <= fmean(covered) <= 0.97


@pytest.mark.slow
def test_with_forfeits_and_an_unequal_schedule_the_others_figures_cover_the_truth():
    covered = field_coverage(MODELS[1], FIELDS[3], runs=120, pool_size=3000)
    assert 0.92 <= covered["Elo"] <= 0.98 and covered["rank"] >= 0.95


def test_the_ratings_of_two_bots_agree_with_their_score():
    sets = list(islice(MODELS[2].sets(random.Random(2), [0.6, 0]), 600))
    best, worst = ratings_from(sets).fit([0, 1]).values()
    ends = [elo_at(end) for end in share_of([meetings(games)[0, 1] for games in sets]).interval()]
    assert best.elo == pytest.approx(-worst.elo)
    assert [2 * best.low, 2 * best.high] == pytest.approx(ends, abs=1.5)
    assert (best[3:], worst[3:]) == ((1, 1), (2, 2))


@pytest.mark.parametrize("won", [0, 4, 8])
@pytest.mark.parametrize("sets", [1, 300])
def test_ratings_are_finite_and_uncertain_without_variance(won, sets):
    ratings = ratings_from([duel(0, 1, won), duel(2, 1, 4)] * sets)
    fitted = ratings.fit(range(3)).values()
    assert all(math.isfinite(r.low) and r.low < r.elo < r.high for r in fitted)
    assert ratings.are_bounded(range(3)) == (won == 4)


def test_a_forfeit_costs_its_bot_and_changes_no_other_rating_even_its_opponents():
    finished = [duel(0, 1, 5), duel(1, 2, 3), duel(2, 0, 6), duel(2, 0, 4)] * 10
    before = ratings_from(finished).fit(range(3))
    after = ratings_from(finished + [[game([1, 2], [0, 0], 1)] * 8] * 20).fit(range(3))
    assert [after[bot].elo for bot in (0, 1)] == pytest.approx([before[bot].elo for bot in (0, 1)])
    assert after[2].elo < before[2].elo - 100


def test_a_new_version_that_only_forfeits_leaves_every_rating_uncertain():
    fitted = ratings_from([duel(0, 1, 5), [game([0, 2], [0, 0], 1)]]).fit([0, 2])
    assert all(rating.low + 10 < rating.elo for rating in fitted.values())


def test_forfeiting_a_lost_game_gains_nothing_on_the_opponent():
    def gap(lost):
        fitted = ratings_from([duel(0, 1, 1, 1), [lost], [lost]] * 200).fit([0, 1])
        return fitted[0].elo - fitted[1].elo

    assert gap(game([0, 1], [0, 1], 0)) == pytest.approx(gap(game([0, 1], [0, 1])), abs=1)


def test_a_bot_that_met_stronger_opponents_is_rated_above_one_with_a_better_score():
    sets = [duel(0, 1, 7), duel(2, 0, 3), duel(3, 1, 5)] * 30
    fitted = ratings_from(sets).fit(range(4))
    assert fitted[2].elo > fitted[3].elo and fitted[2].worst_rank < fitted[3].best_rank


def won_by(bots, points, forfeit_seat=None):
    comparisons = list(game(bots, points, forfeit_seat).comparisons())
    return [[won for one, _, won in comparisons if one == bot] for bot in sorted(set(bots))]


def test_seats_are_compared_only_with_other_bots_and_a_tie_counts_half():
    assert won_by([0, 1, 0, 2], [90, 50, 10, 50]) == [[1, 1, 0, 0], [0, 1, 0.5], [0, 0.5, 1]]


def test_a_forfeit_loses_at_all_of_the_bots_seats_and_compares_no_others():
    assert won_by([0, 1, 0, 2], [90, 50, 10, 40], 2) == [[0, 0, 0, 0], [1, 1], [1, 1]]


def lead_of(sets):
    lead = Lead()
    for points, hands in sets:
        lead.add(Fraction(points), hands)
    return lead


def test_with_sets_of_one_length_the_leads_interval_is_students():
    points = [120, -35, 4, 61, -80, 15]
    expected = ttest_1samp([each / 4 for each in points], 0).confidence_interval()
    assert lead_of((each, 4) for each in points).interval() == pytest.approx(tuple(expected))
    assert lead_of([(30, 3), (10, 1)]).interval() is None


def test_with_sets_of_many_lengths_the_leads_interval_covers_as_often_as_it_says():
    chance = random.Random(1)

    def covers(true_lead):
        lengths = [chance.randint(4, 30) for _ in range(40)]
        sets = [(round(chance.gauss(true_lead * n, 60 * n**0.5)), n) for n in lengths]
        low, high = lead_of(sets).interval()
        return low < true_lead < high

    assert 0.93 <= fmean(covers(7) for _ in range(1000)) <= 0.97
