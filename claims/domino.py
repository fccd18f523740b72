"""The domino strategy: the scheme's error is a sum of one-step errors that the diffusion damps."""

from __future__ import annotations

import numpy as np

import verify as lv

SUPREMUM = lv.Erratum(
    kind="misprint",
    printed=r"$W_1(\bar X, X) \le |E f(\bar X) - E f(X)|$ for a 1-Lipschitz $f$.",
    amended=r"$W_1(\bar X, X) = \sup_f |E f(\bar X) - E f(X)|$.",
    reason=r"One $f$ bounds $W_1$ from below. The terms are bounded uniformly in $f$, so the "
    r"proof stands.",
)
claim = lv.Claim(
    title="The domino bound for the Euler scheme",
    statement=r"At a fixed $a$, $\bar P_{\gamma_1} \cdots \bar P_{\gamma_n} - P_{\Gamma_n}$ is the "
    r"sum over $k$ of $\bar P_{\gamma_1} \cdots \bar P_{\gamma_{k-1}} "
    r"(\bar P_{\gamma_k} - P_{\gamma_k}) P_{\Gamma_n - \Gamma_k}$. An early term is at most "
    r"$C \gamma_k^2 e^{-\rho(\Gamma_n - \Gamma_k)}$, and "
    r"$W_1(\bar X_{\Gamma_n}, \nu_a) = O(\gamma_n)$.",
    slide="Domino strategy",
    needs=[*lv.standing_hypotheses, lv.lipschitz_gradient],
    uses=["contraction"],
    errata=[SUPREMUM],
)
LINES = ["tilted_wells", "twin_wells"]
STEPPED = ["tilted_wells", "ornstein_uhlenbeck"]  # multiplicative and additive noise
ONE_STEP = {
    False: r"$W_1(\bar X_\gamma, X_\gamma)$",
    True: r"$|E f(\bar X_\gamma) - E f(X_\gamma)|$",
}
TEST_FUNCTIONS = {"lipschitz": False, "smooth": True}


def setting(model: lv.Model) -> tuple[float, lv.PowerSteps, float]:
    """A noise level that mixes well, slowly falling steps, and the gap ρ at that level."""
    a = 1.2 * lv.scales(model).level
    return a, lv.scales(model).steps(eta=1 / 4), lv.spectral_gap(model, a).value


def dominoes(model: lv.Model, count: int) -> lv.Domino:
    a, steps, _ = setting(model)
    return lv.Domino(model, a, steps=steps, start=lv.scales(model).trap, count=count)


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law")
def terms_add_up(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    """The terms sum to the error, to rounding."""
    remainder = dominoes(model, 100).relative_remainder
    return lv.measurement(remainder, "remainder over $W_1$").given(n=100).vanishes(rounding=1e-6)


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law")
def best_test_function(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    """The best 1-Lipschitz $f$ attains the cost of the optimal transport."""
    gap = dominoes(model, 100).relative_duality_gap
    return lv.measurement(gap, "duality gap over $W_1$").given(n=100).vanishes(rounding=1e-6)


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law")
def terms_bound_the_error(model: lv.Model, budget: lv.Budget, skipped: float = 0) -> lv.Finding:
    """The terms' norms add up to $W_1$ or more, where $W_1$ comes from another solver."""
    (a, steps, gap), domino = setting(model), dominoes(model, 600)
    terms, times = domino.terms(), domino.elapsed
    (error,) = lv.euler_error(model, a, steps=steps, start=domino.start, times=times[-1])
    total = terms.weighted_sum(1.0 * (gap * (times[-1] - times) >= skipped))
    picture = lv.curve(times[::5], terms[::5], (r"$\Gamma_k$", "norm of term $k$"))
    found = lv.measurement(total / error, "sum of norms over $W_1$").showing(picture)
    return found.given(a=a, n=len(terms)).at_least(1, margin=0.01)


@claim.control(on=["tilted_wells"], fixed=True, evidence="law")
def early_terms_alone(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""Without the terms of the last $1/\rho$, the sum is no bound."""
    return terms_bound_the_error(model, budget, skipped=1)


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law")
def early_term_decays(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""At a fixed $k$, a term falls like $e^{-\rho(\Gamma_n - \Gamma_k)}$ as $n$ grows."""
    (a, _, gap), k, clock = setting(model), 8, np.linspace(12, 24, budget.points)
    norms = dominoes(model, k).term(k, time_left=clock / gap)
    fit = lv.fit_exponential(clock, norms, (r"$\rho(\Gamma_n - \Gamma_k)$", "norm of term $k$"))
    return fit.decay().given(a=a, k=k).within(1, margin=0.02)


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law")
def early_terms_bound(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""Early terms are below $C\gamma_k^2 e^{-\rho(\Gamma_n - \Gamma_k)}$, whatever $n$ is."""
    a, steps, gap = setting(model)
    last = max(steps.count(6 / gap)[0], 120)
    domino, constants = dominoes(model, last), []
    counts = np.geomspace(last / 6, last, budget.points).round().astype(int)
    for n in counts:
        time_left = domino.elapsed[n - 1] - domino.elapsed[:n]
        ratios = domino.terms(n) / (domino.sizes[:n] ** 2 * np.exp(-gap * time_left))
        constants.append(ratios[time_left >= 2 * steps.first].largest())
    excess = lv.bound_excess(counts, constants, 1, ("$n$", "best $C$"))
    return excess.given(a=a).at_most(lv.BOUND_FACTOR)


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law")
def total_follows_the_step(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""$W_1(\bar X_{\Gamma_n}, \nu_a)$ tends to the $O(\gamma_n)$ bias of a chain of that step."""
    a, steps, gap = setting(model)
    times = steps.reached(np.geomspace(14, 28, budget.points) / gap)
    lags = lv.gibbs_lag(model, a, start=lv.scales(model).home, times=times, steps=steps)
    ratios = lags / [lv.euler_bias(model, a, step) for step in steps.size_at(times)]
    limit = lv.fit_limit(1 / (gap * times), ratios, (r"$1/\rho\Gamma_n$", "$W_1$ over the bias"))
    return limit.given(a=a).within(1, margin=0.02)


def one_step_order(model: lv.Model) -> float:
    return 3 / 2 if model.has_constant_sigma else 1


@claim.check(on=STEPPED, needs=[lv.on_a_line], evidence="law", variants=TEST_FUNCTIONS)
def one_step(model: lv.Model, budget: lv.Budget, smooth: bool) -> lv.Finding:
    r"""One step errs by $\gamma$ ($\gamma^{3/2}$ if additive), and by $\gamma^2$ on smooth $f$."""
    scales = lv.scales(model)
    (start, largest), width = scales.roughest, scales.width(scales.level)
    steps = (scales.safe_step / 50 if smooth else largest) * np.geomspace(1, 0.05, budget.points)
    wave = (lambda x: np.exp(1j * x / width)) if smooth else None
    errors = lv.one_step_error(model, scales.level, start=start, steps=steps, smooth=wave)
    fit = lv.fit_power(steps, errors, (r"$\gamma$", ONE_STEP[smooth]), bend=steps)
    return fit.given(x=start[0]).within(2 if smooth else one_step_order(model), margin=0.02)


@claim.check(on=[*STEPPED, "plane_wells", "gaussian_10d"], evidence="paths")
def one_coupled_step(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    """Against 128 substeps on the same noise, which bounds $W_1$, one step has the same order."""
    (x, largest), a = lv.scales(model).roughest, lv.scales(model).level
    steps, finer = largest * np.geomspace(1, 0.01, 4), lv.Partner(substeps=128)
    errors = []
    for n, step in enumerate(steps):
        sample = budget.sample(2**13, stream=n)
        pairs = lv.couple(model, a, finer, steps=step, start=x, times=step, **sample)
        errors.append(lv.w1_upper_bound(*pairs)[0])
    fit = lv.fit_power(steps, errors, (r"$\gamma$", r"$E\|\bar X_\gamma - X_\gamma\|$"))
    return fit.given(a=a).within(one_step_order(model), margin=0.1)
