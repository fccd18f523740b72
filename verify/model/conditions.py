"""Requirements that several claims share, built on those of `needs`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from verify.model import needs
from verify.model.requirement import Requirement

if TYPE_CHECKING:
    from verify.model.model import Model

standing_hypotheses = (
    needs.coercive,
    needs.convex_at_infinity,
    needs.bounded_sigma,
    needs.elliptic_sigma,
    needs.gibbs_correction,
)
"""What the talk assumes of the diffusion. The Euler scheme also needs a Lipschitz gradient."""


def _lacks_law(model: Model) -> str | None:
    if model.dimension <= 2 or model.is_gaussian:
        return None
    return f"the model has d = {model.dimension} and is not Gaussian"


def _lacks_minimisers(model: Model) -> str | None:
    from verify.model.landscape import landscape

    return None if len(landscape(model).minimisers) > 1 else "V has one global minimum"


def _lacks_correction(model: Model) -> str | None:
    from verify.model.algebra import reduces_to_zero

    zero = all(map(reduces_to_zero, model.replace(correction=None).correction))
    return "½ div D is zero, so dropping or misprinting it changes nothing" if zero else None


nonzero_correction = Requirement("a correction that is not zero", _lacks_correction)
computable_law = Requirement("a law that can be computed", _lacks_law)
several_minimisers = Requirement("several global minima", _lacks_minimisers)
in_the_plane = Requirement(
    "d = 2", lambda model: None if model.dimension == 2 else f"the model has d = {model.dimension}"
)
