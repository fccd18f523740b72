"""The Euler scheme with decreasing steps inherits the diffusion's rate."""

from __future__ import annotations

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
LAG, ERROR = r"$W_1(\bar Y_t, \nu_{a(t)})$", r"$W_1(\bar Y_t, Y_t)$"
ZETA = {"exact-drift": 0.0, "noisy-drift": 1.0}


def zeta(model: lv.Model, scale: float, bias: float = 0.0) -> lv.DriftNoise:
    """ζ in units of the drift at one width from the minimiser."""
    scales = lv.scales(model)
    unit = scales.width(scales.level) / scales.time
    return lv.DriftNoise(scale * unit, bias * unit)


def lag_exponent(
    model: lv.Model, budget: lv.Budget, eta: float, noise: lv.DriftNoise | None
) -> lv.Measurement:
    scales = lv.scales(model)
    cooling, steps = scales.cooling(1), lv.PowerSteps(scales.safe_step / 2, eta)
    times = scales.late_times(cooling, budget.points)
    lags = lv.gibbs_lag(
        model, cooling, start=scales.trap, times=times, steps=steps, drift_noise=noise
    )
    # The diffusion's lag carries (log t)^(−3/2), and the scheme's bias a(t).
    logarithm = np.log(times / scales.time) ** (-1.5 if eta > 1 / 2 else -0.5)
    return lv.fit_power(times, lags, ("$t$", LAG), over=logarithm).decay().given({r"$\eta$": eta})


@claim.check(
    on=GAUSSIAN,
    needs=[lv.gaussian_model],
    evidence="law",
    variants={"exact-drift": (ETA, 0), "noisy-drift": (ETA, 1), "long-steps": (1 / 4, 0)},
)
def exponent(model: lv.Model, budget: lv.Budget, setting: tuple[float, float]) -> lv.Finding:
    r"""The lag falls at the slower of the diffusion's rate and that of the step $\gamma(t)$."""
    eta, noise = setting
    predicted = min(lv.predicted_exponent(model, lv.scales(model).cooling(1).A), eta / (1 - eta))
    return lag_exponent(model, budget, eta, zeta(model, noise)).within(predicted, margin=0.02)


@claim.control(
    on=GAUSSIAN[:1],
    needs=[lv.gaussian_model],
    evidence="law",
    variants={"long-steps": (1 / 4, 0), "constant-step": (0, 0), "biased-drift": (ETA, 0.1)},
)
def broken_hypothesis(
    model: lv.Model, budget: lv.Budget, setting: tuple[float, float]
) -> lv.Finding:
    r"""With $\sum \gamma_n^2 = \infty$ or a biased $\zeta$, the diffusion's exponent is lost."""
    eta, bias = setting
    predicted = lv.predicted_exponent(model, lv.scales(model).cooling(1).A)
    return lag_exponent(model, budget, eta, zeta(model, 0, bias)).within(predicted, margin=0.02)


@claim.check(on=GAUSSIAN[:1], needs=[lv.gaussian_model, lv.on_a_line], evidence="law")
def bias_constant(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""The scheme widens the law by $\lambda\gamma/4$, so for $V = x^2/2$ it errs by $\gamma a / 4\sqrt{\pi}$."""
    scales = lv.scales(model)
    cooling, steps = scales.cooling(1), lv.PowerSteps(scales.safe_step / 2, ETA)
    times = scales.time * np.geomspace(1e3, 1e6, budget.points)
    errors = lv.euler_error(model, cooling, steps=steps, start=scales.trap, times=times)
    predicted = (
        steps.size_at(times) / (4 * scales.time) * lv.laplace_constant(model) * cooling(times)
    )
    return lv.agreement(times, errors, predicted, ("$t$", ERROR), scale=predicted).within(
        0, margin=0.01
    )


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law", variants=ZETA)
def order_in_the_step(model: lv.Model, budget: lv.Budget, noise: float) -> lv.Finding:
    r"""Cutting every step into $m$ pieces divides the distance to the diffusion by $m$."""
    scales = lv.scales(model)
    cooling, steps, pieces = (
        scales.cooling(1.5),
        lv.PowerSteps(scales.safe_step / 2, ETA),
        np.array([4, 6, 8, 12, 16]),
    )
    run = {"start": scales.trap, "times": steps.elapsed(24), "drift_noise": zeta(model, noise)}
    errors = [lv.euler_error(model, cooling, steps=steps.split(m), **run)[0] for m in pieces]
    fit = lv.fit_power(steps.first / pieces, errors, (r"$\gamma_1/m$", ERROR), bend=1 / pieces)
    return fit.given(A=cooling.A, t=float(steps.elapsed(24))).within(1, margin=0.02)


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law", inferred=True)
def exponent_with_wells(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""By the triangle inequality, $\bar Y$ has the slower of two measured rates: the lag of $Y$, and the scheme's order times the decay of $\gamma(t)$."""
    scales = lv.scales(model)
    cooling, steps = scales.cooling(1.5), lv.PowerSteps(scales.safe_step / 2, ETA)
    times, decay = scales.late_times(cooling, budget.points), lv.predicted_decay(model, cooling.A)
    lags = lv.gibbs_lag(model, cooling, start=scales.trap, times=times)
    of_diffusion = lv.fit_power(times, lags, over=decay.logarithm(times / scales.time)).estimate
    of_diffusion = of_diffusion.widened(
        "competing terms", lv.unsettled_exponent(model, cooling.A, times / scales.time)
    )
    of_scheme = (
        order_in_the_step(model, budget, 0).measurement.estimate
        * lv.fit_power(times, steps.size_at(times)).estimate
    )
    slower = -lv.Estimate.of([of_diffusion, of_scheme]).largest()
    found = lv.measurement(slower, f"decay rate of {LAG}").given(A=cooling.A)
    return found.within(min(decay.exponent, ETA / (1 - ETA)), margin=0.02)


@claim.check(on=LINES[:1], fixed=True, evidence="law")
def long_steps_with_wells(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""With $\eta = \tfrac14$ the error falls like $t^{-1/3}$, times the stationary bias per unit step."""
    scales = lv.scales(model)
    cooling, steps = scales.cooling(3), lv.PowerSteps(scales.safe_step / 2, 1 / 4)
    times = scales.time * np.geomspace(*budget.pick((25, 100), (100, 860)), budget.points)
    errors = lv.euler_error(model, cooling, steps=steps, start=scales.home, times=times)
    frozen = zip(cooling(times), steps.size_at(times), strict=True)
    slow_factor = [lv.euler_bias(model, a, step).value / step for a, step in frozen]
    fit = lv.fit_power(times, errors, ("$t$", ERROR), over=slow_factor, bend=1 / times)
    return fit.decay().given(A=cooling.A).within(steps.eta / (1 - steps.eta), margin=0.02)


@claim.check(on=LINES[:1], needs=[lv.on_a_line], evidence="paths", variants=ZETA)
def paths_have_the_chains_law(model: lv.Model, budget: lv.Budget, noise: float) -> lv.Finding:
    """The simulated scheme has the law that its kernel gives, to 2% of that law's spread."""
    scales = lv.scales(model)
    cooling, steps = (
        lv.LogCooling(scales.level, scales.safe_step),
        lv.PowerSteps(scales.safe_step / 2, ETA),
    )
    times, drift_noise = (
        steps.elapsed([2, 16, 128]),
        zeta(model, noise * scales.time / scales.safe_step),
    )
    laws = lv.euler_laws(
        model, cooling, steps=steps, start=scales.trap, times=times, drift_noise=drift_noise
    )
    paths = lv.simulate(
        model,
        cooling,
        steps=steps,
        start=scales.trap,
        times=times,
        drift_noise=drift_noise,
        paths=budget.paths(2**20),
        seed=budget.seed,
    )
    distances = [lv.sample_distance(samples, law) for samples, law in zip(paths, laws, strict=True)]
    misfit = lv.agreement(
        times, distances, 0, ("$t$", r"$W_1$ of paths to law"), scale=[law.spread for law in laws]
    )
    return misfit.within(0, margin=0.02)


@claim.check(on=GAUSSIAN, needs=[lv.gaussian_model], evidence="paths")
def coupled_exponent(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""The distance to a chain of steps $\gamma/4$ on the same noise falls like $\gamma(t)\, a(t)$."""
    scales = lv.scales(model)
    cooling, steps = scales.cooling(1), lv.PowerSteps(scales.safe_step, ETA)
    times = steps.reached(scales.time * np.geomspace(25, 100, 4))
    paths = budget.paths(2**14 // model.dimension, steps=5 * steps.count(times)[-1])
    pair = lv.couple(
        model,
        cooling,
        lv.Partner(substeps=4),
        steps=steps,
        start=scales.home,
        times=times,
        paths=paths,
        seed=budget.seed,
    )
    law = (
        lv.euler_error(model, cooling, steps=steps, start=scales.home, times=times)
        if model.dimension == 1
        else None
    )
    fit = lv.fit_power(
        times,
        lv.w1_upper_bound(*pair),
        ("$t$", r"$E\|\bar Y_t - \bar Y'_t\|$"),
        over=cooling(times),
        law=law,
    )
    return fit.decay().within(ETA / (1 - ETA), margin=0.1)


@claim.check(on=["plane_wells"], needs=[lv.above_a_line], evidence="paths")
def weak_order(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""With a matrix $\sigma(x)$, halving the steps moves the mean by $O(\gamma)$: a bound on $W_1$ from below."""
    scales = lv.scales(model)
    cooling, steps, pieces = (
        scales.cooling(1),
        lv.PowerSteps(scales.safe_step, ETA),
        np.array([4, 8, 16, 32]),
    )
    run = {"start": scales.uphill(8), "times": steps.elapsed(4), "paths": budget.paths(2**16)}
    pairs = [
        lv.couple(
            model,
            cooling,
            lv.Partner(substeps=2),
            steps=steps.split(m),
            seed=budget.seed + int(m),
            **run,
        )
        for m in pieces
    ]
    fit = lv.fit_power(
        steps.first / pieces,
        [lv.w1_lower_bound(*pair)[0] for pair in pairs],
        (r"$\gamma_1/m$", r"$\|E\bar Y - E\bar Y'\|$"),
    )
    return fit.within(1, margin=0.1)
