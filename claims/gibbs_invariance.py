"""With the correction Υ = ½ div D, the Gibbs law is invariant. With the printed one it is not."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

import verify as lv

PRINTED = lv.Erratum(
    kind="formula",
    printed=r"The correction is $a^2 \sum_j \partial_i D_{ij}$.",
    amended=r"It is $\tfrac{a^2}{2} \sum_j \partial_j D_{ij}$.",
    reason=r"The flux of $\nu_a$ is $a^2 (\Upsilon - \tfrac12 \operatorname{div} D)\, \nu_a$. In "
    r"$d = 1$ the printed term leaves $D e^{-2V/a^2}$ invariant, which has other limit weights.",
)
claim = lv.Claim(
    title="The Gibbs law is invariant",
    statement=r"With $D = \sigma\sigma^\top$ and $\Upsilon = \tfrac12 \operatorname{div} D$, the "
    r"law $\nu_a \propto e^{-2V/a^2}$ is invariant for "
    r"$dX = (-D\nabla V + a^2 \Upsilon)\,dt + a\sigma\,dW$.",
    slide="Multiplicative noise",
    errata=[PRINTED],
)
LINES = ["tilted_wells", "twin_wells"]
EULER = [lv.elliptic_sigma, lv.bounded_sigma, lv.convex_at_infinity, lv.lipschitz_gradient]
Variant = Callable[["lv.Model"], "lv.Model"]


def uncorrected(model: lv.Model) -> lv.Model:
    return model.replace(correction=[0] * model.dimension)


def as_printed(model: lv.Model) -> lv.Model:
    rows = enumerate(model.symbols)
    return model.replace(correction=[sum(model.diffusion.row(i)).diff(x) for i, x in rows])


def printed_index(model: lv.Model) -> lv.Model:
    twice = as_printed(model)
    return twice.replace(correction=list(twice.correction / 2))


WRONG = {"none": uncorrected, "printed": as_printed}


@claim.check(evidence="symbolic", variants={"d=1": 1, "d=2": 2, "d=3": 3})
def flux_vanishes(budget: lv.Budget, dimension: int, variant: Variant = lambda m: m) -> lv.Finding:
    r"""The probability flux of $\nu_a$ is zero for every $V$, $\sigma$ and $a$."""
    model = variant(lv.generic_model(dimension))
    return lv.measurement(lv.residual_size(lv.gibbs_flux(model), model), "flux").vanishes()


@claim.control(evidence="symbolic", variants={**WRONG, "printed-index": printed_index})
def flux_of_wrong_correction(budget: lv.Budget, variant: Variant) -> lv.Finding:
    """Without the correction, or with its printed factor or index, a flux remains in $d = 2$."""
    return flux_vanishes(budget, 2, variant)


@claim.check(on=[*LINES, "plane_wells", "gaussian_10d"], evidence="symbolic")
def stationary_equation(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""$\nu_a$ solves the stationary Fokker–Planck equation of this model's own drift."""
    imbalance = lv.residual_size(lv.gibbs_imbalance(model), model)
    return lv.measurement(imbalance, "divergence of the flux").vanishes()


@claim.check(on=LINES, needs=[lv.on_a_line, *EULER], evidence="law")
def chain_bias(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""The Euler chain's invariant law tends to $\nu_a$ at order 1 in the step."""
    scales = lv.scales(model)
    a, steps = scales.level, scales.safe_step * np.geomspace(1 / 32, 1 / 256, budget.points)
    biases = [lv.euler_bias(model, a, step) for step in steps]
    fit = lv.fit_power(
        steps, biases, (r"$\gamma$", r"$W_1(\bar\nu_{a,\gamma}, \nu_a)$"), bend=steps
    )
    return fit.given(a=a).within(1, margin=0.02)


@claim.control(on=["tilted_wells"], fixed=True, evidence="law", variants=WRONG)
def bias_of_wrong_correction(model: lv.Model, budget: lv.Budget, variant: Variant) -> lv.Finding:
    """With a wrong correction the bias does not vanish with the step."""
    return chain_bias(variant(model), budget)


@claim.check(on=[*LINES, "plane_wells"], needs=[lv.at_most_planar, *EULER], evidence="paths")
def paths_stay(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""Paths drawn from $\nu_a$ keep that law, to 5% of its mean distance from the minimiser."""
    scales = lv.scales(model)
    law, step, times = (
        lv.gibbs(model, scales.level),
        scales.safe_step / 32,
        scales.safe_step * np.array([5, 15]),
    )
    start = lv.draw(law, budget.paths(2**17 * model.dimension), budget.seed)
    paths = lv.simulate(
        model,
        scales.level,
        steps=step,
        start=start,
        times=times,
        paths=len(start),
        seed=budget.seed,
    )
    distances = [lv.sample_distance(samples, law) for samples in paths]
    axes, spread = ("$t$", r"$W_1(\bar X_t, \nu_a)$"), lv.w1(law, [scales.home])
    return (
        lv.agreement(times, distances, 0, axes, scale=spread)
        .given(a=scales.level)
        .within(0, margin=0.05)
    )


@claim.erratum(PRINTED, on=["plane_wells"], fixed=True, evidence="paths")
def paths_leave_under_printed_index(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""The printed index, even with the right factor, moves the paths away from $\nu_a$."""
    return paths_stay(printed_index(model), budget)


@claim.erratum(PRINTED, on=["twin_wells"], fixed=True, evidence="law")
def printed_limit_weight(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""Under the printed correction, the left well's mass does not tend to its weight in $\nu^\star$."""
    scales = lv.scales(model)
    left = np.argmin(scales.wells.minimisers[:, 0])
    mass = lv.well_masses(model, lv.stationary_law(as_printed(model), scales.small_level))[left]
    laws = {
        name: lv.stationary_law(wrong(model), scales.level / 2) for name, wrong in WRONG.items()
    }
    picture = lv.densities({r"$\nu_a$": lv.gibbs(model, scales.level / 2), **laws})
    found = (
        lv.measurement(mass, "mass of the left well").showing(picture).given(a=scales.small_level)
    )
    return found.within(scales.wells.weights[left], margin=0.01)
