"""SymPy expressions as functions of points: on arrays of doubles, or one by one in 120 digits."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

import mpmath
import numpy as np
import sympy
from numpy.typing import ArrayLike, NDArray
from sympy.codegen.numpy_nodes import logaddexp

from verify.errors import InputError
from verify.estimate import Array
from verify.model.formulas.algebra import softplus_as_log_cosh

Precise = NDArray[np.object_]
"""An array of high-precision numbers."""

# A context of our own leaves mpmath's global precision alone.
_CONTEXT = mpmath.mp.clone()
_CONTEXT.dps = 120


def array_function(
    symbols: Sequence[sympy.Symbol], entries: Sequence[sympy.Expr], shape: tuple[int, ...] = ()
) -> Callable[[ArrayLike], Array]:
    """A function from points (..., d) to the values (..., *shape) of the entries."""
    entries = [sympy.S(entry) for entry in entries]
    varying = [index for index, entry in enumerate(entries) if not entry.is_number]
    constants = np.array([entry if entry.is_number else 0 for entry in entries], dtype=float)
    function = _compiled(symbols, [_in_doubles(entries[i]) for i in varying], ["numpy", "scipy"])

    def evaluate(points: ArrayLike) -> Array:
        points = np.asarray(points, dtype=float)
        if points.shape[-1:] != (len(symbols),):
            raise InputError(f"points must have shape (..., {len(symbols)}), not {points.shape}")
        values = np.empty((*points.shape[:-1], len(entries)))
        if len(varying) < len(entries):
            values[...] = constants
        with np.errstate(all="ignore"):
            coordinates = (points[..., axis] for axis in range(len(symbols)))
            for index, entry in zip(varying, function(*coordinates), strict=True):
                values[..., index] = entry
        return values.reshape((*points.shape[:-1], *shape))

    return evaluate


def precise_function(
    symbols: Sequence[sympy.Symbol], entries: Iterable[sympy.Expr]
) -> Callable[[Iterable[Any]], Precise]:
    """A function from one point to the entries' values; NaN where they are not real numbers."""
    entries = [entry.replace(_is_exponential, _as_exp) for entry in entries]
    varying = [index for index, entry in enumerate(entries) if not entry.is_Rational]
    constants = precise(entry if entry.is_Rational else 0 for entry in entries)
    function = _compiled(symbols, [entries[i] for i in varying], [_precise_names(), "mpmath"])

    def evaluate(point: Iterable[Any]) -> Precise:
        values = constants.copy()
        try:
            values[varying] = [_CONTEXT.mpf(value) for value in function(*precise(point))]
        except (ArithmeticError, TypeError, ValueError):
            values[:] = _CONTEXT.nan
        return values

    return evaluate


def precise(numbers: Iterable[Any]) -> Precise:
    return np.array([_CONTEXT.convert(number) for number in numbers], dtype=object)


def least_singular_value(matrix: Precise) -> float:
    """Also where it is too small beside the largest for doubles to show."""
    rounded = matrix.astype(float)
    if not np.isfinite(rounded).all():
        return np.nan
    values = np.linalg.svd(rounded, compute_uv=False)
    if values[-1] > 1e-10 * values[0]:
        return float(values[-1])
    return float(min(_CONTEXT.svd_r(_CONTEXT.matrix(matrix.tolist()), compute_uv=False)))


def _compiled(symbols: Sequence[sympy.Symbol], entries: list[sympy.Expr], modules: Any) -> Any:
    """The user's names never reach the generated code."""
    if not entries:
        return lambda *_: []
    plain = {symbol: sympy.Symbol(f"_v{i}", real=True) for i, symbol in enumerate(symbols)}
    entries = [entry.xreplace(plain) for entry in entries]
    return sympy.lambdify(list(plain.values()), entries, modules, cse=True, docstring_limit=0)


def _in_doubles(entry: sympy.Expr) -> sympy.Expr:
    """A form that doubles can evaluate: log cosh without its overflow, and no 65-bit integers."""
    entry = softplus_as_log_cosh(entry).replace(
        lambda part: isinstance(part, sympy.log) and isinstance(part.args[0], sympy.cosh),
        lambda log: logaddexp(log.args[0].args[0], -log.args[0].args[0]) - sympy.log(2),
    )
    huge = (n for n in entry.atoms(sympy.Integer) if abs(n.p) > 2**53)
    return entry.xreplace({number: sympy.Float(number, 20) for number in huge})


def _is_exponential(part: sympy.Expr) -> bool:
    return bool(part.is_Pow and part.exp.free_symbols)


def _as_exp(power: sympy.Pow) -> sympy.Expr:
    return sympy.exp(power.exp * sympy.log(power.base))


@cache
def _precise_names() -> dict[str, Any]:
    """mpmath's functions, but for arguments like exp(10⁴⁰), on which they would never finish."""

    def bounded(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
        return lambda u: function(u * _CONTEXT.inf if abs(u) > 1e200 else u)

    names = {name: getattr(_CONTEXT, name) for name in dir(_CONTEXT)}
    slow = ("exp", "sinh", "cosh", "tanh", "sin", "cos", "tan", "erf")
    return names | {name: bounded(names[name]) for name in slow}
