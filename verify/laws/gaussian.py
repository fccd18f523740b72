"""Gaussian laws in any dimension."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from verify.errors import InputError
from verify.estimate import Array
from verify.laws.density import Density
from verify.laws.line import LineLaw
from verify.model.arguments import finite_array

# ‖x‖ = ∫ (1 − exp(−s‖x‖²)) s^(−3/2) ds / 2√π. Even steps in log s converge exponentially.
_SPACING = 0.4
LAPLACE_NODES = np.exp(np.arange(-64, 64, _SPACING))
LAPLACE_WEIGHTS = _SPACING / np.sqrt(4 * np.pi * LAPLACE_NODES)


class Gaussian:
    """The normal law with a `mean` (d,) and a positive definite `covariance` (d, d)."""

    def __init__(self, mean: ArrayLike, covariance: ArrayLike) -> None:
        self.mean = np.atleast_1d(finite_array("the mean", mean))
        self.covariance = np.atleast_2d(finite_array("the covariance", covariance))
        self.dimension = len(self.mean)
        if self.covariance.shape != (self.dimension,) * 2:
            raise InputError(f"the covariance must be {self.dimension} × {self.dimension}")
        skew = np.abs(self.covariance - self.covariance.T).max()
        if skew > 1e-9 * self.covariance.max() or np.linalg.eigvalsh(self.covariance)[0] <= 0:
            raise InputError("the covariance must be symmetric and positive definite")

    @cached_property
    def as_density(self) -> Density:
        variances, axes = np.linalg.eigh(self.covariance)
        return Density(
            lambda x: ((x - self.mean) @ axes) ** 2 @ (0.5 / variances), self.mean[None], axes
        )

    @property
    def on_line(self) -> LineLaw:
        return self.as_density.on_line


def mean_norm(covariance: Array, mean: ArrayLike = 0.0) -> float:
    """E‖X‖ for X ~ N(mean, covariance). The covariance may be singular."""
    variances, axes = np.linalg.eigh(covariance)
    squares = (np.broadcast_to(mean, len(axes)) @ axes) ** 2
    size = np.abs(variances).sum() + squares.sum()
    if size == 0:
        return 0.0
    s = LAPLACE_NODES[:, None] / size
    spread = 2 * s * np.maximum(variances, 0)
    log_transform = -(np.log1p(spread) / 2 + s * squares / (1 + spread)).sum(axis=1)
    return float(np.sqrt(size) * LAPLACE_WEIGHTS @ -np.expm1(log_transform))


@dataclass(frozen=True, eq=False)
class GaussianShift:
    """The difference N(shift, covariance + excess) − N(0, covariance).

    Held in this form, a difference of 1e-60 keeps all its digits.
    """

    covariance: Array
    shift: Array
    excess: Array

    def __sub__(self, other: GaussianShift) -> GaussianShift:
        """The difference between two laws that are held against the same centred one."""
        return GaussianShift(
            other.covariance + other.excess, self.shift - other.shift, self.excess - other.excess
        )
