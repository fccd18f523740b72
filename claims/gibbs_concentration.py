"""The Gibbs laws close in on the minimisers at the speed a."""

from __future__ import annotations

import numpy as np

import verify as lv

CURVATURE = lv.Erratum(
    kind="unstated hypothesis",
    printed=r"$W_1(\nu_a, \nu^\star) \asymp a$.",
    amended=r"The same, if $\nabla^2 V > 0$ at the minimisers.",
    reason=r"Where $V$ grows like $|x|^p$, the law $\nu_a$ has width $a^{2/p}$: "
    r"a quartic minimum gives $a^{1/2}$.",
)
claim = lv.Claim(
    title="The Gibbs laws concentrate",
    statement=r"$W_1(\nu_a, \nu^\star) \asymp a$ as $a \to 0$, where $\nu^\star$ gives the "
    r"minimiser $x_i$ a weight $w_i \propto \det \nabla^2 V(x_i)^{-1/2}$.",
    slide="Objectives and assumptions",
    needs=[lv.coercive, lv.nondegenerate_minima],
    errata=[CURVATURE],
)
WELLS = ["tilted_wells", "twin_wells", "plane_wells"]
DISTANCE = r"$W_1(\nu_a, \nu^\star)$"
SPREAD = ("$a$", r"$E\|\bar X - x^\star\|$")
EULER = [*lv.standing_hypotheses, lv.lipschitz_gradient]


def distances_to_limit(model: lv.Model, levels: lv.Array) -> lv.Estimate:
    return lv.Estimate.of([lv.w1(lv.gibbs(model, a), lv.limit_law(model)) for a in levels])


@claim.check(on=WELLS, needs=[lv.at_most_planar], evidence="law")
def order_in_a(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    """Laplace's method puts the mass within $O(a)$ of the minimisers."""
    levels = lv.scales(model).small_noise_levels(budget.points)
    fit = lv.fit_power(levels, distances_to_limit(model, levels), ("$a$", DISTANCE))
    return fit.within(1, margin=0.02)


@claim.check(on=WELLS, needs=[lv.at_most_planar], evidence="law")
def constant(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""$W_1/a$ tends to $C = \sum_i w_i\, E\|(2\nabla^2 V(x_i))^{-1/2} Z\|$."""
    levels = lv.scales(model).small_noise_levels(budget.points)
    predicted = lv.laplace_constant(model)
    ratios = distances_to_limit(model, levels) / (predicted * levels)
    limit = lv.fit_limit(levels, ratios, ("$a$", "$W_1 / Ca$"))
    return limit.given(C=predicted).within(1, margin=0.02)


@claim.check(on=["twin_wells"], needs=[lv.several_minimisers, lv.at_most_planar], evidence="law")
def weights(model: lv.Model, budget: lv.Budget, expected: lv.Array | None = None) -> lv.Finding:
    """The wells' masses tend to the weights $w_i$."""
    levels = lv.scales(model).small_noise_levels(budget.points)
    expected = lv.landscape(model).weights if expected is None else expected
    misfits = [abs(lv.well_masses(model, lv.gibbs(model, a)) - expected).largest() for a in levels]
    limit = lv.fit_limit(levels**2, misfits, ("$a^2$", r"$\max_i |\nu_a(\text{well } i) - w_i|$"))
    return limit.within(0, margin=1e-3)


@claim.control(on=["twin_wells"], fixed=True, evidence="law")
def equal_weights(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    """Minimisers of unequal curvature do not share the mass equally."""
    count = len(lv.landscape(model).minimisers)
    return weights(model, budget, np.full(count, 1 / count))


@claim.erratum(CURVATURE, on=["flat_well"], fixed=True, evidence="law")
def order_one_when_flat(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    """At a degenerate minimum the order is not 1."""
    return order_in_a(model, budget)


def spreads(model: lv.Model, budget: lv.Budget, levels: lv.Array) -> list[lv.Estimate]:
    """At each level, the time average of ‖X̄ − x*‖ over paths started at a minimiser x*."""
    scales, averages = lv.scales(model), []
    step, times = scales.safe_step / 16, scales.time * np.linspace(3, 6, 13)
    for n, a in enumerate(levels):
        # A distance varies less in higher dimension, so fewer paths resolve it.
        sample = budget.sample(2**14 // model.dimension, len(levels) * times[-1] / step, stream=n)
        start = lv.draw(lv.limit_law(model), **sample)
        paths = lv.simulate(model, a, steps=step, start=start, times=times, **sample)
        averages.append(lv.path_mean(np.linalg.norm(paths - start, axis=-1).mean(axis=0)))
    return averages


@claim.check(on=[*WELLS, "gaussian_10d"], needs=[lv.computable_law, *EULER], evidence="paths")
def order_from_paths(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    """Paths started at a minimiser stay at a distance of order $a$ from it."""
    levels = lv.scales(model).small_noise_levels(4)
    law = distances_to_limit(model, levels)
    fit = lv.fit_power(levels, spreads(model, budget, levels), SPREAD, law=law)
    return fit.within(1, margin=0.05)


@claim.check(on=[*WELLS, "gaussian_10d"], needs=EULER, evidence="paths")
def constant_from_paths(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    """Their mean distance from the minimiser is $Ca$, with Laplace's constant $C$."""
    a, predicted = lv.scales(model).small_level / 2, lv.laplace_constant(model)
    (spread,) = spreads(model, budget, np.array([a]))
    found = lv.measurement(spread / (predicted * a), f"{SPREAD[1]} over $Ca$")
    return found.given(a=a, C=predicted).within(1, margin=0.05)
