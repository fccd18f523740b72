"""The domino strategy: the scheme's error is a sum of one-step errors that the diffusion damps."""

from __future__ import annotations

import numpy as np

import verify as lv

SUPREMUM = lv.Erratum(
    kind="misprint",
    printed=r"$W_1(\bar X, X) \le |E f(\bar X) - E f(X)|$ for a 1-Lipschitz $f$.",
    amended=r"$W_1(\bar X, X) = \sup_f |E f(\bar X) - E f(X)|$.",
    reason=r"A single $f$ bounds $W_1$ from below. The terms are bounded uniformly in $f$, so the proof stands.",
)
claim = lv.Claim(
    title="The domino bound for the Euler scheme",
    statement=r"At a fixed $a$, $\bar P_{\gamma_1} \cdots \bar P_{\gamma_n} - P_{\Gamma_n}$ is the "
    r"sum over $k$ of $\bar P_{\gamma_1} \cdots \bar P_{\gamma_{k-1}} (\bar P_{\gamma_k} - P_{\gamma_k}) "
    r"P_{\Gamma_n - \Gamma_k}$. Early terms are at most $C \gamma_k^2 e^{-\rho(\Gamma_n - \Gamma_k)}$, "
    r"and $W_1(\bar X_{\Gamma_n}, \nu_a) = O(\gamma_n)$.",
    slide="Domino strategy",
    needs=[*lv.standing_hypotheses, lv.lipschitz_gradient],
    uses=["contraction"],
    errata=[SUPREMUM],
)
LINES = ["tilted_wells", "twin_wells"]
ONE_STEP = (r"$\gamma$", r"$W_1(\bar X_\gamma, X_\gamma)$")


def dominoes(model: lv.Model, count: int | None = None) -> tuple[lv.Domino, float]:
    """The terms from the trap, with the gap ρ. They run to the time 6/ρ, unless counted."""
    scales = lv.scales(model)
    a, steps = 1.2 * scales.level, lv.PowerSteps(scales.safe_step / 2, eta=1 / 4)
    gap = lv.spectral_gap(model, a).value
    horizon = steps.elapsed(count) if count else max(6 / gap, steps.elapsed(120))
    return lv.Domino(model, a, steps=steps, start=scales.trap, horizon=float(horizon)), gap


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law")
def terms_add_up(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    """The terms sum to the error, to rounding."""
    domino, _ = dominoes(model, count=100)
    return lv.measurement(domino.remainder / domino.error.value, "remainder over $W_1$").vanishes(
        rounding=1e-6
    )


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law")
def best_test_function(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    """The best 1-Lipschitz $f$ attains the cost of the optimal transport."""
    domino, _ = dominoes(model, count=100)
    return lv.measurement(
        domino.duality_gap / domino.error.value, "duality gap over $W_1$"
    ).vanishes(rounding=1e-6)


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law")
def terms_bound_the_error(model: lv.Model, budget: lv.Budget, skipped: float = 0) -> lv.Finding:
    """The terms' norms add up to $W_1$ or more, where $W_1$ comes from another solver."""
    domino, gap = dominoes(model, count=600)
    terms, time_left = domino.terms(), domino.elapsed[-1] - domino.elapsed
    error = lv.euler_error(
        model, domino.a, steps=domino.steps, start=domino.start, times=domino.elapsed[-1]
    )[0]
    total = terms.weighted_sum(1.0 * (gap * time_left >= skipped))
    picture = lv.curve(domino.elapsed[::5], terms[::5], (r"$\Gamma_k$", "norm of term $k$"))
    return (
        lv.measurement(total / error, "sum of norms over $W_1$")
        .showing(picture)
        .given(a=domino.a)
        .at_least(1, margin=0.01)
    )


@claim.control(on=["tilted_wells"], fixed=True, evidence="law")
def early_terms_alone(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""Without the terms of the last $1/\rho$, the sum is no bound."""
    return terms_bound_the_error(model, budget, skipped=1)


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law")
def early_term_decays(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""At a fixed $k$, a term falls like $e^{-\rho(\Gamma_n - \Gamma_k)}$ as $n$ grows."""
    (domino, gap), clock = dominoes(model, count=8), np.linspace(12, 24, budget.points)
    fit = lv.fit_exponential(
        clock, domino.term(8, clock / gap), (r"$\rho(\Gamma_n - \Gamma_k)$", "norm of term $k$")
    )
    return fit.decay().given(a=domino.a, k=8).within(1, margin=0.02)


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law")
def early_terms_bound(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""One constant $C$ bounds the early terms by $C\gamma_k^2 e^{-\rho(\Gamma_n - \Gamma_k)}$ for every $n$."""
    domino, gap = dominoes(model)
    counts, constants = (
        np.geomspace(domino.count / 6, domino.count, budget.points).round().astype(int),
        [],
    )
    for n in counts:
        time_left = domino.elapsed[n - 1] - domino.elapsed[:n]
        ratios = domino.terms(n) / (domino.sizes[:n] ** 2 * np.exp(-gap * time_left))
        constants.append(ratios[time_left >= lv.scales(model).safe_step].largest())
    return lv.bound_excess(counts, constants, np.ones(len(counts)), ("$n$", "best $C$")).at_most(
        lv.BOUND_FACTOR
    )


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law")
def total_follows_the_step(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""In time, $W_1(\bar X_{\Gamma_n}, \nu_a)$ is the $O(\gamma_n)$ bias of a chain held at step $\gamma_n$."""
    scales = lv.scales(model)
    a, steps = 1.2 * scales.level, lv.PowerSteps(scales.safe_step / 2, eta=1 / 4)
    gap = lv.spectral_gap(model, a).value
    times = steps.reached(np.geomspace(14, 28, budget.points) / gap)
    lags = lv.gibbs_lag(model, a, start=scales.home, times=times, steps=steps)
    held = [lv.euler_bias(model, a, step) for step in steps.size_at(times)]
    fit = lv.fit_limit(1 / (gap * times), lags / held, (r"$1/\rho\Gamma_n$", "$W_1$ over the bias"))
    return fit.given(a=a).within(1, margin=0.02)


def one_step_order(model: lv.Model) -> float:
    return 1.0 if model.sigma.free_symbols else 1.5


@claim.check(
    on=["tilted_wells", "ornstein_uhlenbeck"],
    needs=[lv.on_a_line],
    evidence="law",
    variants={"lipschitz": False, "smooth": True},
)
def one_step(model: lv.Model, budget: lv.Budget, smooth: bool) -> lv.Finding:
    r"""One step errs in $W_1$ by $\gamma$, or $\gamma^{3/2}$ if $\sigma$ is constant, and by $\gamma^2$ on a smooth $f$."""
    scales = lv.scales(model)
    start, largest = scales.roughest
    steps = (scales.safe_step / 30 if smooth else largest) * np.geomspace(1, 0.05, budget.points)
    width = scales.width(scales.level)
    wave = (lambda x: np.exp(1j * x / width)) if smooth else None
    errors = lv.one_step_error(model, scales.level, start=start, steps=steps, smooth=wave)
    fit = lv.fit_power(
        steps,
        errors,
        (ONE_STEP[0], r"$|E f(\bar X_\gamma) - E f(X_\gamma)|$") if smooth else ONE_STEP,
        bend=steps,
    )
    return fit.given(x=start[0]).within(2 if smooth else one_step_order(model), margin=0.02)


@claim.check(
    on=["tilted_wells", "ornstein_uhlenbeck", "plane_wells", "gaussian_10d"], evidence="paths"
)
def one_coupled_step(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    """One step against 128 substeps on the same noise has the same order, which bounds $W_1$ from above."""
    scales = lv.scales(model)
    start, largest = scales.roughest
    steps, finer, paths = (
        largest * np.geomspace(1, 0.01, 4),
        lv.Partner(substeps=128),
        budget.paths(2**13),
    )
    pairs = [
        lv.couple(
            model,
            scales.level,
            finer,
            steps=step,
            start=start,
            times=[step],
            paths=paths,
            seed=budget.seed + n,
        )
        for n, step in enumerate(steps)
    ]
    errors = [lv.w1_upper_bound(*pair)[0] for pair in pairs]
    fit = lv.fit_power(steps, errors, (r"$\gamma$", r"$E\|\bar X_\gamma - X_\gamma\|$"))
    return fit.within(one_step_order(model), margin=0.1)
