"""The diffusion in d ≤ 2 as a Markov chain on a mesh.

The chain is built in detailed balance with ν_a. It therefore assumes that ν_a is invariant, and is
never evidence for that.
"""

from __future__ import annotations

import numpy as np
from scipy.sparse.csgraph import connected_components

from verify.errors import Unresolved
from verify.estimate import Array
from verify.laws.conductances import edge_conductances
from verify.laws.domain import Domain
from verify.laws.elimination import Elimination, Resolvent
from verify.laws.gibbs import correction_tilt
from verify.laws.mesh import Mesh
from verify.model.landscape import landscape

_STEEPEST = 12  # the logarithm of the fastest downhill rate, over that on flat ground


class Generator:
    """Jumps along the edges of a mesh, at rates (a²/2) · conductance · exp(−2(V_mid − V)/a²).

    With V taken at the midpoints, the sums over wells and saddles are Gaussian sums on a lattice,
    which stay accurate as a → 0. Vectors over the nodes hold masses.
    """

    def __init__(self, domain: Domain, fineness: float) -> None:
        model, mesh = domain.model, Mesh(domain.frame, domain.gradings, fineness)
        self._mesh = mesh
        energies = model.energy_at(mesh.points)
        lowest = int(np.nanargmin(energies))
        graph = edge_conductances(model, mesh, energies <= domain.ceiling)
        component = connected_components(graph, directed=False)[1]
        self._kept = np.flatnonzero(component == component[lowest])
        edges = graph[self._kept][:, self._kept].tocoo()
        ends = np.array(edges.coords, dtype=np.int64)
        self.points, self.volumes = mesh.points[self._kept], mesh.volumes[self._kept]
        for well in landscape(model).minima:
            self.point_mass(well)  # raises if the mesh has cut a well off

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
            len(self._kept), ends[0], ends[1], int(self._heights.argmin())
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
        """The cost of moving the outermost masses across the domain: it bounds the truncation."""
        return float(np.abs(masses[self._rim]).sum() * np.linalg.norm(np.ptp(self.points, axis=0)))


def _normalised(weights: Array) -> Array:
    return np.asarray(weights / weights.sum())
