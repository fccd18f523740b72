"""At a fixed noise level the diffusion forgets its start, at a rate that its barriers set."""

from __future__ import annotations

import numpy as np

import verify as lv

claim = lv.Claim(
    title="Contraction at a fixed noise level",
    statement=r"$W_1(X_t^x, X_t^y) \le C e^{C_1/a^2} \|x - y\|\, e^{-\rho_a t}$ with "
    r"$\rho_a = e^{-C_2/a^2}$, and likewise towards $\nu_a$. Sharply, from given starts the "
    r"rate is the spectral gap, and $C_2 \to 2H$.",
    slide="Contraction property with ellipticity parameter a",
    needs=[*lv.standing_hypotheses, lv.nondegenerate_minima],
    uses=["gibbs_invariance"],
)
LINES = ["tilted_wells", "twin_wells"]
WELLS = [*LINES, "plane_wells"]
APART = (r"$\rho_a t$", r"$W_1(X_t^x, X_t^y)$")
PREFACTOR = r"$e^{\rho_a t}\, W_1 / |x - y|$"
TARGETS = {"two-starts": False, "to-gibbs": True}


@claim.check(on=WELLS, needs=[lv.at_most_planar], evidence="law", variants=TARGETS)
def decay_at_the_gap(model: lv.Model, budget: lv.Budget, to_gibbs: bool) -> lv.Finding:
    r"""$W_1$ falls like $e^{-\rho_a t}$, between two starts and towards $\nu_a$."""
    scales = lv.scales(model)
    # Cold enough for a barrier, if there is one, to be the slowest thing by far.
    a = scales.metastable_levels(2)[0] if scales.wells.critical_depth else scales.level
    clock = np.linspace(8, 16, budget.points)
    times = clock / lv.spectral_gap(model, a).value
    if to_gibbs:
        distances = lv.gibbs_lag(model, a, start=scales.trap, times=times)
    else:
        distances = lv.start_distance(model, a, starts=(scales.trap, scales.home), times=times)
    axes = (APART[0], r"$W_1(X_t^x, \nu_a)$") if to_gibbs else APART
    fit = lv.fit_exponential(clock, distances, axes).decay().given(a=a)
    return fit.within(1, margin=lv.law_margin(model))


@claim.check(on=[*WELLS, "single_well"], needs=[lv.at_most_planar], evidence="law")
def arrhenius_law(model: lv.Model, budget: lv.Budget, depth: float | None = None) -> lv.Finding:
    r"""$\log \rho_a$ falls like $-2H/a^2$, where the critical depth $H$ is 0 for a single well."""
    scales = lv.scales(model)
    levels, unit = scales.metastable_levels(budget.points), scales.level
    gaps = [lv.spectral_gap(model, a, tolerance=0.01) for a in levels]
    fit = lv.fit_exponential((unit / levels) ** 2, gaps, ("$a_0^2/a^2$", r"$\rho_a$")).decay()
    depth = scales.wells.critical_depth if depth is None else depth
    return fit.given(a_0=unit, H=depth).within(2 * depth / unit**2, margin=lv.law_margin(model))


@claim.control(on=["tilted_wells"], fixed=True, evidence="law")
def rate_free_of_a(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    """With a barrier, no one rate of contraction serves for every noise level."""
    return arrhenius_law(model, budget, depth=0)


@claim.check(on=WELLS, needs=[lv.at_most_planar], evidence="law")
def eyring_kramers(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""$\rho_a$ has the Eyring–Kramers prefactor as $a \to 0$."""
    levels = lv.scales(model).metastable_levels(budget.points)
    gaps = lv.Estimate.of([lv.spectral_gap(model, a, tolerance=2e-3) for a in levels])
    ratios = gaps / [lv.eyring_kramers_gap(model, a) for a in levels]
    limit = lv.fit_limit(levels**2, ratios, ("$a^2$", r"$\rho_a / \rho_a^{\mathrm{EK}}$"))
    next_order = (levels.min() ** 2 / lv.scales(model).laplace_energy) ** 2 / 40
    return limit.widened("anharmonic", next_order).within(1, margin=0.02)


def best_prefactors(model: lv.Model, levels: lv.Array, tolerance: float) -> lv.Estimate:
    """e^(ρt) W₁/|x − y| at t = 1/ρ, from the worst starts: those astride the critical saddle."""
    wells, prefactors = lv.landscape(model), []
    saddle = wells.saddles[wells.passes[np.argmax(wells.climbs)]]
    for a in levels:
        offset = a / np.sqrt(-8 * model.hessian_at(saddle).item())
        starts, time = (saddle - offset, saddle + offset), 1 / lv.spectral_gap(model, a).value
        (apart,) = lv.start_distance(model, a, starts=starts, times=time, tolerance=tolerance)
        prefactors.append(apart * np.e / (2 * offset))
    return lv.Estimate.of(prefactors)


@claim.check(on=LINES, needs=[lv.on_a_line, lv.several_wells], evidence="law")
def prefactor(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""The best prefactor is within $C e^{C_1/a^2}$ for a $C_1$ as small as $a_0^2/50$."""
    levels, unit = lv.scales(model).metastable_levels(budget.points), lv.scales(model).level
    prefactors = best_prefactors(model, levels, tolerance=0.01)
    fit = lv.fit_exponential((unit / levels) ** 2, prefactors, ("$a_0^2/a^2$", PREFACTOR))
    return fit.given(a_0=unit).at_most(0, margin=0.02)


@claim.check(on=LINES, fixed=True, evidence="law")
def prefactor_order(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    """Between two wells the best prefactor is of order $1/a$."""
    levels = lv.scales(model).metastable_levels(budget.points)
    prefactors = best_prefactors(model, levels, tolerance=2e-4)
    fit = lv.fit_power(levels, prefactors, ("$a$", PREFACTOR), bend=levels**2)
    return fit.within(-1, margin=0.02)


def coupling_plan(model: lv.Model) -> tuple[float, lv.PowerSteps, lv.Array, lv.Array]:
    """A noise level, constant steps, the times at which coupled paths are read, and ρ_a t."""
    scales = lv.scales(model)
    steps, gap = lv.PowerSteps(scales.safe_step / 16, eta=0), lv.spectral_gap(model, scales.level)
    times = steps.reached(np.linspace(0.75, 2.25, 4) / gap.value)
    return scales.level, steps, times, gap.value * times


@claim.check(on=LINES, needs=[lv.on_a_line, lv.lipschitz_gradient], evidence="paths")
def coupled_decay(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    """On a line shared noise is an optimal coupling, so the pairs meet as fast as the laws do."""
    a, steps, times, clock = coupling_plan(model)
    x, y = lv.scales(model).trap, lv.scales(model).home
    sample = budget.sample(2**16, 2 * steps.count(times)[-1])
    pairs = lv.couple(model, a, lv.Partner(start=y), steps=steps, start=x, times=times, **sample)
    chains = (lv.euler_laws(model, a, steps=steps, start=start, times=times) for start in (x, y))
    diffusion = lv.start_distance(model, a, starts=(x, y), times=times)
    ratios, law = lv.matched_distance(*pairs) / diffusion, [*map(lv.w1, *chains)] / diffusion
    fit = lv.fit_exponential(clock, ratios, (APART[0], "$W_1$ of paths over law"), law=law)
    return fit.given(a=a).within(0, margin=0.1)


@claim.check(
    on=["plane_wells", "gaussian_10d"],
    needs=[lv.above_a_line, lv.computable_law, lv.lipschitz_gradient],
    evidence="paths",
)
def coupled_bracket(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    """The law's $W_1$ lies between a linear test function and a coupling by reflection."""
    (a, steps, times, clock), scales = coupling_plan(model), lv.scales(model)
    x, y = scales.trap, scales.home
    partner = lv.Partner(start=y, reflect_beyond=scales.width(a))
    sample = budget.sample(2**17 // model.dimension, 2 * steps.count(times)[-1])
    pairs = lv.couple(model, a, partner, steps=steps, start=x, times=times, **sample)
    law = lv.start_distance(model, a, starts=(x, y), times=times)
    lower, upper = lv.w1_lower_bound(*pairs), lv.w1_upper_bound(*pairs)
    return lv.bracket(clock, lower, law, upper, APART, scale=law[0]).at_most(0, margin=0.1)
