"""The domino strategy for the Euler scheme X̄ against X at a fixed a, in d = 1.

    P̄_1 ⋯ P̄_n − P_Γn = Σ_k P̄_1 ⋯ P̄_{k−1} (P̄_k − P_γk) P_{Γn−Γk}

Applied to the start, each term is a signed measure of mass zero. Its W₁ norm is the supremum, over
1-Lipschitz f, of the term on the slides.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from verify.errors import Unresolved
from verify.estimate import Array, Estimate
from verify.laws.chain import Grid
from verify.laws.semigroup import Semigroup
from verify.model.arguments import as_point, as_times, positive
from verify.model.model import Model
from verify.model.steps import PowerSteps, as_steps
from verify.transport.exact import signed_norm

MAX_TERMS = 8000


def grid_norm(grid: Grid, masses: Array) -> Array:
    """The W₁ norms of signed measures of mass zero, along the last axis."""
    nodes, finer = grid.upsampled(masses)
    return np.asarray(np.abs(np.cumsum(finer, axis=-1)).sum(axis=-1) * (nodes[1] - nodes[0]))


def _on_two_grids(coarse: ArrayLike, fine: ArrayLike) -> Estimate:
    return Estimate(fine, {"grid": 3 * np.subtract(fine, coarse)})


class _Dominoes:
    """The chain's laws, and each step's departure from the diffusion, on one grid."""

    def __init__(self, model: Model, a: float, sizes: Array, start: Array, fineness: float) -> None:
        kick = a * np.sqrt(min(sizes[-1], sizes[0] / 4))
        self.grid = Grid.covering(model, start, a, kick, fineness)
        self.semigroup, self.elapsed = Semigroup(self.grid, a), np.append(0, np.cumsum(sizes))
        laws = [self.grid.point_mass(start)]
        for size in sizes:
            laws.append(self.grid.advance(laws[-1], np.array([size]), np.array([a])))
        self.laws = np.array(laws)
        coefficients = self.semigroup.coefficients(self.laws)
        self.departures = coefficients[1:] - coefficients[:-1] * self.semigroup.decay(sizes)
        self.departures[:, 0] = 0  # their mass: its rounding would never decay

    def terms(self, n: int) -> Array:
        return self.semigroup.masses(
            self.departures[:n] * self.semigroup.decay(self.elapsed[n] - self.elapsed[1 : n + 1])
        )

    @cached_property
    def error(self) -> Array:
        return np.asarray(self.laws[-1] - self.semigroup.advance(self.laws[0], self.elapsed[-1]))


class Domino:
    """The first `count` terms of the telescoping sum."""

    def __init__(
        self, model: Model, a: float, *, steps: PowerSteps | float, start: ArrayLike, count: int
    ) -> None:
        steps, self.count = as_steps(steps), int(positive("count", count))
        if self.count > MAX_TERMS:
            raise Unresolved(f"the sum has {self.count} terms, more than the limit of {MAX_TERMS}")
        n = np.arange(1, self.count + 1)
        self.sizes, self.elapsed = steps.size(n), steps.elapsed(n)
        a = positive("the noise level a", a)
        self.start = as_point(start, model.dimension)
        self._grids = [_Dominoes(model, a, self.sizes, self.start, f) for f in (1.2, 1.5)]

    def _norm(self, measure: Callable[[_Dominoes], Array]) -> Estimate:
        return _on_two_grids(*(grid_norm(on.grid, measure(on)) for on in self._grids))

    @property
    def error(self) -> Estimate:
        """W₁(X̄, X) after the last step."""
        return self._norm(lambda on: on.error)

    def terms(self, n: int | None = None) -> Estimate:
        """The norms of the terms k = 1, …, n of the sum to step n, by default the last."""
        return self._norm(lambda on: on.terms(n or self.count))

    def term(self, k: int, time_left: ArrayLike) -> Estimate:
        """The norm of term k, for each value of Γ_n − Γ_k."""
        return self._norm(
            lambda on: on.semigroup.masses(
                on.departures[k - 1] * on.semigroup.decay(as_times(time_left))
            )
        )

    @property
    def relative_remainder(self) -> float:
        """The norm of the error less the sum of its terms, over that of the error."""
        on = self._grids[-1]
        return float(
            grid_norm(on.grid, on.error - on.terms(self.count).sum(axis=0)) / self.error.value
        )

    @property
    def relative_duality_gap(self) -> float:
        """1 − ∫ f d(error) / POT's cheapest transport of the error, for f′ = −sign(F̄ − F)."""
        on = self._grids[-1]
        error = on.error - on.laws[-1] * on.error.sum()
        best = np.append(0, np.cumsum(-np.sign(np.cumsum(error[:-1])))) * on.grid.spacing
        return float(1 - best @ error / signed_norm(on.grid.nodes[:, None], error))


def one_step_error(
    model: Model,
    a: float,
    *,
    start: ArrayLike,
    steps: ArrayLike,
    smooth: Callable[[Array], Array] | None = None,
) -> Estimate:
    """W₁ between one Euler step from a point and the diffusion, for each of the small `steps`.

    With a function `smooth`, it is |E f(X̄_γ) − E f(X_γ)| for that f, which may be complex.
    """
    start, a = as_point(start, 1), positive("the noise level a", a)

    def error(step: float, fineness: float) -> float:
        spread = a * np.sqrt(step) * abs(model.sigma_at(start).item())
        grid = Grid(model, start + spread / fineness * np.arange(-14 * fineness, 14 * fineness + 1))
        point = grid.point_mass(start)
        difference = grid.advance(point, np.array([step]), np.array([a])) - Semigroup(
            grid, a
        ).advance(point, step)
        return float(
            grid_norm(grid, difference) if smooth is None else abs(smooth(grid.nodes) @ difference)
        )

    sizes = [positive("a step", step) for step in np.atleast_1d(steps)]
    return _on_two_grids(*([error(step, fineness) for step in sizes] for fineness in (4, 5)))
