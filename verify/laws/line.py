"""Laws on a line, held as distribution functions."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import make_interp_spline

from verify.estimate import Array


@dataclass(frozen=True, eq=False)
class LineLaw:
    """A distribution function that is smooth between `knots`, 0 before them and 1 after.

    `bounds` are its own errors, as distances in W₁.
    """

    knots: Array
    cdf: Callable[[ArrayLike], Array]
    bounds: Mapping[str, float] = field(default_factory=dict)

    dimension = 1

    @property
    def on_line(self) -> LineLaw:
        return self

    @classmethod
    def from_density(cls, nodes: Array, density: Array) -> LineLaw:
        integral = make_interp_spline(nodes, density, k=5).antiderivative()
        first, last = integral(nodes[[0, -1]])
        return cls(
            nodes, lambda x: (integral(np.clip(x, nodes[0], nodes[-1])) - first) / (last - first)
        )

    @classmethod
    def from_points(cls, points: Array, weights: Array) -> LineLaw:
        order = np.argsort(points)
        knots, heights = points[order], np.concatenate([[0], np.cumsum(weights[order])])
        return cls(knots, lambda x: heights[np.searchsorted(knots, x, side="right")] / heights[-1])

    def subdivided(self, pieces: int = 2) -> LineLaw:
        """The same law with more knots."""
        count = len(self.knots)
        positions = np.linspace(0, count - 1, (count - 1) * pieces + 1)
        return replace(self, knots=np.interp(positions, np.arange(count), self.knots))

    def density(self, x: Array) -> Array:
        """The density on increasing points, by differences."""
        return np.asarray(np.gradient(self.cdf(x), x))

    def quantiles(self, levels: ArrayLike) -> Array:
        x = self.subdivided(8).knots
        return np.asarray(np.interp(np.asarray(levels), np.maximum.accumulate(self.cdf(x)), x))

    @cached_property
    def spread(self) -> float:
        """The mean distance to the median."""
        return self.distance(LineLaw.from_points(self.quantiles([0.5]), np.ones(1)))

    def distance(self, other: LineLaw) -> float:
        """∫ |F − G|, which is W₁."""
        knots = np.union1d(self.knots, other.knots)
        centres, lengths = (knots[1:] + knots[:-1]) / 2, np.diff(knots)
        gauss = centres + np.outer([-1, 1], lengths / np.sqrt(12))
        left, right = self.cdf(gauss) - other.cdf(gauss)
        middle, swing = np.abs(left + right) / 2, np.abs(right - left) * np.sqrt(3) / 2
        crossing = swing > middle
        # Where F − G changes sign within a cell, |F − G| is two triangles.
        m, s = middle[crossing], swing[crossing]
        middle[crossing] = (m / s * m + s) / 2
        return float(middle @ lengths)

    def widened(self, name: str, error: float) -> LineLaw:
        return replace(self, bounds={**self.bounds, name: self.bounds.get(name, 0.0) + error})

    def checked_against(self, cruder: LineLaw, name: str) -> LineLaw:
        """This law, with its distance to a cruder computation of it as one more error."""
        return self.widened(name, self.distance(cruder))

    def extrapolated_from(self, coarser: LineLaw) -> LineLaw:
        """Richardson's limit, from a second-order computation on a mesh half as fine."""
        return LineLaw(self.knots, lambda x: (4 * self.cdf(x) - coarser.cdf(x)) / 3)
