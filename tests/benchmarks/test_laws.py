"""`gibbs_lag` against FiPy, and `w1` against SciPy and a direct call of POT."""

import subprocess
import sys

import numpy as np
import ot
import pytest
from scipy import stats

import verify as lv
from tests.benchmarks import peers

TILTED, COOLING, START = lv.load_model("tilted_wells"), lv.LogCooling(2), 1.75
LAGS = {10: 0.9494, 100: 0.09158, 1e4: 0.00152, 1e30: 4.701e-26}  # from a separate solver

# The cheapest settings that we found to keep FiPy within 1%.
FIPY = {
    "t = 10, 100 and 1e4": {"times": [10, 100, 1e4], "steps": [12, 40, 56], "first_step": 0.6},
    "t = 100": {"times": [100], "steps": [36], "first_step": 4},
}


def milliseconds(seconds, peer):
    return f"{1e3 * seconds['ours']:.3g} ms against {1e3 * seconds[peer]:,.0f} ms"


@pytest.mark.parametrize("case", FIPY)
def test_gibbs_lag_against_fipy(case, race, record):
    times = FIPY[case]["times"]
    seconds, lags = race(
        lambda: lv.gibbs_lag(TILTED, COOLING, start=START, times=times, tolerance=0.01),
        {"FiPy": lambda: peers.fipy_lag(TILTED, COOLING, START, cells=200, reach=7, **FIPY[case])},
        rounds=5,
    )
    for values in lags["ours"].value, lags["FiPy"]:
        np.testing.assert_allclose(values, [LAGS[time] for time in times], rtol=0.01)
    ratio, times = seconds["FiPy"] / seconds["ours"], milliseconds(seconds, "FiPy")
    record("gibbs_lag to 1%", f"{case}: FiPy", times, ratio, at_least=20)


def test_gibbs_lag_at_a_distant_horizon(race, record):
    seconds, lags = race(lambda: lv.gibbs_lag(TILTED, COOLING, start=START, times=[1e30]))
    np.testing.assert_allclose(lags["ours"].value, LAGS[1e30], rtol=0.01)
    record("gibbs_lag to 1%", "t = 1e30", "", seconds["ours"], at_most=1, unit="s")


def test_w1_on_a_line(race, record):
    x, y = np.random.default_rng(0).normal([[0], [0.1]], size=(2, 10**6))
    seconds, w1 = race(lambda: lv.w1(x, y), {"SciPy": lambda: stats.wasserstein_distance(x, y)})
    assert w1["ours"].value == pytest.approx(w1["SciPy"], rel=1e-9)
    ratio = seconds["SciPy"] / seconds["ours"]
    record("w1", "1e6 points, d = 1: SciPy", milliseconds(seconds, "SciPy"), ratio, at_least=3)


def test_w1_between_close_laws_on_a_grid(race, record):
    axis = np.linspace(-4.5, 4.5, 64)
    grid = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    potential = lv.load_model("plane_wells").potential_at(grid)
    p, q = (np.exp(-2 * potential / a**2) for a in (1.5, 1.45))
    p, q = p / p.sum(), q / q.sum()
    costs = ot.dist(grid, metric="euclidean")
    seconds, w1 = race(
        lambda: lv.w1(lv.Points(grid, p), lv.Points(grid, q)),
        {"POT": lambda: ot.emd2(p, q, costs, numItermax=10**9)},
        rounds=2,
    )
    assert w1["ours"].value == pytest.approx(w1["POT"], rel=1e-6)
    ratio = seconds["POT"] / seconds["ours"]
    record("w1", "64 × 64 grid: ot.emd2", milliseconds(seconds, "POT"), ratio, at_least=4)


LARGE_SAMPLES = """
import os, pathlib, re, time
os.environ["POT_BACKEND_DISABLE_JAX"] = "1"  # only the peers bring JAX
import numpy as np, verify as lv

def megabytes(key):
    status = pathlib.Path("/proc/self/status").read_text()
    return int(re.search(key + r":\\s*(\\d+)", status)[1]) / 1e3

x, y = np.random.default_rng(0).normal(size=(2, 8000, 2))
lv.w1(x[:600], y[:600])
loaded, start = megabytes("VmRSS"), time.perf_counter()
lv.w1(x, y)
print(time.perf_counter() - start, loaded, megabytes("VmHWM"))
"""


def test_w1_of_large_samples_in_the_plane(race, record):
    """In a process of its own, since the solver's memory is not Python's."""
    _, output = race(
        lambda: subprocess.check_output([sys.executable, "-c", LARGE_SAMPLES]), rounds=1
    )
    seconds, loaded, peak = map(float, output["ours"].split())
    measured = f"{seconds:.2g} s, beside {loaded:.0f} MB of libraries"
    record("w1", "8,000 points, d = 2", measured, peak - loaded, at_most=200, unit="MB")
