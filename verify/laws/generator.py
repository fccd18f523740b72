"""The diffusion in d ≤ 2 as a Markov chain on a mesh.

The chain is built in detailed balance with ν_a. It therefore assumes that ν_a is invariant, and is
never evidence for that.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from verify.errors import Unresolved
from verify.estimate import Array
from verify.laws.density import graded_around
from verify.laws.elimination import Elimination, Indices, Resolvent
from verify.laws.gibbs import correction_tilt
from verify.laws.mesh import Grading, Mesh
from verify.model.landscape import landscape
from verify.model.model import Model
from verify.model.scales import normal_modes

TAIL = {1: 30, 2: 14}  # by dimension: how many factors of e the domain extends beyond all features
_STEEPEST = 12  # the logarithm of the fastest downhill rate, over that on flat ground


@dataclass(frozen=True, eq=False)
class Domain:
    """Where a model's chain lives, for noise levels in a range, whatever the mesh's fineness."""

    model: Model
    frame: Array
    gradings: tuple[Grading, ...]
    ceiling: float
    hottest: float

    @classmethod
    def covering(
        cls,
        model: Model,
        hottest: float,
        coldest: float,
        starts: Sequence[Array] = (),
        first_time: float = np.inf,
    ) -> Domain:
        """It holds every critical point, and resolves paths from `starts` from `first_time` on."""
        dimension = model.dimension
        if dimension > 2:
            raise Unresolved("laws are computed in d ≤ 2, or for Gaussian models: use paths")
        if dimension == 2 and not model.has_gibbs_correction:
            raise Unresolved(
                "in d = 2 the solver assumes Υ = ½ div D, so it cannot serve this model"
            )
        wells = landscape(model)
        features = np.vstack([wells.minima, wells.saddles])
        frame = normal_modes(model, wells.minima[0])[1]
        highest = model.energy_at(np.vstack([features, *starts])).max()
        ceiling = float(highest + TAIL[dimension] * hottest**2 / 2)
        if not np.isfinite(ceiling):
            raise Unresolved("V is not finite at the start")
        gradings = graded_around(model.energy_at, frame, features, coldest**2 / 4, ceiling)
        for start in starts:
            centre = np.linalg.solve(frame, start)
            spreads = (
                hottest
                * np.sqrt(first_time)
                * np.linalg.norm(np.linalg.solve(frame, model.sigma_at(start)), axis=1)
            )
            # On a slope, a cell must not drop by much more than a², or the descent is too fast.
            slopes = np.abs(model.gradient_at(start) @ frame) / (2 * hottest**2)
            gradings = tuple(
                _resolving(*axis) for axis in zip(gradings, centre, spreads, slopes, strict=True)
            )
        return cls(model, frame, gradings, ceiling, hottest)

    def generator(self, fineness: float) -> Generator:
        return Generator(self, Mesh(self.frame, self.gradings, fineness))


def _resolving(grading: Grading, centre: float, spread: float, slope: float) -> Grading:
    """The grading, made fine enough for a point mass at `centre`."""
    density = float(grading.density(np.array(centre)))
    grading = replace(
        grading,
        low=min(grading.low, centre),
        high=max(grading.high, centre),
        even=max(grading.even, slope - density),
    )
    if spread * density >= 1:
        return grading
    return replace(
        grading,
        centres=np.append(grading.centres, centre),
        widths=np.append(grading.widths, spread),
    )


class Generator:
    """Jumps along the edges of a mesh, at rates (a²/2) · conductance · exp(−2(V_mid − V)/a²).

    With V taken at the midpoints, the sums over wells and saddles are Gaussian sums on a lattice,
    which stay accurate as a → 0. Vectors over the nodes hold masses.
    """

    def __init__(self, domain: Domain, mesh: Mesh) -> None:
        model, self._mesh = domain.model, mesh
        energies = model.energy_at(mesh.points)
        lowest = int(np.nanargmin(energies))
        graph = _conductances(model, mesh, energies <= domain.ceiling)
        component = connected_components(graph, directed=False)[1]
        self._kept = np.flatnonzero(component == component[lowest])
        edges = graph[self._kept][:, self._kept].tocoo()
        ends = np.array(edges.coords, dtype=np.int64)
        self.points, self.volumes = mesh.points[self._kept], mesh.volumes[self._kept]
        for well in landscape(model).minima:
            self.point_mass(well)

        midpoints = mesh.at(mesh.indices[self._kept][ends].sum(axis=0))
        self._weights, conductances = self.volumes, edges.data
        if not model.has_gibbs_correction:
            tilt = correction_tilt(model, domain.hottest)
            self._weights = self.volumes * np.exp(tilt(self.points))
            conductances = conductances * np.exp(tilt(midpoints))
        self._heights = energies[self._kept] - energies[lowest]
        self._rim = self._heights > domain.ceiling - energies[lowest] - domain.hottest**2 / 2
        self._ends = ends
        self._level_rates = conductances / self._weights[ends] / 2
        self._rises = model.energy_at(midpoints) - energies[self._kept][ends]
        self._steepest_drop = -self._rises.min(axis=0)
        self._elimination = Elimination(
            len(self._kept), *ends, anchor=int(np.argmin(self._heights))
        )

    def rates(self, a: float) -> Array:
        beta = 2 / a**2
        capped = np.maximum(beta * self._steepest_drop - _STEEPEST, 0)
        return np.asarray(a**2 * self._level_rates * np.exp(-beta * self._rises - capped))

    def resolvent(self, a: float, shift: float) -> Resolvent:
        return self._elimination.factor(self.rates(a), shift)

    def equilibrium(self, a: float) -> Array:
        """The chain's invariant law, which is ν_a if Υ = ½ div D."""
        return _normalised(self._weights * np.exp(-2 / a**2 * self._heights))

    def gibbs(self, a: float) -> Array:
        return _normalised(self.volumes * np.exp(-2 / a**2 * self._heights))

    def cooling_source(self, a: float) -> Array:
        """Minus the derivative of `equilibrium` in 1/a²."""
        law = self.equilibrium(a)
        return np.asarray(2 * law * (self._heights - law @ self._heights))

    def holding_time(self, a: float, masses: Array) -> float:
        """How long these masses typically wait for their next jump."""
        return float(np.abs(masses).sum() / (np.abs(masses)[self._ends] * self.rates(a)).sum())

    def point_mass(self, point: Array) -> Array:
        masses = self._mesh.point_mass(point)[self._kept]
        if masses.sum() < 0.5:
            raise Unresolved(f"the mesh is too coarse to join {point} to the lowest well")
        return _normalised(masses)

    def rim_error(self, masses: Array) -> float:
        """The cost of moving the outermost masses across the domain: a bound on what it cuts off."""
        return float(np.abs(masses[self._rim]).sum() * np.linalg.norm(np.ptp(self.points, axis=0)))


def _normalised(weights: Array) -> Array:
    return np.asarray(weights / weights.sum())


def _conductances(model: Model, mesh: Mesh, inside: np.ndarray) -> sparse.csr_array:
    """The upper triangle of c, such that Σ c (f_i − f_j)² approximates ∫ ∇fᵀ D ∇f."""
    nodes = np.flatnonzero(inside)
    to_cells = np.linalg.inv(mesh.frame) / mesh.spacings[nodes][:, :, None]
    diffusion = to_cells @ model.diffusion_at(mesh.points[nodes]) @ to_cells.transpose(0, 2, 1)
    offsets, weights = selling_decomposition(diffusion)
    offsets, weights = np.hstack([offsets, -offsets]), np.hstack([weights, weights])
    targets = mesh.indices[nodes][:, None] + offsets
    heads = np.ravel_multi_index(tuple(np.moveaxis(targets, -1, 0)), mesh.shape, mode="clip")
    tails = np.broadcast_to(nodes[:, None], heads.shape)
    real = ((targets >= 0) & (targets < mesh.shape)).all(axis=-1) & inside[heads]
    real &= weights > 1e-12 * weights.max(axis=1, keepdims=True)
    halves = (weights * mesh.volumes[tails] / 2)[real]
    pairs = np.minimum(tails, heads)[real], np.maximum(tails, heads)[real]
    return sparse.csr_array((halves, pairs), shape=(len(inside),) * 2)


def selling_decomposition(matrices: Array) -> tuple[Indices, Array]:
    """Integer vectors e (n, k, d) and weights w ≥ 0 (n, k) with Σ w e eᵀ = each matrix, in d ≤ 2."""
    count, dimension, _ = matrices.shape
    if dimension == 1:
        return np.ones((count, 1, 1), dtype=np.int64), matrices[:, 0]
    basis = np.tile(np.eye(2), (count, 1, 1))

    def product(u: Array, v: Array) -> Array:
        return np.asarray(np.einsum("n...i,nij,n...j->n...", u, matrices, v))

    for _ in range(64):  # Lagrange's reduction: shorten the longer vector by the shorter
        swap = product(basis[:, 0], basis[:, 0]) > product(basis[:, 1], basis[:, 1])
        basis[swap] = basis[swap, ::-1]
        short, long = basis[:, 0], basis[:, 1]
        multiples = np.round(product(short, long) / product(short, short))
        if not multiples.any():
            break
        long -= multiples[:, None] * short
    else:
        raise Unresolved("D is singular somewhere in the domain")
    long = long * np.where(product(short, long) > 0, -1, 1)[:, None]
    superbase = np.stack([short, long, -short - long], axis=1)
    weights = -product(np.roll(superbase, 1, axis=1), np.roll(superbase, 2, axis=1))
    return (superbase[..., ::-1] * [-1, 1]).astype(np.int64), np.maximum(weights, 0)
