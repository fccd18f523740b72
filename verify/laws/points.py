"""Discrete laws."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from verify.errors import InputError
from verify.estimate import Array
from verify.laws.line import LineLaw
from verify.model.arguments import as_points, finite_array


class Points:
    """`points` (n,) or (n, d), with `weights` (n,) that are scaled to sum to one, or equal ones."""

    def __init__(self, points: ArrayLike, weights: ArrayLike | None = None) -> None:
        self.points: Array = as_points("the points", points)
        self.dimension: int = self.points.shape[1]
        count = len(self.points)
        masses = np.ones(count) if weights is None else finite_array("the weights", weights)
        if masses.shape != (count,) or masses.min() < 0 or masses.max() == 0:
            raise InputError("the weights must be one a point, none negative and not all zero")
        self.weights: Array = masses / masses.sum()

    @cached_property
    def on_line(self) -> LineLaw:
        return LineLaw.from_points(self.points[:, 0], self.weights)
