"""Points near which a formula has its features, read from the formula itself.

No grid finds a narrow well far from the origin, but exp(−(x − 700)²/10⁻⁴) says where it is.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
import sympy

from verify.estimate import Array
from verify.model.formulas.algebra import degree, derivative

MAX_LANDMARKS = 48


def landmarks(expressions: Iterable[sympy.Expr], symbols: Sequence[sympy.Symbol]) -> Array:
    """The origin, and for each subexpression the point where its affine parts vanish: (n, d)."""
    column = {symbol: index for index, symbol in enumerate(symbols)}
    origin = dict.fromkeys(symbols, sympy.S.Zero)
    points = {(0.0,) * len(symbols): None}

    def row(affine: sympy.Expr) -> Array:
        entries = np.zeros(len(symbols) + 1)
        for symbol in affine.free_symbols:
            entries[column[symbol]] = derivative(affine, symbol).xreplace(origin)
        entries[-1] = -affine.xreplace(origin)
        return entries / (np.abs(entries[:-1]).max() or np.inf)

    def visit(node: sympy.Expr) -> list[Array]:
        order = degree(node)
        if order == 0 or len(points) >= MAX_LANDMARKS:
            return []
        rows = [row(node)] if order == 1 else [r for part in node.args for r in visit(part)]
        if order == 2 and node.is_Add:
            rows = [row(derivative(node, symbol)) for symbol in symbols if node.has(symbol)]
        system = np.array(rows)
        if rows and np.isfinite(system).all() and system[:, -1].any():
            point = np.linalg.lstsq(system[:, :-1], system[:, -1])[0]
            points[tuple(float(f"{coordinate:.14g}") for coordinate in point)] = None
        return rows

    for expression in expressions:
        visit(expression)
    return np.array(list(points))


def scattered(expressions: Iterable[sympy.Expr], symbols: Sequence[sympy.Symbol]) -> Array:
    """The landmarks, and points at every scale around each, in fixed directions: (n, d)."""
    centres, d = landmarks(expressions, symbols), len(symbols)
    count = 20_000 // (d * len(centres)) + 40
    directions = np.random.default_rng(0).standard_normal((count, d))
    offsets = np.geomspace(1e-8, 1e8, count)[:, None] * directions
    return np.concatenate([centres, *(centres[:, None] + offsets)])
