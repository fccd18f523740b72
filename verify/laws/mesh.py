"""Tensor meshes in d ≤ 2, graded around the points at which a law has structure.

The spacing grows in proportion to the distance from those points, so one mesh resolves ν_a at
every noise level that a schedule passes through. The grading is analytic, which makes sums over the
nodes converge exponentially.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from verify.errors import Unresolved
from verify.estimate import Array

GROWTH = 0.4  # spacing per unit of distance from a feature, at fineness 1
MAX_NODES = 200_000


@dataclass(frozen=True, eq=False)
class Grading:
    """The density of nodes along one axis: one per width at each centre, plus `even` throughout."""

    low: float
    high: float
    centres: Array
    widths: Array
    even: float = 0.0

    @cached_property
    def _shares(self) -> Array:
        """Features that lie close together share their nodes."""
        return np.asarray(1 / (self._closeness(self.centres) * self.widths[:, None]).sum(axis=1))

    def _closeness(self, x: Array) -> Array:
        return np.asarray(1 / np.hypot(self.widths, GROWTH * (x[..., None] - self.centres)))

    def density(self, x: Array) -> Array:
        return np.asarray(self._closeness(x) @ self._shares + self.even)

    def stretch(self, x: Array) -> Array:
        """The integral of the density: a coordinate in which the nodes are evenly spaced."""
        spread = np.arcsinh(GROWTH * (x[..., None] - self.centres) / self.widths) / GROWTH
        return np.asarray(spread @ self._shares + self.even * (x - self.centres[0]))

    @cached_property
    def _key_stretches(self) -> list[float]:
        """The stretch of the low end, of the mean of the centres, and of the high end."""
        return list(self.stretch(np.array([self.low, self.centres.mean(), self.high])))

    @cached_property
    def _table(self) -> tuple[Array, Array]:
        """Stretches and their points, from which Newton's method inverts `stretch`."""
        farthest = np.arcsinh(8 * (self.high - self.low) / self.widths.min())
        rungs = np.sinh(np.linspace(-farthest, farthest, 2 * int(12 * farthest) + 3))
        x = np.unique(self.centres[:, None] + self.widths[:, None] * rungs)
        return self.stretch(x), x

    def _first(self, fineness: float) -> float:
        """The stretch of the first node.

        One node sits at the mean of the centres, so that a symmetric V gets a symmetric mesh.
        """
        low, middle, _ = self._key_stretches
        return float(middle - np.ceil((middle - low) * fineness) / fineness)

    def position(self, x: Array, fineness: float) -> Array:
        """Where x falls among the nodes, counted from the first."""
        return (self.stretch(x) - self._first(fineness)) * fineness

    def half_nodes(self, fineness: float) -> Array:
        """The nodes at the even positions, and the points halfway between at the odd ones."""
        first = self._first(fineness)
        cells = np.ceil((self._key_stretches[2] - first) * fineness)
        if not cells <= MAX_NODES:
            raise Unresolved(f"the mesh would need {cells:.2g} nodes along one axis")
        targets = first + np.arange(2 * cells + 1) / (2 * fineness)
        x = np.interp(targets, *self._table)
        for _ in range(3):
            x -= (self.stretch(x) - targets) / self.density(x)
        return np.asarray(x)


@dataclass(frozen=True, eq=False)
class Mesh:
    """The nodes `frame @ z`, for z in the product of the gradings' nodes, in C order."""

    frame: Array
    gradings: tuple[Grading, ...]
    fineness: float

    @cached_property
    def half_nodes(self) -> list[Array]:
        halves = [grading.half_nodes(self.fineness) for grading in self.gradings]
        if (count := np.prod([len(h) // 2 + 1 for h in halves])) > MAX_NODES:
            raise Unresolved(f"the mesh would need {count} nodes, more than {MAX_NODES}")
        return halves

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(half) // 2 + 1 for half in self.half_nodes)

    @cached_property
    def indices(self) -> np.ndarray:
        """Each node's position along each axis, shaped (n, d)."""
        return np.indices(self.shape).reshape(len(self.shape), -1).T

    def at(self, doubled: np.ndarray) -> Array:
        """The points at half of the given positions: nodes, and the midpoints of edges."""
        z = np.column_stack([half[i] for half, i in zip(self.half_nodes, doubled.T, strict=True)])
        return np.asarray(z @ self.frame.T)

    @cached_property
    def points(self) -> Array:
        return self.at(2 * self.indices)

    @cached_property
    def spacings(self) -> Array:
        """The sides of each node's cell in z, shaped (n, d)."""
        axes = zip(self.gradings, self.half_nodes, self.indices.T, strict=True)
        return np.column_stack(
            [1 / (self.fineness * g.density(half[::2]))[i] for g, half, i in axes]
        )

    @cached_property
    def volumes(self) -> Array:
        return np.asarray(self.spacings.prod(axis=1) * abs(np.linalg.det(self.frame)))

    def point_mass(self, point: Array) -> Array:
        """A unit mass at a point, spread by a quadratic B-spline.

        Its variance is the same wherever the point falls, so its error extrapolates away.
        """
        shares = []
        coordinates = np.linalg.solve(self.frame, point)
        for grading, z, count in zip(self.gradings, coordinates, self.shape, strict=True):
            offset = np.abs(np.arange(count) - grading.position(np.array(z), self.fineness))
            shares.append(
                np.where(offset < 0.5, 0.75 - offset**2, np.maximum(1.5 - offset, 0) ** 2 / 2)
            )
        return np.asarray(reduce(np.multiply.outer, shares).ravel())
