"""The domino strategy carries the plateau process's convergence over to Y and to Ȳ."""

from __future__ import annotations

import numpy as np

import verify as lv

POSITIVE_V = lv.Erratum(
    kind="unstated hypothesis",
    printed=r"Bounds with a factor $V(x)$.",
    amended=r"They need $\min V > 0$: read $V(x) - \min V + 1$.",
    reason=r"A constant added to $V$ changes no process, but can make the bound zero or negative "
    r"at the minimisers, where the distance is positive.",
)
claim = lv.Claim(
    title="The domino bound for the plateaus",
    statement=r"$W_n = W_1(X_{T_n}, Y_{T_n})$ obeys $W_{n+1} \le \mu_{n+1} W_n + \lambda_{n+1} "
    r"E V(Y_{T_n})$, with $\lambda_{n+1} = C e^{C_1/a_{n+1}^2} (a_n - a_{n+1}) / \rho_{n+1}$. So "
    r"$W_n = O(n^{-r})$ with $r = 1 - (\beta+1)(C_1 + C_2)/A^2$, and likewise for $\bar Y$.",
    slide="Convergence of Y with continuously decreasing a(t)",
    needs=[*lv.standing_hypotheses, lv.nondegenerate_minima],
    uses=["contraction", "schedule", "domino"],
    errata=[POSITIVE_V],
)
LINES = ["tilted_wells", "twin_wells"]
APART = ("$n$", "$W_1(X_{T_n}, Y_{T_n})$")
TERM = "norm of the term"


def schedule(model: lv.Model, budget: lv.Budget) -> lv.PlateauSchedule:
    """Plateaus with A² = 6 A*² and β = 2, for which r > 0."""
    return lv.PlateauSchedule.lasting(model, 40, count=budget.pick(12, 32), factor=6**0.5, beta=2)


def height(model: lv.Model, above_minimum: lv.Array | lv.Estimate) -> lv.Estimate:
    """V − min V + 1, in the model's units."""
    return lv.Estimate.of(above_minimum) / lv.scales(model).level ** 2 + 1


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law")
def terms_add_up(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    """On a plateau, the terms sum to the difference of the two laws."""
    remainder = lv.Plateaus(schedule(model, budget), lv.scales(model).trap).remainder(3, count=16)
    return lv.measurement(remainder, "remainder over $W_1$").vanishes(rounding=1e-6)


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law")
def early_terms_bound(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""With time $s$ left, a term is at most $C e^{C_1/a^2 - \rho_a s} \sqrt\gamma\, \delta a$."""
    scales = lv.scales(model)
    levels, step = scales.level * np.geomspace(1, 0.3, budget.pick(4, 12)), scales.safe_step / 4
    c1, clock, constants = scales.level**2 / 10, np.array([0.3, 2, 9]), []
    for a in levels:
        gap = lv.spectral_gap(model, a).value
        terms = lv.level_change(
            model, a, start=scales.uphill(0.1), drop=a / 50, step=step, time_left=clock / gap
        )
        constants.append((terms * np.exp(clock) / (step**0.5 * a / 50)).largest())
    excess = lv.bound_excess(levels, constants, np.exp(c1 / levels**2), ("$a$", "best prefactor"))
    return excess.given(C_1=c1).at_most(lv.BOUND_FACTOR)


@claim.check(on=LINES, needs=[lv.on_a_line, lv.several_wells], evidence="law")
def early_term_decays(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""With several wells, an early term falls like $e^{-\rho_a s}$ and no faster."""
    scales, clock = lv.scales(model), np.linspace(20, 40, budget.points)
    a, x, step = scales.level, scales.uphill(0.1), scales.safe_step
    gap = lv.spectral_gap(model, a).value
    terms = lv.level_change(
        model, a, start=x, drop=a / 50, step=step, time_left=clock / gap, gap=gap
    )
    fit = lv.fit_exponential(clock, terms, (r"$\rho_a s$", TERM))
    return fit.decay().given(a=a).within(1, margin=0.02)


@claim.check(
    on=["tilted_wells", "plane_wells", "gaussian_10d"],
    evidence="paths",
    variants={"in-step": True, "in-drop": False},
)
def one_coupled_step(model: lv.Model, budget: lv.Budget, in_step: bool) -> lv.Finding:
    r"""On shared noise, $E\|X_\gamma - Y_\gamma\|$ is of order $\sqrt\gamma\, \delta a$."""
    scales, shrink = lv.scales(model), np.geomspace(1, 0.03, 4)
    a, x, errors = scales.level, scales.trap, []
    steps = scales.safe_step / 30 * shrink**in_step
    drops = a / 20 * shrink ** (not in_step)
    for n, (step, drop) in enumerate(zip(steps, drops, strict=True)):
        y, sample = lv.Partner(noise=a + drop), budget.sample(2**13, 32, n)
        pair = lv.couple(model, a, y, steps=step / 16, start=x, times=[step], **sample)
        errors.append(lv.w1_upper_bound(*pair)[0])
    law = None
    if model.dimension == 1:
        law = lv.level_change(model, a, start=x, drop=drops, step=steps, time_left=0)
    axes = (r"$\gamma$" if in_step else r"$\delta a$", r"$E\|X_\gamma - Y_\gamma\|$")
    fit = lv.fit_power(steps if in_step else drops, errors, axes, law=law)
    return fit.given(a=a).within(1 / 2 if in_step else 1, margin=0.1)


ORDERS = {
    "in-step": (0, r"$\gamma$", 1),
    "in-drop": (1, r"$\delta a$", 1),
    "in-time-left": (2, "$s$", -1 / 2),
}


@claim.check(on=["tilted_wells"], needs=[lv.on_a_line], evidence="law", variants=ORDERS)
def late_term(model: lv.Model, budget: lv.Budget, order: tuple[int, str, float]) -> lv.Finding:
    r"""At a frozen $\delta a$, the worst $f$ has a late term of order $\gamma\delta a/\sqrt s$."""
    (varied, label, slope), scales = order, lv.scales(model)
    a, left = scales.level, scales.safe_step / 100
    values = np.outer([left / 2000, a / 50, left], np.ones(budget.points))
    values[varied] *= np.geomspace(1, 0.1, budget.points)
    step, drop, time_left = values
    terms = lv.level_change(model, a, start=scales.trap, drop=drop, step=step, time_left=time_left)
    fit = lv.fit_power(values[varied], terms, (label, TERM), bend=values[varied])
    return fit.given(a=a).within(slope, margin=0.02)


@claim.control(on=["tilted_wells"], needs=[lv.on_a_line], evidence="law")
def second_order_in_the_drop(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""A term is not of order $\delta a^2$."""
    return late_term(model, budget, (1, r"$\delta a$", 2))


def late_constant(model: lv.Model, a: float, x: lv.Array) -> lv.Estimate:
    """The largest late term from x, over γ δa/√s."""
    left = lv.scales(model).safe_step * np.array([0.1, 1])
    terms = lv.level_change(model, a, start=x, drop=a / 50, step=left / 100, time_left=left)
    return lv.Estimate.of(terms / (left**0.5 / 100 * a / 50)).largest()


@claim.check(on=["tilted_wells"], needs=[lv.on_a_line], evidence="law")
def late_factor_in_a(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""A late term's constant grows no faster than $a^{-2}$."""
    scales = lv.scales(model)
    levels = scales.level * np.geomspace(1, 0.2, budget.pick(4, 12))
    constants = [late_constant(model, a, scales.trap) for a in levels]
    excess = lv.bound_excess(levels, constants, levels**-2, ("$a$", "best $C$"))
    return excess.at_most(lv.BOUND_FACTOR)


@claim.check(
    on=["ornstein_uhlenbeck", "tilted_wells"],
    needs=[lv.on_a_line],
    evidence="law",
    variants={"uphill": True, "downhill": False},
)
def late_factor_in_x(
    model: lv.Model, budget: lv.Budget, uphill: bool, printed: bool = False
) -> lv.Finding:
    r"""A late term's constant is at most $C (V(x) - \min V + 1)$, uphill and downhill."""
    scales = lv.scales(model)
    edge = scales.uphill(32 if uphill else 1) - scales.home
    first, last = (0.1, 1.0) if uphill else (1.0, 1e-3)
    shares = np.geomspace(first, last, budget.pick(4, 12))
    starts = scales.home + np.outer(shares, edge)
    constants = [late_constant(model, scales.level, x) for x in starts]
    potential = model.potential_at(starts)
    factors = potential if printed else height(model, potential - scales.wells.minimum)
    axes = (r"$\|x - x^\star\|$", "best $C$")
    return lv.bound_excess(shares * abs(edge), constants, factors, axes).at_most(lv.BOUND_FACTOR)


@claim.erratum(POSITIVE_V, on=["ornstein_uhlenbeck"], fixed=True, evidence="law")
def factor_as_printed(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""With $V = x^2/2$, no $C\, V(x)$ bounds the term as $x \to 0$."""
    return late_factor_in_x(model, budget, uphill=False, printed=True)


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law")
def one_plateau(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""From one start, plateau $n$ parts $X$ and $Y$ by at most $\lambda_n (V - \min V + 1)$."""
    s, scales = schedule(model, budget), lv.scales(model)
    n, apart = np.linspace(2, len(s.n), budget.pick(4, 12)).astype(int), []
    for x in (scales.home, scales.uphill(8)):
        process, rise = lv.Plateaus(s, x), model.potential_at(x) - scales.wells.minimum
        apart.append(lv.Estimate.of([process.one_plateau(k) for k in n]) / height(model, rise))
    worst = [lv.Estimate.of(apart)[:, k].largest() for k in range(len(n))]
    excess = lv.bound_excess(n, worst, s.lambdas[n - 1], ("$n$", r"$W_1 / (V - \min V + 1)$"))
    return excess.given(s.settings, C_1=s.c1).at_most(lv.BOUND_FACTOR)


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law")
def recursion(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""$W_{n+1} \le \mu_{n+1} W_n + \lambda_{n+1} E V(Y_{T_n})$, with one constant for all $n$."""
    s, scales = schedule(model, budget), lv.scales(model)
    x = lv.Plateaus(s, scales.trap)
    apart, added = x.to_smooth, scales.width(scales.level) * s.lambdas
    bound = s.mu()[1:] * apart[:-1] + added[1:] * height(model, x.smooth_heights[:-1])
    excess = lv.bound_excess(s.n[1:], apart[1:], bound, APART)
    return excess.given(s.settings, C_1=s.c1).at_most(lv.BOUND_FACTOR)


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law")
def potential_stays_bounded(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""$E V(Y_{T_n})$ stays bounded."""
    s = schedule(model, budget)
    heights = height(model, lv.Plateaus(s, lv.scales(model).trap).smooth_heights)
    excess = lv.bound_excess(s.n, heights, np.ones(len(s.n)), ("$n$", r"$E V - \min V + 1$"))
    return excess.given(s.settings).at_most(lv.BOUND_FACTOR)


def rate(s: lv.PlateauSchedule) -> float:
    return 1 - (s.cooling.beta + 1) * (s.c1 + s.c2) / s.cooling.A**2


@claim.check(
    on=LINES, needs=[lv.on_a_line], evidence="law", variants={"small-A": 1.5, "large-A": 3}
)
def rate_of_the_bound(model: lv.Model, budget: lv.Budget, factor: float) -> lv.Finding:
    r"""$\lambda_n \asymp n^{-r} \log^{-3/2} n$, which grows unless $A^2 > (\beta+1)(C_1 + C_2)$."""
    n = np.geomspace(1e25, 1e50, budget.points)
    s = lv.PlateauSchedule.late(model, n, factor=factor, beta=2)
    fit = lv.fit_power(n, s.lambdas, ("$n$", r"$\lambda_n$"), over=np.log(n) ** -1.5)
    return fit.decay().given(s.settings, C_1=s.c1, C_2=s.c2).within(rate(s), margin=0.02)


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law", variants={"X": True, "gibbs": False})
def final_rate(model: lv.Model, budget: lv.Budget, to_x: bool) -> lv.Finding:
    r"""$Y$ nears $X$ and $\nu_{a_n}$ faster than $n^{-r}$, even on these early plateaus."""
    s = schedule(model, budget)
    x, r, late = lv.Plateaus(s, lv.scales(model).trap), rate(s), slice(len(s.n) // 2, None)
    slack = (s.cooling.beta + 1) * lv.predicted_exponent(model, s.cooling.A) - r
    distances = x.to_smooth if to_x else x.smooth_lags
    fit = lv.fit_power(s.n[late], distances[late], ("$n$", "$W_1$")).decay()
    return fit.given({**s.settings, "slack in the limit": slack}).at_least(r, margin=0.02)


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law")
def distance_is_the_lag(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""Sharply, $W_n$ becomes the lag of $Y$, and so has its exponent $(\beta+1)\alpha(A)$."""
    s, late = schedule(model, budget), slice(-4, None)
    x = lv.Plateaus(s, lv.scales(model).trap)
    lags = lv.gibbs_lag(model, s.cooling.smooth, start=x.start, times=s.ends[late])
    fit = lv.agreement(s.n[late], x.to_smooth[late], lags, APART, scale=lags)
    return fit.given(s.settings).within(0, margin=0.02)


@claim.check(
    on=["single_well"], needs=[lv.on_a_line, lv.one_well, lv.lipschitz_gradient], evidence="law"
)
def euler_scheme(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""$\bar Y$ nears $X$ faster than $n^{-r}$ too, on the plateaus that its law can reach."""
    scales = lv.scales(model)
    s = lv.PlateauSchedule.lasting(model, 5, count=8, factor=2, beta=1)
    distances = lv.Plateaus(s, scales.trap).to_chain(scales.steps(0.55))
    fit = lv.fit_power(s.n[2:], distances[2:], ("$n$", r"$W_1(X, \bar Y)$")).decay()
    return fit.given(s.settings).at_least(rate(s), margin=0.02)
