import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from sorts.lab.matches.intervals import difference_of, mean_of, rate_of, running_difference_of
from sorts.lab.matches.seeds import read_seeds, seeds_text


def test_intervals_agree_with_scipy():
    values = [3, 9, 4, 7, 12]
    found, student = mean_of(values), stats.ttest_1samp(values, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(student)
    found, wilson = rate_of([1] * 17 + [0] * 3, 20), stats.binomtest(17, 20).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(wilson)


def test_two_seats_that_always_agree_count_as_one_game():
    assert rate_of([1] * 7 + [0] * 3, 20) == rate_of([1] * 7 + [0] * 3, 10)


@pytest.mark.parametrize("bounded", [True, False])
def test_a_few_like_results_prove_nothing(bounded):
    assert difference_of([1, 1, 1], bounded).sign == running_difference_of([1, 1, 1], bounded).sign == 0


def stops(draw, bounded, runs, seeds):
    """The share of matches that a look after every seed would have ended, and rightly or not."""
    random, verdicts = np.random.default_rng(0), []
    for _ in range(runs):
        differences = draw(random, seeds).tolist()
        signs = (running_difference_of(differences[:n], bounded).sign for n in range(1, seeds + 1))
        verdicts.append(next(filter(None, signs), 0))
    return verdicts.count(1) / runs, verdicts.count(-1) / runs


@pytest.mark.parametrize(
    ("draw", "bounded", "runs"),
    [
        (lambda random, n: random.choice([-1, 1], n), True, 100),
        (lambda random, n: random.choice([-1, 1], n), False, 300),
        (lambda random, n: random.normal(0, 50, n), False, 300),
    ],
)
def test_looking_after_every_seed_rarely_parts_equal_players(draw, bounded, runs):
    assert sum(stops(draw, bounded, runs, 40)) <= 0.05


def test_the_sequential_test_finds_a_real_gap():
    right, wrong = stops(lambda random, n: random.binomial(2, 0.8, n) - 1, True, 30, 40)
    assert right >= 0.9
    assert wrong == 0


@given(st.lists(st.sampled_from([-1, -0.5, 0, 0.5, 1]), min_size=1, max_size=40))
def test_an_interval_holds_its_mean(differences):
    for found in (difference_of(differences, True), running_difference_of(differences, True)):
        assert -1 <= found.low <= found.mean + 1e-6
        assert found.mean - 1e-6 <= found.high <= 1


@given(st.sets(st.integers(0, 40), min_size=1))
def test_seeds_are_read_as_they_are_written(seeds):
    assert read_seeds(seeds_text(seeds)) == sorted(seeds)
