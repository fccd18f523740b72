"""The predicted decay of W₁(Y_t, ν_a(t)) under logarithmic cooling."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from verify.errors import InputError
from verify.estimate import Array
from verify.model.arguments import positive
from verify.model.landscape import landscape
from verify.model.model import Model


@dataclass(frozen=True, order=True)
class Decay:
    """t^(−exponent) (log t)^(−log_power). Of two decays, the slower is the smaller."""

    exponent: float
    log_power: float

    def logarithm(self, times: ArrayLike) -> Array:
        """The slowly varying factor, to be divided out before a power law is fitted."""
        return np.asarray(np.log(np.add(times, np.e)) ** -self.log_power)


def predicted_decay(model: Model, A: float) -> Decay:
    """The slowest of the lag inside a well and the lags of the wells' masses."""
    wells = landscape(model)
    positive("A", A)
    terms = [Decay(1.0, 1.5)]
    for well in _lagging_wells(model):
        height = wells.heights[well]
        exponent = 1 - 2 * (wells.climbs[well] - height) / A**2
        terms.append(Decay(float(exponent), 0.0 if height else 2.0))
    return min(terms)


def predicted_exponent(model: Model, A: float) -> float:
    """α(A) = min(1, min_i [1 − 2(H_i − Δ_i)/A²]), and 0 if A ≤ A*."""
    if A <= landscape(model).critical_constant:
        return 0.0
    return predicted_decay(model, A).exponent


def constant_for_exponent(model: Model, alpha: float) -> float:
    """The value that A must exceed for the lag to fall like t^(−α)."""
    if not 0 < alpha < 1:
        raise InputError(f"the exponent must lie between 0 and 1, not {alpha}")
    wells = landscape(model)
    excess = max((wells.climbs - wells.heights)[_lagging_wells(model)], default=0.0)
    return float(np.sqrt(2 * max(wells.critical_depth, excess / (1 - alpha))))


def is_mirrored(model: Model, *, with_sigma: bool = False) -> bool:
    """Whether an isometry of V exchanges its only two minimisers, whose masses are then equal.

    It is sought, on sampled points, among the reflections in their midpoint and in their bisector.
    """
    minimisers = landscape(model).minimisers
    if len(minimisers) != 2:
        return False
    centre, span = minimisers.mean(axis=0), minimisers[1] - minimisers[0]
    offsets = np.random.default_rng(0).normal(size=(64, len(span))) * np.linalg.norm(span) / 2
    identity = np.eye(len(span))
    for mirror in (-identity, identity - 2 * np.outer(span, span) / (span @ span)):
        here, there = centre + offsets, centre + offsets @ mirror
        pairs = [(model.energy_at(here), model.energy_at(there))]
        if with_sigma:
            pairs.append((mirror @ model.diffusion_at(here) @ mirror, model.diffusion_at(there)))
        if all(
            np.allclose(
                u, v, rtol=1e-9, atol=1e-11 * np.median(np.abs(u).reshape(64, -1).max(axis=1))
            )
            for u, v in pairs
        ):
            return True
    return False


def _lagging_wells(model: Model) -> list[int]:
    """The wells whose mass under ν_a changes with a."""
    return list(range(2 if is_mirrored(model) else 1, len(landscape(model).minima)))
