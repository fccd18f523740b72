"""Three algorithms start in the same trap: on a model, and then on a regression with real data."""

from __future__ import annotations

import numpy as np

import verify as lv

claim = lv.Claim(
    title="Escape from a trap",
    statement=r"Gradient descent is trapped, constant noise reaches $\nu_a$, and annealing reaches "
    r"$\operatorname{argmin} V$: $P(V(Y_t) > \min V + \delta)$ falls like $t^{-2\delta/A^2}$.",
    slide="Introduction - Simulated Annealing algorithms",
    needs=[*lv.standing_hypotheses, lv.nondegenerate_minima, lv.at_most_planar, lv.several_wells],
    uses=["gibbs_invariance", "contraction", "diffusion_rate"],
)
a_higher_well = lv.Requirement(
    "a well above min V",
    lambda model: None if lv.landscape(model).heights.any() else "every minimum of V is global",
)
TRAPS = ["tilted_wells", "plane_wells"]
FACTOR = 1.25  # A over A*
ABOVE = ("$t$", r"$P(V > \min V + \delta)$")


@claim.check(on=TRAPS, needs=[a_higher_well, lv.lipschitz_gradient], evidence="paths")
def descent_is_trapped(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""Without noise, $V - \min V$ settles at the height of the trap."""
    trap, step = lv.Trap(model), lv.scales(model).safe_step
    times = trap.time * np.geomspace(20, 200, budget.points)
    paths = budget.paths(1, steps=256 * times[-1] / step)  # one path costs as much as a block
    path = lv.simulate(model, 0, steps=step, start=trap.start, times=times, paths=paths)[:, 0]
    axes = ("$t$", r"$V - \min V$")
    misfit = lv.agreement(times, lv.excess(model, path), trap.height, axes, scale=trap.height)
    return misfit.within(0, margin=0.01)


@claim.check(on=TRAPS, needs=[lv.lipschitz_gradient], evidence="paths")
def constant_noise_reaches_gibbs(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""After six relaxation times the paths have forgotten the trap, and their law is $\nu_a$."""
    start, scales = lv.Trap(model).start, lv.scales(model)
    a, step = scales.level, scales.safe_step / 16
    time = 6 / float(lv.spectral_gap(model, a))
    paths = budget.paths(2**15 * model.dimension, steps=time / step)
    (ends,) = lv.simulate(
        model, a, steps=step, start=start, times=[time], paths=paths, seed=budget.seed
    )
    left = lv.sample_distance(ends, lv.gibbs(model, a)) / lv.w1([start], lv.gibbs(model, a))
    share = lv.measurement(left, r"$W_1(X_t, \nu_a) / W_1(x_0, \nu_a)$")
    return share.given(a=a, t=time).at_most(0, margin=0.1)


def tail_exponent(model: lv.Model, cooling: lv.Cooling, A: float, clock: lv.Array) -> lv.Finding:
    """By Laplace's method the Gibbs tail is of order a · exp(−2δ/a²). The lag falls faster."""
    trap, times = lv.Trap(model), lv.scales(model).time * clock
    above = trap.mass_above(cooling, times)
    fit = lv.fit_power(times, above, ABOVE, over=np.log(clock) ** -0.5).decay()
    delta = trap.threshold
    return fit.given({r"$\delta$": delta}, A=A).within(2 * delta / A**2, margin=0.02)


@claim.check(on=["tilted_wells", "twin_wells"], needs=[lv.on_a_line], evidence="law")
def annealing_reaches_the_minimum(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""For $A > A^\star$ the mass above $\min V + \delta$ falls polynomially."""
    cooling = lv.scales(model).cooling(FACTOR)
    return tail_exponent(model, cooling, cooling.A, np.logspace(30, 60, budget.points))


@claim.control(on=["tilted_wells"], fixed=True, evidence="law")
def fast_cooling(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""With $a(t) = A t^{-1/4}$, a part of the mass stays in the trap for ever."""
    slow = lv.scales(model).cooling(FACTOR)
    fast = lv.PowerCooling(slow.A, exponent=1 / 4, time_unit=slow.time_unit)
    return tail_exponent(model, fast, slow.A, np.logspace(3, 5, budget.points))


@claim.check(on=["tilted_wells"], needs=[lv.on_a_line, lv.lipschitz_gradient], evidence="paths")
def annealed_paths_follow_the_law(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    """While they leave the trap, paths give the same probability as the law."""
    trap, scales = lv.Trap(model), lv.scales(model)
    cooling, step = scales.cooling(FACTOR), scales.safe_step / 16
    times = np.geomspace(1, 16, 5) / float(lv.spectral_gap(model, cooling.A))
    times, paths = lv.PowerSteps(step, 0).reached(times), budget.paths(2**15, times[-1] / step)
    chain = lv.simulate(
        model, cooling, steps=step, start=trap.start, times=times, paths=paths, seed=budget.seed
    )
    above = lv.path_mean(lv.excess(model, chain) > trap.threshold)
    law = trap.mass_above(cooling, times)
    misfit = lv.agreement(times, above, law, ABOVE, scale=1)
    return misfit.given({r"$\delta$": trap.threshold}, A=cooling.A).within(0, margin=0.04)


# The period of the sunspot cycle, by least squares. Every algorithm starts in the deepest trap,
# takes the same number of mini-batch gradients, and is judged on the second half of them.
BATCH, GRADIENTS = 16, np.linspace(2**17, 2**18, 17)
FOUND = ("gradients", "share in the best well")


def share_found(
    budget: lv.Budget, noise: lv.Cooling | float, paths: int, newton: bool = False
) -> lv.Estimate:
    search, paths = lv.sunspot_cycle(), budget.paths(paths)
    chain = search.run(noise, GRADIENTS, batch=BATCH, newton=newton, paths=paths, seed=budget.seed)
    return lv.path_mean(search.found(chain))


@claim.check(evidence="paths")
def sunspots_by_descent(budget: lv.Budget) -> lv.Finding:
    """The noise of the mini-batches alone does not lift a path out of the trap."""
    shares = share_found(budget, 0, 768)  # a share of 2% is missed under once in a million runs
    return lv.largest(GRADIENTS, shares, FOUND).at_most(0, margin=0.02)


@claim.check(evidence="paths")
def sunspots_by_constant_noise(budget: lv.Budget) -> lv.Finding:
    r"""At $a = A^\star$ paths cross freely, and the best well holds just its share of $\nu_a$."""
    search = lv.sunspot_cycle()
    a = search.critical_constant
    shares = share_found(budget, a, 2048)
    mean = shares.weighted_sum(np.full(len(shares), 1 / len(shares)))
    curve = lv.Measurement(mean, "mean " + FOUND[1], lv.largest(GRADIENTS, shares, FOUND).plot)
    return curve.given(a=a).within(float(search.gibbs_share(a)), margin=0.04)


@claim.check(evidence="paths", variants={"constant-sigma": False, "gauss-newton": True})
def sunspots_by_annealing(budget: lv.Budget, newton: bool) -> lv.Finding:
    r"""Annealing puts more in the best well than that constant noise ever does. At this horizon it
    still falls short of $\nu_{a(t)}$, which is drawn beside it.
    """
    search = lv.sunspot_cycle()
    cooling = lv.LogCooling(FACTOR * search.critical_constant)
    share = lv.smallest(GRADIENTS, share_found(budget, cooling, 512, newton), FOUND)
    ideal = search.gibbs_share(cooling(search.step * GRADIENTS / BATCH))
    constant = float(search.gibbs_share(search.critical_constant))
    return share.given(A=cooling.A).beside(r"$\nu_{a(t)}$", GRADIENTS, ideal).at_least(constant)
