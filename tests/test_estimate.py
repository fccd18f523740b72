import operator
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import verify as lv

NUMBERS, WIDTHS = st.integers(-40, 40).map(lambda n: n / 8), st.integers(0, 16).map(lambda n: n / 8)


@given(NUMBERS, WIDTHS, NUMBERS, WIDTHS, st.sampled_from(["add", "sub", "mul", "truediv"]))
def test_arithmetic_covers_every_pair_of_values_within_the_bounds(x, dx, y, dy, name):
    operation = getattr(operator, name)
    found = operation(lv.Estimate(x, {"grid": dx}), lv.Estimate(y, {"domain": dy}))
    if name == "truediv" and dy >= abs(y):
        assert not np.isfinite(found.value + found.error) or x == dx == 0
        return
    for u, v in product((x - dx, x, x + dx), (y - dy, y, y + dy)):
        assert abs(operation(u, v) - found.value) <= found.error + 1e-12


def test_the_jackknife_of_a_mean_is_students_interval():
    means = np.random.default_rng(0).normal(size=32)
    found = lv.Estimate.from_batches(means)
    low, high = stats.t.interval(1 - 1e-5, 31, means.mean(), stats.sem(means))
    assert (found.value - found.error, found.value + found.error) == pytest.approx((low, high))


def test_a_ratio_of_correlated_means_has_its_nominal_coverage():
    shared, own = np.random.default_rng(0).normal(size=(2, 32, 20_000))
    top, bottom = map(lv.Estimate.from_batches, (6 + 2 * shared + own / 4, 3 + shared))
    ratio = top / bottom
    covered = abs(ratio.value - 2) <= stats.t.ppf(0.975, 31) * ratio.standard_error
    assert covered.mean() == pytest.approx(0.95, abs=0.006)


def test_noise_that_is_shared_cancels():
    noisy = lv.Estimate.from_batches(np.random.default_rng(0).normal(size=(32, 3)))
    assert np.all((noisy - noisy).error == 0)
    assert lv.Estimate.of(list(noisy)).error == pytest.approx(noisy.error)


def test_dividing_by_noise_gives_no_finite_interval():
    noise = lv.Estimate.from_batches(np.random.default_rng(0).normal(0.3, size=32))
    assert (1 / noise).error == np.inf


@given(st.lists(st.tuples(NUMBERS, WIDTHS), min_size=1))
def test_the_largest_entry_covers_the_largest_of_any_true_values(entries):
    values, widths = np.transpose(entries)
    found = lv.Estimate(values, {"grid": widths}).largest()
    for sign in -1, 1:
        assert abs(max(values + sign * widths) - found.value) <= found.error


def test_an_unknown_error_is_not_lost_in_the_largest_entry():
    with pytest.raises(lv.Unresolved):
        lv.largest([0, 1], lv.Estimate([1, 2], {"grid": [np.nan, 0]})).at_most(3)
