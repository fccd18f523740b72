"""Whether expressions vanish identically: a proof, a counterexample, or neither."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np
import sympy
from sympy.core.function import AppliedUndef

from verify.errors import Unresolved, VerifyError
from verify.estimate import Array, Estimate
from verify.model.landmarks import landmarks
from verify.model.landscape import landscape

if TYPE_CHECKING:
    from verify.model.model import Model

_DIGITS = (40, 80)
_MAX_SIMPLIFIED = 400  # operations; `simplify` can take minutes on more


def residual_size(expressions: Iterable[sympy.Expr] | sympy.Expr, model: Model) -> Estimate:
    """Exactly 0 if SymPy reduces every expression to zero, or else its size at a witness point.

    Generic functions and symbols other than the model's take fixed values at the witness. Raises
    `Unresolved` for an expression that vanishes at every point tried but cannot be reduced.
    """
    single = isinstance(expressions, sympy.Expr) and not expressions.is_Matrix
    entries = [sympy.S(entry).doit() for entry in ([expressions] if single else expressions)]
    entries = [entry for entry in entries if entry != 0]
    if not entries:
        return Estimate(0.0)
    size = witnessed_size(entries, model.symbols, _points(model))
    if size == 0 and not all(map(reduces_to_zero, entries)):
        raise Unresolved("the residual vanishes at every point tried, but SymPy cannot reduce it")
    return Estimate(size)


def reduces_to_zero(expression: sympy.Expr) -> bool:
    """Whether algebra shows the expression to be zero. The cheap ways come first."""
    if expression == 0 or _cancels(expression):
        return True
    if _cancels(sympy.expand(expression.rewrite(sympy.exp), multinomial=False, mul=False)):
        return True
    return bool(sympy.count_ops(expression) <= _MAX_SIMPLIFIED and sympy.simplify(expression) == 0)


def _cancels(expression: sympy.Expr) -> bool:
    """Whether it is zero as a rational function of its other parts, or failing that of roots."""
    opaque = expression.atoms(sympy.Function, sympy.Derivative)
    opaque |= {power for power in expression.atoms(sympy.Pow) if not power.exp.is_Integer}
    inverses = {power for power in expression.atoms(sympy.Pow) if power.exp.is_negative}
    if sympy.expand(expression.xreplace({part: sympy.Dummy() for part in opaque | inverses})) == 0:
        return True
    return bool(sympy.expand(sympy.together(expression).as_numer_denom()[0]) == 0)


def witnessed_size(
    expressions: list[sympy.Expr], symbols: tuple[sympy.Symbol, ...], points: Array
) -> float:
    """The largest magnitude on the points that is the same in two high precisions, or 0."""
    concrete = sympy.Tuple(*_made_concrete(expressions))
    others = sorted(concrete.free_symbols - set(symbols), key=str)
    largest = 0.0
    for point in points:
        values = [*point, *(0.7 + 0.13 * np.arange(len(others)))]
        coarse, fine = (
            _magnitudes(concrete, dict(zip([*symbols, *others], values, strict=True)), digits)
            for digits in _DIGITS
        )
        # What is only rounding shrinks with the precision.
        real = np.isfinite(fine) & np.isclose(coarse, fine, rtol=1e-6, atol=0)
        largest = max(largest, float(fine[real].max(initial=0)))
    return largest


def _magnitudes(expressions: sympy.Tuple, values: dict[sympy.Symbol, float], digits: int) -> Array:
    numbers = {symbol: sympy.Float(value, digits) for symbol, value in values.items()}
    sizes = [abs(entry.evalf(digits)) for entry in expressions.xreplace(numbers)]
    return np.array([size if size.is_Number else np.nan for size in sizes], dtype=float)


def _made_concrete(expressions: list[sympy.Expr]) -> Iterator[sympy.Expr]:
    """The expressions with a different smooth, positive function for each generic one."""
    calls = sympy.Tuple(*expressions).atoms(AppliedUndef)
    arities = {call.func: len(call.args) for call in calls}
    stand_ins = {}
    for rank, function in enumerate(sorted(arities, key=str)):
        arguments = sympy.symbols(f"u:{arities[function]}", cls=sympy.Dummy)
        phase = sum(u * sympy.sqrt(2 + rank + 7 * i**2) / 3 for i, u in enumerate(arguments))
        body = 2 + sympy.sin(1 + rank + phase + sympy.Mul(*arguments) / (3 + rank))
        stand_ins[function] = sympy.Lambda(arguments, body)
    for expression in expressions:
        for function, stand_in in stand_ins.items():
            expression = expression.replace(function, stand_in)
        yield expression.doit() if stand_ins else expression


def _points(model: Model) -> Array:
    """A few points in general position, on the slopes of the model's own wells."""
    offsets = np.random.default_rng(0).uniform(0.3, 1, (4, model.dimension))
    offsets *= np.array([1, -1, 0.3, -2])[:, None]
    if model.is_generic:
        return offsets
    try:
        wells = landscape(model)
    except VerifyError:
        return np.asarray(
            np.resize(landmarks([model.potential], model.symbols), offsets.shape) + offsets
        )
    # One step of the ladder is as wide as the lowest well at the height of the relief, or of 1.
    ladder = np.geomspace(1e-9, 1e9, 73)[:, None, None] * np.eye(model.dimension)
    bottom = wells.minima[0]
    rises = model.energy_at(bottom + ladder) - model.energy_at(bottom)
    relief = 1.0
    if len(wells.minima) > 1:
        relief = np.ptp(model.energy_at(np.linspace(bottom, wells.minima[1], 9)))
    widths = np.diagonal(ladder[np.argmax(rises >= relief, axis=0), range(model.dimension)])
    return np.asarray(np.resize(wells.minima, offsets.shape) + offsets * widths)
