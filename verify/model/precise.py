"""V and its derivatives in high precision, where doubles would cancel."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import mpmath
import numpy as np
import sympy
from numpy.typing import NDArray

from verify.estimate import Array

DIGITS = 120


class PrecisePotential:
    """Evaluates one point at a time, and rounds only the results."""

    def __init__(
        self,
        symbols: Sequence[sympy.Symbol],
        potential: sympy.Expr,
        gradient: sympy.Matrix,
        hessian: sympy.Matrix,
    ) -> None:
        # A context of our own, because mpmath's global precision is shared between threads.
        self._context = mpmath.mp.clone()
        self._context.dps = DIGITS
        names = {name: getattr(self._context, name) for name in dir(self._context)}
        options = {"modules": [names, "mpmath"], "cse": True, "docstring_limit": 0}
        plain = {symbol: sympy.Symbol(f"_x{index}") for index, symbol in enumerate(symbols)}
        self._potential, self._derivatives = (
            sympy.lambdify(list(plain.values()), [e.xreplace(plain) for e in entries], **options)
            for entries in ([potential], [*gradient, *hessian])
        )

    def point(self, position: Array) -> NDArray[np.object_]:
        return np.array([self._context.mpf(float(x)) for x in position], dtype=object)

    def derivatives(self, point: NDArray[np.object_]) -> tuple[Array, Array]:
        """∇V and ∇²V, as NaN where they do not exist."""
        d = len(point)
        try:
            values = np.array(self._derivatives(*point), dtype=float)
        except (ArithmeticError, TypeError, ValueError):
            values = np.full(d + d * d, np.nan)
        return values[:d], values[d:].reshape(d, d)

    def heights(self, positions: Array) -> tuple[float, Array]:
        """The lowest value of V on the positions, and each one's height above it."""
        values: list[Any] = [self._potential(*self.point(position))[0] for position in positions]
        lowest = min(values)
        return float(lowest), np.array([value - lowest for value in values], dtype=float)
