"""Discrete laws."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from verify.estimate import Array
from verify.laws.line import LineLaw


@dataclass(frozen=True, eq=False)
class Points:
    """`points` (n, d) with `weights` (n,) that sum to one, or with equal weights."""

    points: Array
    weights: Array | None = None

    @property
    def dimension(self) -> int:
        return int(np.shape(self.points)[1])

    @cached_property
    def on_line(self) -> LineLaw:
        weights = np.ones(len(self.points)) if self.weights is None else np.asarray(self.weights)
        return LineLaw.from_points(np.asarray(self.points)[:, 0], weights)
