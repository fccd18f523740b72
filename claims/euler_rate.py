"""The Euler scheme with decreasing steps inherits the diffusion's rate."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

import verify as lv

NOISE_FACTOR = lv.Erratum(
    kind="misprint",
    printed=r"The scheme's noise has the factor $1/a(\Gamma_{n+1})$.",
    amended=r"It has the factor $a(\Gamma_n)$.",
    reason=r"The noise must fade as $a \to 0$, and the last slide's scheme has it so.",
)
claim = lv.Claim(
    title="The rate of the Euler scheme",
    statement=r"With steps $\gamma_n = \gamma_1 n^{-\eta}$, $\eta > \tfrac12$, and a centred noise "
    r"$\zeta$ on the drift, $W_1(\bar Y_t, \nu_{a(t)}) \le C_\alpha t^{-\alpha}$. Sharply, the "
    r"exponent is $\min(\alpha(A), \eta/(1 - \eta))$.",
    slide="Convergence of the Euler scheme with decreasing steps",
    needs=[*lv.standing_hypotheses, lv.lipschitz_gradient, lv.nondegenerate_minima],
    uses=["diffusion_rate", "domino", "plateau_domino"],
    errata=[NOISE_FACTOR],
)
LINES = ["tilted_wells", "twin_wells"]
GAUSSIAN = ["ornstein_uhlenbeck", "gaussian_10d"]
ETA = 0.55
LAG, ERROR = ("$t$", r"$W_1(\bar Y_t, \nu_{a(t)})$"), ("$t$", r"$W_1(\bar Y_t, Y_t)$")
ZETA = {"exact-drift": 0, "noisy-drift": 1}
# Each setting is η, then the scale and the bias of ζ.
SOUND = {"exact-drift": (ETA, 0, 0), "noisy-drift": (ETA, 1, 0), "long-steps": (1 / 4, 0, 0)}
BROKEN = {"long-steps": (1 / 4, 0, 0), "constant-step": (0, 0, 0), "biased-drift": (ETA, 0, 0.1)}


def zeta(model: lv.Model, scale: float, bias: float = 0) -> lv.DriftNoise:
    """ζ, in units of the drift at one width from the minimiser."""
    scales = lv.scales(model)
    unit = scales.width(scales.level) / scales.time
    return lv.DriftNoise(scale * unit, bias * unit)


@claim.check(on=GAUSSIAN, needs=[lv.gaussian_model], evidence="law", variants=SOUND)
def exponent(model: lv.Model, budget: lv.Budget, setting: tuple[float, ...]) -> lv.Finding:
    r"""The lag falls at the slower of the diffusion's rate and that of the step $\gamma(t)$."""
    scales, eta, noise = lv.scales(model), setting[0], zeta(model, *setting[1:])
    cooling, steps, x = scales.cooling(1), scales.steps(eta), scales.trap
    times = scales.late_times(cooling, budget.points)
    lags = lv.gibbs_lag(model, cooling, start=x, times=times, steps=steps, drift_noise=noise)
    decay = min(lv.predicted_decay(model, cooling.A), lv.Decay(eta / (1 - eta), log_power=1 / 2))
    fit = lv.fit_power(times, lags, LAG, over=decay.logarithm(times / scales.time)).decay()
    return fit.given({r"$\eta$": eta}).within(decay.exponent, margin=0.02)


@claim.control(on=GAUSSIAN[:1], needs=[lv.gaussian_model], evidence="law", variants=BROKEN)
def broken_hypothesis(model: lv.Model, budget: lv.Budget, setting: tuple[float, ...]) -> lv.Finding:
    r"""With $\sum \gamma_n^2 = \infty$ or a biased $\zeta$, the diffusion's exponent is lost."""
    of_diffusion = lv.predicted_exponent(model, lv.scales(model).cooling(1).A)
    return exponent(model, budget, setting).measurement.within(of_diffusion, margin=0.02)


@claim.check(on=GAUSSIAN[:1], needs=[lv.gaussian_model, lv.on_a_line], evidence="law")
def bias_constant(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""The scheme widens the law by $\gamma V''/4$: by $\gamma a/4\sqrt{\pi}$ if $V = x^2/2$."""
    scales = lv.scales(model)
    cooling, steps = scales.cooling(1), scales.steps(ETA)
    times = scales.time * np.geomspace(1e3, 1e6, budget.points)
    errors = lv.euler_error(model, cooling, steps=steps, start=scales.trap, times=times)
    widening = steps.size_at(times) / (4 * scales.time)
    predicted = widening * lv.laplace_constant(model) * cooling(times)
    return lv.agreement(times, errors, predicted, ERROR, scale=predicted).within(0, margin=0.01)


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law", variants=ZETA)
def order_in_the_step(model: lv.Model, budget: lv.Budget, noise: float) -> lv.Finding:
    r"""Cutting every step into $m$ pieces divides the distance to the diffusion by $m$."""
    scales, pieces = lv.scales(model), np.array([4, 6, 8, 12, 16])
    cooling, steps = scales.cooling(1.5), scales.steps(ETA)
    error = partial(lv.euler_error, model, cooling, start=scales.trap, times=steps.elapsed(24))
    errors = [error(steps=steps.split(m), drift_noise=zeta(model, noise))[0] for m in pieces]
    fit = lv.fit_power(steps.first / pieces, errors, (r"$\gamma_1/m$", ERROR[1]), bend=1 / pieces)
    return fit.given(A=cooling.A, t=float(steps.elapsed(24))).within(1, margin=0.02)


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law", inferred=True)
def exponent_with_wells(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""By the triangle inequality, $\bar Y$ has the slower of the rates of $Y$ and of its error."""
    scales = lv.scales(model)
    cooling = scales.cooling(1.5)
    times = scales.late_times(cooling, budget.points)
    lags = lv.gibbs_lag(model, cooling, start=scales.trap, times=times)
    of_diffusion = lv.fit_lag(model, cooling, times, lags, LAG).estimate
    of_steps = lv.fit_power(times, scales.steps(ETA).size_at(times)).decay().estimate
    of_error = order_in_the_step(model, budget, 0).measurement.estimate * of_steps
    slower = -lv.Estimate.of([-of_diffusion, -of_error]).largest()
    found = lv.measurement(slower, f"decay rate of {LAG[1]}").given(A=cooling.A)
    return found.within(min(lv.predicted_exponent(model, cooling.A), ETA / (1 - ETA)), margin=0.02)


@claim.check(on=LINES[:1], fixed=True, evidence="law")
def long_steps_with_wells(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""With $\eta = \tfrac14$ the error falls like $t^{-1/3}$, times the bias per unit step."""
    scales = lv.scales(model)
    cooling, steps = scales.cooling(3), scales.steps(eta=1 / 4)
    times = scales.time * np.geomspace(*budget.pick((25, 100), (100, 430)), budget.points)
    errors = lv.euler_error(model, cooling, steps=steps, start=scales.home, times=times)
    frozen = zip(cooling(times), steps.size_at(times), strict=True)
    slow_factor = [lv.euler_bias(model, a, step).value / step for a, step in frozen]
    fit = lv.fit_power(times, errors, ERROR, over=slow_factor, bend=1 / times).decay()
    return fit.given(A=cooling.A).within(steps.eta / (1 - steps.eta), margin=0.02)


@claim.check(on=LINES[:1], needs=[lv.on_a_line], evidence="paths", variants=ZETA)
def paths_have_the_chains_law(model: lv.Model, budget: lv.Budget, noise: float) -> lv.Finding:
    """The simulated scheme has the law that its kernel gives, to 2% of that law's spread."""
    scales = lv.scales(model)
    # A schedule and a ζ on the scale of one step, so that a slip in either would show.
    cooling, steps = lv.LogCooling(scales.level, scales.safe_step), scales.steps(ETA)
    times = steps.elapsed([2, 16, 128])
    run: dict[str, Any] = {"steps": steps, "start": scales.trap, "times": times}
    run["drift_noise"] = zeta(model, noise * scales.time / scales.safe_step)
    laws = lv.euler_laws(model, cooling, **run)
    paths = lv.simulate(model, cooling, **run, **budget.sample(2**20))
    distances, spreads = [*map(lv.sample_distance, paths, laws)], [law.spread for law in laws]
    misfit = lv.agreement(times, distances, 0, ("$t$", "$W_1$ to the law"), scale=spreads)
    return misfit.within(0, margin=0.02)


@claim.check(on=GAUSSIAN, needs=[lv.gaussian_model], evidence="paths")
def coupled_exponent(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""A chain of steps $\gamma/4$ on the same noise stays within $O(\gamma(t)\, a(t))$."""
    scales, finer = lv.scales(model), lv.Partner(substeps=4)
    cooling, steps = scales.cooling(1), lv.PowerSteps(scales.safe_step, ETA)
    times = steps.reached(scales.time * np.geomspace(25, 100, 4))
    sample = budget.sample(2**14 // model.dimension, 5 * steps.count(times)[-1])
    pairs = lv.couple(model, cooling, finer, steps=steps, start=scales.home, times=times, **sample)
    axes = ("$t$", r"$E\|\bar Y_t - \bar Y'_t\|$")
    fit = lv.fit_power(times, lv.w1_upper_bound(*pairs), axes, over=cooling(times)).decay()
    return fit.within(ETA / (1 - ETA), margin=0.1)


@claim.check(on=["plane_wells"], needs=[lv.above_a_line], evidence="paths")
def weak_order(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""With a matrix $\sigma$, halving the steps moves the mean by $O(\gamma)$."""
    scales, pieces = lv.scales(model), np.array([4, 8, 16, 32])
    steps, finer = scales.steps(ETA), lv.Partner(substeps=2)
    couple = partial(lv.couple, model, scales.cooling(1), finer, start=scales.uphill(8))
    shifts = []
    for n, m in enumerate(pieces):
        sample = budget.sample(2**16, stream=n)
        pairs = couple(steps=steps.split(m), times=steps.elapsed(8), **sample)
        shifts.append(lv.w1_lower_bound(*pairs)[0])
    axes = (r"$\gamma_1/m$", r"$\|E\bar Y - E\bar Y'\|$")
    return lv.fit_power(steps.first / pieces, shifts, axes).within(1, margin=0.1)
