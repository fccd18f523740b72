"""At a fixed noise level the diffusion forgets its start, at a rate that its barriers set."""

from __future__ import annotations

import numpy as np

import verify as lv

claim = lv.Claim(
    title="Contraction at a fixed noise level",
    statement=r"$W_1(X_t^x, X_t^y) \le C e^{C_1/a^2} \|x - y\|\, e^{-\rho_a t}$ with "
    r"$\rho_a = e^{-C_2/a^2}$, and likewise towards $\nu_a$. Sharply, $\rho_a$ is the spectral "
    r"gap and $C_2 \to 2H$.",
    slide="Contraction property with ellipticity parameter a",
    needs=[*lv.standing_hypotheses, lv.nondegenerate_minima],
    uses=["gibbs_invariance"],
)
LINES = ["tilted_wells", "twin_wells"]
WELLS = [*LINES, "plane_wells"]
APART = r"$W_1(X_t^x, X_t^y)$"


@claim.check(
    on=WELLS,
    needs=[lv.at_most_planar],
    evidence="law",
    variants={"two-starts": False, "to-gibbs": True},
)
def decay_at_the_gap(model: lv.Model, budget: lv.Budget, to_gibbs: bool) -> lv.Finding:
    r"""$W_1$ falls like $e^{-\rho_a t}$, between two starts and towards $\nu_a$."""
    scales = lv.scales(model)
    a, clock = 0.7 * scales.level, np.linspace(8, 16, budget.points)
    times = clock / lv.spectral_gap(model, a).value
    if to_gibbs:
        distances = lv.gibbs_lag(model, a, start=scales.trap, times=times)
    else:
        distances = lv.start_distance(model, a, starts=(scales.trap, scales.home), times=times)
    fit = lv.fit_exponential(
        clock, distances, (r"$\rho_a t$", r"$W_1(X_t^x, \nu_a)$" if to_gibbs else APART)
    )
    return fit.decay().given(a=a).within(1, margin=lv.law_margin(model))


def arrhenius_slope(model: lv.Model, budget: lv.Budget) -> tuple[lv.Measurement, float]:
    r"""The fitted C₂ in units of `level`², and that unit."""
    levels, unit = lv.scales(model).metastable_levels(budget.points), lv.scales(model).level ** 2
    gaps = [lv.spectral_gap(model, a, tolerance=0.01) for a in levels]
    fit = lv.fit_exponential(unit / levels**2, gaps, ("$a_0^2/a^2$", r"$\rho_a$"))
    return fit.decay().given(a_0=unit**0.5), unit


@claim.check(on=[*WELLS, "single_well"], needs=[lv.at_most_planar], evidence="law")
def arrhenius_law(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""$\log \rho_a$ falls like $-2H/a^2$, where the critical depth $H$ is 0 for a single well."""
    fit, unit = arrhenius_slope(model, budget)
    return fit.within(2 * lv.landscape(model).critical_depth / unit, margin=lv.law_margin(model))


@claim.control(on=["tilted_wells"], fixed=True, evidence="law")
def rate_free_of_a(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    """With a barrier, no rate of contraction serves for every noise level."""
    return arrhenius_slope(model, budget)[0].within(0, margin=lv.law_margin(model))


@claim.check(on=WELLS, needs=[lv.at_most_planar], evidence="law")
def eyring_kramers(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""$\rho_a$ has the Eyring–Kramers prefactor as $a \to 0$."""
    levels = lv.scales(model).metastable_levels(budget.points)
    ratios = [
        lv.spectral_gap(model, a, tolerance=2e-3) / lv.eyring_kramers_gap(model, a) for a in levels
    ]
    return lv.fit_limit(levels**2, ratios, ("$a^2$", r"$\rho_a / \rho_a^{\mathrm{EK}}$")).within(
        1, margin=0.02
    )


@claim.check(on=LINES, needs=[lv.on_a_line, lv.several_wells], evidence="law")
def prefactor(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""Starts astride the critical saddle need a prefactor of order $1/a$, so any $C_1 > 0$ serves."""
    wells, levels = lv.landscape(model), lv.scales(model).metastable_levels(budget.points)
    saddle, prefactors = wells.saddles[wells.passes[np.argmax(wells.climbs)]], []
    for a in levels:
        offset, time = (
            a / np.sqrt(-8 * model.hessian_at(saddle)[0]),
            1 / lv.spectral_gap(model, a).value,
        )
        apart = lv.start_distance(
            model, a, starts=(saddle - offset, saddle + offset), times=[time], tolerance=2e-4
        )
        prefactors.append(apart[0] * np.e / (2 * offset[0]))
    fit = lv.fit_power(
        levels, prefactors, ("$a$", r"$e^{\rho_a t}\, W_1 / |x - y|$"), bend=levels**2
    )
    return fit.within(-1, margin=0.02)


def coupled_paths(
    model: lv.Model, budget: lv.Budget, paths: int
) -> tuple[lv.Array, lv.Array, lv.Array, lv.Estimate]:
    """Pairs from the trap and from the minimiser, with ρ_a t and the law's W₁ at those times.

    They share their noise, by reflection while they are far apart above d = 1.
    """
    scales = lv.scales(model)
    a, step, gap = scales.level, scales.safe_step / 16, lv.spectral_gap(model, scales.level).value
    times = lv.PowerSteps(step, eta=0).reached(np.linspace(0.75, 2.25, 4) / gap)
    reflected = model.dimension > 1 and not model.is_gaussian
    partner = lv.Partner(start=scales.home, reflect_beyond=scales.width(a) if reflected else None)
    paths = budget.paths(paths, steps=2 * times[-1] / step)
    pairs = lv.couple(
        model, a, partner, steps=step, start=scales.trap, times=times, paths=paths, seed=budget.seed
    )
    return (
        *pairs,
        gap * times,
        lv.start_distance(model, a, starts=(scales.trap, scales.home), times=times),
    )


@claim.check(on=LINES, needs=[lv.on_a_line, lv.lipschitz_gradient], evidence="paths")
def coupled_decay(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    """On a line shared noise is an optimal coupling. Its $W_1$ decays as the law's does."""
    first, second, clock, law = coupled_paths(model, budget, 2**16)
    fit = lv.fit_exponential(
        clock, lv.matched_distance(first, second), (r"$\rho_a t$", APART), law=law
    )
    return fit.decay().as_the_law(margin=0.1)


@claim.check(
    on=["plane_wells", "gaussian_10d"],
    needs=[lv.above_a_line, lv.computable_law, lv.lipschitz_gradient],
    evidence="paths",
)
def coupled_bracket(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    """The law's $W_1$ lies below the cost of the coupling, and above the best linear test function."""
    first, second, clock, law = coupled_paths(model, budget, 2**6 if model.is_gaussian else 2**16)
    lower, upper = lv.w1_lower_bound(first, second), lv.w1_upper_bound(first, second)
    return lv.bracket(clock, lower, law, upper, (r"$\rho_a t$", APART), scale=law[0]).at_most(
        0, margin=0.1
    )
