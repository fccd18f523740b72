"""A potential V and a diffusion matrix σ, with all that SymPy derives from them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import sympy
from numpy.typing import ArrayLike

from verify.estimate import Array
from verify.model.formulas import Formula, parse_formula
from verify.model.landmarks import degree
from verify.model.precise import PrecisePotential


def gibbs_correction(diffusion: sympy.Matrix, symbols: Sequence[sympy.Symbol]) -> sympy.Matrix:
    """Υ = ½ div D, with (div D)_i = Σ_j ∂_j D_ij."""
    rows = range(len(symbols))
    return sympy.Matrix([sum(diffusion[i, j].diff(symbols[j]) for j in rows) / 2 for i in rows])


class Model:
    """The equation dY = (−D∇V + a²Υ) dt + aσ dW, where D = σσᵀ.

    The attributes are SymPy objects in `symbols`. The methods ending in `_at` evaluate them on
    points of shape (..., d).
    """

    def __init__(
        self,
        potential: Formula,
        sigma: Formula | Sequence[Sequence[Formula]] | sympy.MatrixBase = 1,
        variables: Sequence[str] = ("x",),
        parameters: Mapping[str, float] | None = None,
        correction: Sequence[Formula] | None = None,
        name: str = "model",
    ) -> None:
        self.name = name
        self.variables = tuple(variables)
        self.symbols = tuple(sympy.Symbol(v, real=True) for v in variables)
        names = dict(zip(variables, self.symbols, strict=True))
        names |= {key: sympy.Rational(str(value)) for key, value in (parameters or {}).items()}
        self.potential = parse_formula(potential, names)
        if isinstance(sigma, list | tuple):
            sigma = sympy.Matrix([[parse_formula(entry, names) for entry in row] for row in sigma])
        elif not isinstance(sigma, sympy.MatrixBase):
            sigma = parse_formula(sigma, names) * sympy.eye(self.dimension)
        self.sigma = sympy.ImmutableMatrix(sigma)
        self._own_correction = (
            None
            if correction is None
            else sympy.ImmutableMatrix([parse_formula(entry, names) for entry in correction])
        )

    def replace(self, **changes: Any) -> Model:
        """The same model with other values for some of the constructor's arguments."""
        own = None if self._own_correction is None else list(self._own_correction)
        kept = {
            "potential": self.potential,
            "sigma": self.sigma,
            "variables": self.variables,
            "correction": own,
            "name": self.name,
        }
        return Model(**kept | changes)

    @property
    def dimension(self) -> int:
        return len(self.symbols)

    @cached_property
    def gradient(self) -> sympy.Matrix:
        return sympy.Matrix([self.potential.diff(x) for x in self.symbols])

    @cached_property
    def hessian(self) -> sympy.Matrix:
        return self.gradient.jacobian(self.symbols)

    @cached_property
    def diffusion(self) -> sympy.Matrix:
        """D = σσᵀ."""
        return self.sigma * self.sigma.T

    @cached_property
    def descent(self) -> sympy.Matrix:
        """−D∇V, the drift without its correction."""
        return -self.diffusion * self.gradient

    @cached_property
    def correction(self) -> sympy.Matrix:
        """Υ: the model's own formula if it has one, and ½ div D otherwise."""
        if self._own_correction is not None:
            return self._own_correction
        return gibbs_correction(self.diffusion, self.symbols)

    @cached_property
    def has_gibbs_correction(self) -> bool:
        """Whether Υ is ½ div D, so that solvers may assume detailed balance with ν_a."""
        return self._own_correction is None

    @cached_property
    def is_generic(self) -> bool:
        return bool(self.potential.atoms(sympy.core.function.AppliedUndef))

    @cached_property
    def is_quadratic(self) -> bool:
        return degree(self.potential) <= 2

    @cached_property
    def precisely(self) -> PrecisePotential:
        return PrecisePotential(self.symbols, self.potential, self.gradient, self.hessian)

    @cached_property
    def is_gaussian(self) -> bool:
        """Whether V is quadratic and σ constant, so that every law is Gaussian."""
        return (
            not (self.hessian.free_symbols or self.sigma.free_symbols) and self.has_gibbs_correction
        )

    def evaluator(
        self, expression: Any, shape: tuple[int, ...] = ()
    ) -> Callable[[ArrayLike], Array]:
        """A function from points (..., d) to the values (..., *shape) of a formula or matrix."""
        entries = list(expression) if shape else [expression]
        function = sympy.lambdify(self.symbols, entries, ["numpy", "scipy"], cse=True, dummify=True)

        def evaluate(points: ArrayLike) -> Array:
            points = np.asarray(points, dtype=float)
            values = np.empty((*points.shape[:-1], len(entries)))
            with np.errstate(all="ignore"):
                for index, entry in enumerate(function(*np.moveaxis(points, -1, 0))):
                    values[..., index] = entry
            return values.reshape((*points.shape[:-1], *shape))

        return evaluate

    @cached_property
    def potential_at(self) -> Callable[[ArrayLike], Array]:
        return self.evaluator(self.potential)

    @cached_property
    def energy_at(self) -> Callable[[ArrayLike], Array]:
        """V without its additive constant, which would only cost digits in differences."""
        return self.evaluator(self.potential.as_independent(*self.symbols, as_Add=True)[1])

    @cached_property
    def gradient_at(self) -> Callable[[ArrayLike], Array]:
        return self.evaluator(self.gradient, (self.dimension,))

    @cached_property
    def hessian_at(self) -> Callable[[ArrayLike], Array]:
        return self.evaluator(self.hessian, (self.dimension, self.dimension))

    @cached_property
    def sigma_at(self) -> Callable[[ArrayLike], Array]:
        return self.evaluator(self.sigma, (self.dimension, self.dimension))

    @cached_property
    def correction_at(self) -> Callable[[ArrayLike], Array]:
        return self.evaluator(self.correction, (self.dimension,))

    def diffusion_at(self, points: ArrayLike) -> Array:
        sigma = self.sigma_at(points)
        return sigma @ np.swapaxes(sigma, -1, -2)

    def descent_at(self, points: ArrayLike) -> Array:
        return -(self.diffusion_at(points) @ self.gradient_at(points)[..., None])[..., 0]

    def _identity(self) -> tuple[Any, ...]:
        return self.potential, self.sigma, self.variables, self._own_correction

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())
