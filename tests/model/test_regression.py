import numpy as np
import pytest

import verify as lv

RANDOM = np.random.default_rng(0)
U = RANDOM.normal(size=40)
V = 1 + 2 * U + RANDOM.normal(size=40)
DESIGN = np.column_stack([np.ones(40), U])


def line(**options):
    return lv.LeastSquares("p + q*u", {"u": U}, V, variables=["p", "q"], **options)


def test_the_loss_is_the_mean_squared_residual_plus_the_penalty():
    points = np.random.default_rng(1).normal(size=(3, 1000, 2))
    expected = ((points @ DESIGN.T - V) ** 2).mean(axis=-1) + 3 * points[..., 1] ** 2
    loss = line(penalty="k*q^2", parameters={"k": 3})
    assert loss.potential_at(points) == pytest.approx(expected)


def test_descent_on_all_the_data_finds_the_ridge_estimate():
    ridge = np.linalg.solve(DESIGN.T @ DESIGN / 40 + np.eye(2) / 2, DESIGN.T @ V / 40)
    loss = line(penalty="(p^2 + q^2)/2", sigma=[[1, 0], [0.5, 1]])
    ends = lv.simulate(loss, 0, steps=0.1, start=[0, 0], times=[50], paths=1)
    assert ends[0, 0] == pytest.approx(ridge)


def test_a_mini_batch_gradient_is_centred_with_the_variance_of_a_mean():
    gradients, batch, count = -2 * DESIGN * V[:, None], 5, 200_000
    moves = lv.simulate(line(batch=batch), 0, steps=1, start=[0, 0], times=[1], paths=count)[0]
    covariance = np.cov(gradients.T, bias=True) / batch
    tolerance = 5 * np.sqrt(covariance.max() / count)
    assert -moves.mean(axis=0) == pytest.approx(gradients.mean(axis=0), abs=tolerance)
    assert np.cov(moves.T) == pytest.approx(covariance, abs=0.02 * covariance.max())


def test_under_a_varying_sigma_the_paths_keep_the_gibbs_mean():
    loss = lv.LeastSquares("x*u", {"u": U}, V, sigma="1 + tanh(x - 2)/2")
    ends = lv.simulate(loss, 1, steps=0.01, start=2, times=[6], paths=8192)
    assert ends.mean() == pytest.approx(U @ V / (U @ U), abs=0.03)  # without Υ it is 0.2 lower


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"inputs": {"u": U[1:]}}, "the input u has shape"),
        ({"inputs": {"u": U + np.nan}}, "the input u holds NaN"),
        ({"inputs": {"u": U, "x": U}}, "x names an input"),
        ({"inputs": U}, "name each column"),
        ({"targets": V[:, None]}, "targets must have shape"),
        ({"targets": []}, "targets is empty"),
        ({"batch": 0}, "batch must be"),
        ({"batch": 2.5}, "batch must be"),
        ({"prediction": "x*t"}, "^prediction"),
        ({"penalty": "u^2"}, "^penalty"),
    ],
)
def test_bad_input_is_refused_with_its_cause(changes, cause):
    with pytest.raises(lv.InputError, match=cause):
        lv.LeastSquares(**{"prediction": "x*u", "inputs": {"u": U}, "targets": V} | changes)
