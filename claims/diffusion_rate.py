"""The annealed diffusion follows the Gibbs laws with a polynomial lag."""

from __future__ import annotations

import numpy as np

import verify as lv

EVERY_ALPHA = lv.Erratum(
    kind="unstated hypothesis",
    printed=r"The lag is $O(t^{-\alpha})$ for every $\alpha < 1$.",
    amended=r"For every $\alpha < 1$, provided that $A$ is large enough for that $\alpha$.",
    reason=r"Well $i$ exchanges mass at the rate $t^{-2H_i/A^2}$, while its share of $\nu_{a(t)}$ "
    r"changes like $t^{-1-2\Delta_i/A^2}$. Later slides do ask for a large $A$.",
)
LIMIT = lv.Erratum(
    kind="misprint",
    printed=r"$a(t) \to 0$ as $t \to 0$.",
    amended=r"$a(t) \to 0$ as $t \to \infty$.",
    reason=r"The schedule $a(t) = A/\sqrt{\log t}$ on the same slide vanishes at infinity.",
)
claim = lv.Claim(
    title="The rate of the annealed diffusion",
    statement=r"$W_1(Y_t, \nu_{a(t)}) \le C_\alpha \max(1 + \|x_0\|, V(x_0))\, t^{-\alpha}$, so "
    r"$W_1(Y_t, \nu^\star) \asymp a(t)$. Sharply, for $A > A^\star$ the exponent is "
    r"$\alpha(A) = \min(1, \min_i [1 - 2(H_i - \Delta_i)/A^2])$.",
    slide="Objectives and assumptions",
    needs=[*lv.standing_hypotheses, lv.nondegenerate_minima],
    uses=["gibbs_concentration", "plateau_rate", "plateau_domino"],
    errata=[EVERY_ALPHA, LIMIT],
)
LINES = ["tilted_wells", "twin_wells"]
MATRICES = ["plane_wells", "gaussian_10d"]
LAG = ("$t$", r"$W_1(Y_t, \nu_{a(t)})$")
TO_LIMIT = ("$t$", r"$W_1(Y_t, \nu^\star)$")
FACTORS = {f"{factor}-critical": factor for factor in (1.1, 1.3, 1.6, 2, 3)}  # A/A*
SIDES = {"one-side": 1, "other-side": -1}
EULER = [lv.lipschitz_gradient]
ONE_MINIMISER = lv.Requirement(
    "one global minimum",
    lambda model: None if len(lv.landscape(model).minimisers) == 1 else "V has several",
)


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law", variants=FACTORS)
def exponent(model: lv.Model, budget: lv.Budget, factor: float) -> lv.Finding:
    r"""At these multiples of $A^\star$ the lag falls like $t^{-\alpha(A)}$, up to a known log."""
    scales = lv.scales(model)
    cooling = scales.cooling(factor)
    times = scales.late_times(cooling, budget.points)
    lags = lv.gibbs_lag(model, cooling, start=scales.trap, times=times)
    fit = lv.fit_lag(model, cooling, times, lags, LAG)
    fit = fit.along("$A$", cooling.A, marks={r"$A^\star$": scales.wells.critical_constant})
    return fit.within(lv.predicted_exponent(model, cooling.A), margin=lv.law_margin(model))


@claim.check(on=MATRICES, needs=[lv.above_a_line, lv.computable_law], evidence="law")
def exponent_above_a_line(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""The exponent $\alpha(A)$ holds in $d \ge 2$ too, with a matrix $\sigma$."""
    return exponent(model, budget, 1.5)


@claim.erratum(EVERY_ALPHA, on=["twin_wells"], fixed=True, evidence="law")
def every_exponent(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""At a fixed $A$, even twice the critical one, the exponent stays short of 1."""
    return exponent(model, budget, 2).measurement.at_least(1, margin=0.02)


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law")
def distance_to_limit(model: lv.Model, budget: lv.Budget, factor: float = 2) -> lv.Finding:
    r"""$Y_t$ ends up as far from $\nu^\star$ as $\nu_{a(t)}$ is, which is of order $a(t)$."""
    scales = lv.scales(model)
    cooling = scales.cooling(factor)
    times = scales.late_times(cooling, budget.points)
    measured = lv.limit_lag(model, cooling, start=scales.trap, times=times)
    ideal = [lv.w1(lv.gibbs(model, a), lv.limit_law(model)) for a in cooling(times)]
    misfit = lv.agreement(times, measured, ideal, TO_LIMIT, scale=ideal)
    return misfit.given(A=cooling.A).within(0, margin=0.02)


@claim.control(on=LINES, fixed=True, evidence="law")
def below_the_critical_constant(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""With $A < A^\star$, the process started in the trap never reaches $\nu^\star$."""
    return distance_to_limit(model, budget, factor=0.75)


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law")
def dependence_on_the_start(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""$\sup_t t^\alpha W_1$ grows no faster than $1 + \|x_0\|$: within the stated bound."""
    scales = lv.scales(model)
    # The constant must be fitted beyond the landscape's last feature, which a hot start covers.
    cooling, clock = scales.cooling(2 * scales.outskirts**0.5), np.geomspace(0.1, 1e5, 25)
    times, weights = scales.time * clock, clock ** lv.predicted_exponent(model, cooling.A)
    rises = scales.outskirts * np.geomspace(1, 256, budget.points)
    starts = np.array([scales.uphill(rise) for rise in rises])
    lags = [lv.gibbs_lag(model, cooling, start=x, times=times, tolerance=0.02) for x in starts]
    suprema = [(lag * weights).largest() for lag in lags]
    distances = np.abs(starts - scales.home)[:, 0] / scales.width(scales.level)
    axes = (r"$\|x_0\|$", r"$\sup_t t^\alpha W_1$")
    excess = lv.bound_excess(distances, suprema, 1 + distances, axes)
    return excess.given(A=cooling.A).at_most(lv.BOUND_FACTOR)


@claim.check(on=[*LINES, "plane_wells"], needs=[lv.at_most_planar, *EULER], evidence="paths")
def paths_follow_the_law(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    """While the lag is above the sampling floor, paths and the law give the same one."""
    scales = lv.scales(model)
    cooling, step, x = scales.cooling(1.5), scales.safe_step / 32, scales.trap
    times = scales.safe_step * np.array([1, 3, 9])
    paths = lv.simulate(model, cooling, steps=step, start=x, times=times, **budget.sample(2**17))
    lags = [*map(lv.sample_distance, paths, [lv.gibbs(model, a) for a in cooling(times)])]
    law = lv.gibbs_lag(model, cooling, start=x, times=[0, *times])
    misfit = lv.agreement(times, lags, law[1:], LAG, scale=law[0])
    return misfit.given(A=cooling.A).within(0, margin=0.05)


@claim.check(
    on=MATRICES[:1],
    needs=[lv.in_the_plane, ONE_MINIMISER, *EULER],
    evidence="paths",
    variants=SIDES,
)
def descent_across_the_valley(model: lv.Model, budget: lv.Budget, side: int) -> lv.Finding:
    r"""Off the slow axis, where all of $D$ acts, paths and law near $\nu^\star$ at one pace."""
    scales = lv.scales(model)
    cooling, step, fast = scales.cooling(0.5), scales.safe_step / 32, scales.axes[:, -1]
    width = scales.level / np.sqrt(2 * fast @ scales.wells.hessians[0] @ fast)
    x = scales.home + side * 3 * width * fast
    times = scales.safe_step * np.array([1, 2, 4])
    paths = lv.simulate(model, cooling, steps=step, start=x, times=times, **budget.sample(2**17))
    distances = lv.path_mean(np.linalg.norm(paths - scales.home, axis=-1))
    law = lv.limit_lag(model, cooling, start=x, times=times, tolerance=0.01)
    misfit = lv.agreement(times, distances, law, TO_LIMIT, scale=law)
    return misfit.given(A=cooling.A).within(0, margin=0.03)


@claim.check(
    on=["single_well", "gaussian_10d"],
    needs=[lv.one_well, *EULER],
    evidence="paths",
    variants={"from-above": True, "from-below": False},
)
def coupled_exponent(model: lv.Model, budget: lv.Budget, from_above: bool) -> lv.Finding:
    r"""Below the floor, a copy held at $a(t)$ brackets the lag. Both sides fall like $1/t$."""
    scales = lv.scales(model)
    cooling, steps, x = scales.cooling(0.25), scales.steps(eta=0), scales.home
    times, bounds = steps.reached(scales.time * np.geomspace(30, 1000, 4)), []
    for n, t in enumerate(times):
        sample = budget.sample(2**14 // model.dimension, 3 * times[-1] / steps.first, stream=n)
        copy = lv.Partner(noise=float(cooling(t)))
        pairs = lv.couple(model, cooling, copy, steps=steps, start=x, times=t, **sample)
        (bound,) = lv.w1_upper_bound(*pairs) if from_above else lv.w1_lower_bound(*pairs, centre=x)
        bounds.append(bound)
    # The schedule's own clock reads t + e.
    fit = lv.fit_lag(model, cooling, times + np.e * scales.time, bounds, LAG)
    return fit.within(lv.predicted_exponent(model, cooling.A), margin=0.1)
