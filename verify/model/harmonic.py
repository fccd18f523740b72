"""The linearised equation at a critical point, and how far from the point it holds."""

from __future__ import annotations

import numpy as np
from scipy.linalg import eigh

from verify.errors import Unresolved
from verify.estimate import Array
from verify.model.model import Model
from verify.model.probing import LADDER

_DEPARTURE = 0.25  # the relative change of ∇²V or of D that ends the harmonic region


def normal_modes(model: Model, point: Array) -> tuple[Array, Array]:
    """The eigenvalues of D∇²V at a point, rising, and its eigenvectors U, with U Uᵀ = D."""
    try:
        rates, axes = eigh(model.hessian_at(point), np.linalg.inv(model.diffusion_at(point)))
    except np.linalg.LinAlgError:
        raise Unresolved(f"σ is singular at the critical point {point}") from None
    leading = axes[np.argmax(np.abs(axes), axis=0), np.arange(len(point))]
    return rates, axes * np.sign(leading)  # LAPACK's choice of signs varies between machines


def harmonic_energy(model: Model, point: Array, *, degenerate: bool = False) -> float:
    """How far V can change from a critical point while V stays quadratic and D constant.

    A degenerate point has no parabola to compare with, so V is held to its own power law.
    """
    curvatures, axes = normal_modes(model, point)
    ways, duals = np.vstack([axes.T, -axes.T]), np.tile(np.linalg.inv(axes), (2, 1))
    radii, rays = LADDER[::2, None], range(len(ways))
    probes, base = point + radii[..., None] * ways, float(model.energy_at(point))
    with np.errstate(all="ignore"):
        bend = np.einsum("wi,rwij,wj->rw", ways, model.hessian_at(probes), ways)
        noise = np.einsum("wi,rwij,wj->rw", duals, model.diffusion_at(probes), duals)
        rise = np.abs(model.energy_at(probes) - base)
        if degenerate:
            power = bend * radii / np.einsum("rwi,wi->rw", model.gradient_at(probes), ways)
            resolved = rise > 1e-9 * max(abs(base), 1e-30)
            bend = np.where(resolved, power / power[resolved.argmax(axis=0), rays], 1)
        else:
            bend = bend / np.tile(curvatures, 2)
        change = np.fmax(np.abs(bend - 1), np.abs(noise - 1))
    if np.nanmax(change) < 1e-6:
        return 0.5  # exactly harmonic, so every energy is alike
    departed = change >= min(_DEPARTURE, np.nanmax(change) / 2)
    energies = np.maximum.accumulate(rise)[departed.argmax(axis=0), rays]
    return float(energies[departed.any(axis=0)].min())
