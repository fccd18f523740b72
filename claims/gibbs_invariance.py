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
PLANE = ["plane_wells"]
EULER = [lv.elliptic_sigma, lv.bounded_sigma, lv.convex_at_infinity, lv.lipschitz_gradient]
Variant = Callable[["lv.Model"], "lv.Model"]


def uncorrected(model: lv.Model) -> lv.Model:
    return model.replace(correction=[0] * model.dimension)


def as_printed(model: lv.Model) -> lv.Model:
    rows = [model.diffusion.row(i).diff(x) for i, x in enumerate(model.symbols)]
    return model.replace(correction=[sum(row) for row in rows])


def printed_index(model: lv.Model) -> lv.Model:
    return model.replace(correction=list(as_printed(model).correction / 2))


WRONG = {"none": uncorrected, "printed": as_printed}


@claim.check(evidence="symbolic", variants={"d=1": 1, "d=2": 2, "d=3": 3})
def flux_vanishes(budget: lv.Budget, dimension: int) -> lv.Finding:
    r"""The probability flux of $\nu_a$ is zero for every $V$, $\sigma$ and $a$."""
    model = lv.generic_model(dimension)
    return lv.measurement(lv.residual_size(lv.gibbs_flux(model), model), "flux").vanishes()


@claim.check(on=[*LINES, *PLANE, "gaussian_10d"], evidence="symbolic")
def stationary_equation(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""$\nu_a$ solves the stationary Fokker–Planck equation of this model's own drift."""
    imbalance = lv.residual_size(lv.gibbs_imbalance(model), model)
    return lv.measurement(imbalance, "divergence of the flux").vanishes()


@claim.control(on=PLANE, needs=[lv.nonzero_correction], evidence="symbolic", variants=WRONG)
def wrong_correction(model: lv.Model, budget: lv.Budget, variant: Variant) -> lv.Finding:
    """Without the correction, or with the printed one, the stationary equation fails."""
    return stationary_equation(variant(model), budget)


@claim.erratum(PRINTED, on=PLANE, fixed=True, evidence="symbolic")
def printed_index_equation(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""With the right factor and the printed index, $\nu_a$ is not stationary if $D$ is full."""
    return stationary_equation(printed_index(model), budget)


@claim.check(on=LINES, needs=[lv.on_a_line, *EULER], evidence="law")
def chain_bias(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""The Euler chain's invariant law tends to $\nu_a$ at order 1 in the step."""
    scales = lv.scales(model)
    steps = scales.safe_step * np.geomspace(1 / 32, 1 / 256, budget.points)
    biases = [lv.euler_bias(model, scales.level, step) for step in steps]
    fit = lv.fit_power(steps, biases, (r"$\gamma$", r"$W_1(\bar\nu_a, \nu_a)$"), bend=steps)
    return fit.given(a=scales.level).within(1, margin=0.02)


@claim.control(on=["tilted_wells"], fixed=True, evidence="law", variants=WRONG)
def bias_of_wrong_correction(model: lv.Model, budget: lv.Budget, variant: Variant) -> lv.Finding:
    """With a wrong correction the bias does not vanish with the step."""
    return chain_bias(variant(model), budget)


@claim.erratum(PRINTED, on=["twin_wells"], fixed=True, evidence="law")
def printed_limit_weight(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""Under the printed correction, the left well does not get its weight in $\nu^\star$."""
    scales = lv.scales(model)
    left, cold, warm = np.argmin(scales.wells.minimisers), scales.small_level, scales.level / 2
    mass = lv.well_masses(model, lv.stationary_law(as_printed(model), cold))[left]
    laws = {name: lv.stationary_law(wrong(model), warm) for name, wrong in WRONG.items()}
    picture = lv.densities({r"$\nu_a$": lv.gibbs(model, warm), **laws})
    found = lv.measurement(mass, "mass of the left well").given({"$a$": cold, "$a$ drawn": warm})
    return found.showing(picture).within(scales.wells.weights[left], margin=0.01)


@claim.check(on=[*LINES, *PLANE], needs=[lv.at_most_planar, *EULER], evidence="paths")
def paths_stay(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""Paths drawn from $\nu_a$ keep that law, to 3% of its mean distance from the minimiser."""
    scales, sample = lv.scales(model), budget.sample(2**18)
    a, step, times = scales.level, scales.safe_step / 32, scales.safe_step * np.array([5, 15])
    law = lv.gibbs(model, a)
    paths = lv.simulate(model, a, steps=step, start=lv.draw(law, **sample), times=times, **sample)
    distances = [lv.sample_distance(samples, law) for samples in paths]
    axes, spread = ("$t$", r"$W_1(\bar X_t, \nu_a)$"), lv.w1(law, [scales.home])
    return lv.agreement(times, distances, 0, axes, scale=spread).given(a=a).within(0, margin=0.03)


@claim.erratum(PRINTED, on=PLANE, fixed=True, evidence="paths")
def printed_index_paths(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""With the right factor and the printed index, the paths leave $\nu_a$."""
    return paths_stay(printed_index(model), budget)
