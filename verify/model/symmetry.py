"""The requirement that no symmetry hides the slowest mode from the cooling."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from verify.model.requirement import Requirement

if TYPE_CHECKING:
    from verify.model.model import Model


def _is_even(model: Model) -> str | None:
    from verify.model.scales import scales

    if model.dimension != 1:
        return f"the model has d = {model.dimension}"
    units = scales(model)
    centre = units.wells.minima.mean(axis=0)
    offsets = np.linspace(0, units.uphill(3) - centre, 64)
    for field in (model.energy_at, model.diffusion_at):
        here, there = field(centre + offsets), field(centre - offsets)
        if np.abs(here - there).max() > 1e-7 * np.ptp(here) + 1e-13 * np.abs(here).max():
            return None
    return "V and σ² are even, so cooling never excites the slowest mode, which is odd"


uneven_line = Requirement("d = 1 and no mirror symmetry", _is_even)
