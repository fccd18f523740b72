"""What a check may require of a model: the theorems' hypotheses, and its structure.

Listing the claims imports this module, so SymPy loads only when a model is judged.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from verify.model.requirement import Requirement

if TYPE_CHECKING:
    from verify.model.model import Model


def _hypothesis(key: str, name: str) -> Requirement:
    """Only a witnessed violation is an objection: an undecided hypothesis is put to the test."""

    def objection(model: Model) -> str | None:
        from verify.model.hypotheses import judge

        judgement = judge(model, key)
        return judgement.reason if judgement.status == "violated" else None

    return Requirement(name, objection)


def _structure(name: str, holds: Callable[[Model], bool], otherwise: str) -> Requirement:
    return Requirement(
        name, lambda model: None if holds(model) else otherwise.format(d=model.dimension)
    )


def _wells(model: Model) -> int:
    from verify.model.landscape import landscape

    return len(landscape(model).minima)


coercive = _hypothesis("coercive", "a coercive V")
convex_at_infinity = _hypothesis("convex_at_infinity", "strong convexity outside a compact set")
lipschitz_gradient = _hypothesis("lipschitz_gradient", "a Lipschitz gradient")
nondegenerate_minima = _hypothesis("nondegenerate_minima", "non-degenerate minima")
bounded_sigma = _hypothesis("bounded_sigma", "a bounded σ")
elliptic_sigma = _hypothesis("elliptic_sigma", "a uniformly elliptic σ")

gibbs_correction = _structure(
    "the correction Υ = ½ div D",
    lambda model: model.has_gibbs_correction,
    "the model's own correction is not ½ div D",
)
gaussian_model = _structure(
    "a Gaussian model",
    lambda model: model.is_gaussian,
    "the laws are Gaussian only for a quadratic V, a constant σ and no correction",
)
several_wells = _structure("several wells", lambda model: _wells(model) > 1, "V has one minimum")
one_well = _structure("a single well", lambda model: _wells(model) == 1, "V has several minima")
constant_sigma = _structure(
    "a constant σ", lambda model: model.has_constant_sigma, "σ depends on the position"
)
varying_sigma = _structure(
    "a σ that depends on the position",
    lambda model: not model.has_constant_sigma,
    "σ is constant",
)
on_a_line = _structure("d = 1", lambda model: model.dimension == 1, "the model has d = {d}")
at_most_planar = _structure("d ≤ 2", lambda model: model.dimension <= 2, "the model has d = {d}")
above_a_line = _structure("d ≥ 2", lambda model: model.dimension >= 2, "the model has d = {d}")
