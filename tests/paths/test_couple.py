import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

import verify as lv

COOLING, STEPS = lv.LogCooling(1.5), lv.PowerSteps(0.1, 0.55)
OU, PLANE = lv.load_model("ornstein_uhlenbeck"), lv.load_model("plane_wells")
RUN = {"steps": STEPS, "start": [1, 0], "times": [0, 0.3, 1], "paths": 300, "seed": 4}
FULL_SIGMA = lv.Model(
    "x^2 + y^2 + z^2",
    [[0, "2 + sin(y)", 0.3], [1, "tanh(z)/4", 0], ["cos(x)/4", 0.2, 1]],  # its first pivot is 0
    ["x", "y", "z"],
)


@pytest.mark.parametrize("zeta", [None, lv.DriftNoise(0.5, 0.1)])
def test_synchronous_chains_are_the_simulations_with_the_same_seed(zeta):
    run = RUN | {"drift_noise": zeta}
    first, second = lv.couple(PLANE, COOLING, lv.Partner(start=[-1, 2], noise=0.4), **run)
    np.testing.assert_allclose(first, lv.simulate(PLANE, COOLING, **run), atol=1e-13)
    expected = lv.simulate(PLANE, 0.4, **run | {"start": [-1, 2]})
    np.testing.assert_allclose(second, expected, atol=1e-13)


def test_the_finer_chain_is_the_simulation_with_split_steps():
    _, second = lv.couple(PLANE, COOLING, lv.Partner(substeps=3), **RUN)
    finer = RUN | {"steps": STEPS.split(3), "times": STEPS.reached(RUN["times"])}
    np.testing.assert_allclose(second, lv.simulate(PLANE, COOLING, **finer), atol=1e-13)


def test_substeps_lie_on_the_brownian_path_of_the_whole_step():
    run = {"start": 0, "paths": 200}
    fine = lv.simulate(OU, 1, steps=1, times=np.arange(1, 7), **run)  # the normals themselves
    first, _ = lv.couple(OU, 1, lv.Partner(substeps=3), steps=1, times=[1, 2], **run)
    np.testing.assert_allclose(first, fine.reshape(2, 3, -1, 1).sum(axis=1) / 3**0.5, atol=1e-14)


def normals_of_a_step(model, start, end, gamma):
    """Undo a step at a = 1."""
    noise = end - start - gamma * (model.descent_at(start) + model.correction_at(start))
    return np.linalg.solve(model.sigma_at(start), noise[..., None])[..., 0] / gamma**0.5


@pytest.mark.parametrize("model", [OU, PLANE, FULL_SIGMA, lv.load_model("gaussian_10d")])
def test_distant_chains_have_reflected_normals_and_close_ones_the_same(model):
    x, y = np.random.default_rng(0).normal(size=(2, 200, model.dimension))
    distances = np.linalg.norm(x - y, axis=1)
    partner = lv.Partner(start=y, reflect_beyond=np.median(distances))
    (first,), (second,) = lv.couple(model, 1, partner, steps=0.1, start=x, times=0.1, paths=200)
    z = normals_of_a_step(model, x, first, 0.1)
    u = np.linalg.solve(model.sigma_at(y), (x - y)[..., None])[..., 0]
    u *= ((distances > partner.reflect_beyond) / np.linalg.norm(u, axis=1))[:, None]
    expected = z - 2 * u * np.sum(u * z, axis=1, keepdims=True)
    np.testing.assert_allclose(normals_of_a_step(model, y, second, 0.1), expected, atol=1e-11)


@pytest.mark.parametrize("substeps", [1, 4])
def test_each_reflected_chain_has_the_law_of_an_euler_chain(substeps):
    run = {"times": 2, "paths": 50_000, "drift_noise": lv.DriftNoise(1)}
    partner = lv.Partner(start=[-1, 1], substeps=substeps, reflect_beyond=0.3)
    chains = lv.couple(PLANE, 1, partner, steps=0.25, start=[1, 0], **run)
    alone = [
        lv.simulate(PLANE, 1, steps=0.25, start=[1, 0], seed=1, **run),
        lv.simulate(PLANE, 1, steps=0.25 / substeps, start=[-1, 1], seed=2, **run),
    ]
    for (ours,), (expected,) in zip(chains, alone, strict=True):
        for direction in [1, 0], [0, 1], [1, 1]:
            assert stats.ks_2samp(ours @ direction, expected @ direction).pvalue > 1e-5


def test_chains_that_have_met_stay_together():
    first, second = lv.couple(PLANE, COOLING, lv.Partner(reflect_beyond=0), **RUN)
    np.testing.assert_array_equal(first, second)


def test_the_coupling_is_synchronous_where_sigma_is_singular():
    model, run = lv.Model("x^2/2", "tanh(x)"), {"steps": 0.1, "start": 1, "times": 1, "paths": 9}
    first, second = lv.couple(model, 1, lv.Partner(start=0, reflect_beyond=0), **run)
    assert np.isfinite(first).all() and not second.any()


def test_a_coupling_does_not_depend_on_the_threads():
    partner = lv.Partner(start=[0, 1], substeps=3, reflect_beyond=0.2)
    one, three = (lv.couple(PLANE, COOLING, partner, jobs=jobs, **RUN) for jobs in (1, 3))
    np.testing.assert_array_equal(one, three)


def test_an_overflow_of_the_second_chain_is_an_error():
    with pytest.raises(lv.PathOverflow, match="path 0 overflowed at step 6"):  # 3, −24, … 6e111
        lv.couple(lv.Model("x^4/4"), 0, lv.Partner(start=3), steps=1, start=0, times=20, paths=2)


@pytest.mark.parametrize("bad", [{"substeps": 0}, {"substeps": 10**9}, {"reflect_beyond": -1}])
def test_a_bad_partner_is_refused(bad):
    with pytest.raises(lv.InputError, match=next(iter(bad))):
        lv.Partner(**bad)


def test_naming_a_partner_loads_no_compiler():
    code = "import sys, verify; verify.Partner(); print({'numba', 'sympy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
