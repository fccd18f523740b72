"""Points near which a formula has its features, read from the formula itself.

No grid finds a narrow well far from the origin, but exp(−(x − 700)²/10⁻⁴) says where it is.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
import sympy

from verify.estimate import Array

MAX_LANDMARKS = 48


def landmarks(expressions: Iterable[sympy.Expr], symbols: Sequence[sympy.Symbol]) -> Array:
    """The origin, and for each subexpression the point where its affine parts vanish: (n, d)."""
    column = {symbol: index for index, symbol in enumerate(symbols)}
    origin = dict.fromkeys(symbols, sympy.S.Zero)
    points = {(0.0,) * len(symbols): None}

    def row(affine: sympy.Expr) -> Array:
        entries = np.zeros(len(symbols) + 1)
        for symbol in affine.free_symbols:
            entries[column[symbol]] = affine.diff(symbol).xreplace(origin)
        entries[-1] = -affine.xreplace(origin)
        return entries / (np.abs(entries[:-1]).max() or np.inf)

    def visit(node: sympy.Expr) -> list[Array]:
        order = degree(node)
        if order == 0 or len(points) >= MAX_LANDMARKS:
            return []
        rows = [row(node)] if order == 1 else [r for part in node.args for r in visit(part)]
        if order == 2 and node.is_Add:
            rows = [row(node.diff(symbol)) for symbol in symbols if node.has(symbol)]
        system = np.array(rows)
        if rows and np.isfinite(system).all() and system[:, -1].any():
            point = np.linalg.lstsq(system[:, :-1], system[:, -1])[0]
            points[tuple(float(f"{coordinate:.14g}") for coordinate in point)] = None
        return rows

    for expression in expressions:
        visit(expression)
    return np.array(list(points))


@lru_cache(maxsize=4096)
def degree(node: sympy.Expr) -> float:
    """The degree of a polynomial as written, without expanding it; infinite for anything else."""
    if node.is_Symbol:
        return 1
    degrees = [degree(part) for part in node.args]
    if not any(degrees):
        return 0
    if node.is_Add:
        return max(degrees)
    if node.is_Mul:
        return sum(degrees)
    if node.is_Pow and node.exp.is_Integer and node.exp > 0:
        return degrees[0] * int(node.exp)
    return np.inf
