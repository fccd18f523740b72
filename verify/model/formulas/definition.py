"""The parts of a model as a user gives them, checked and read into SymPy."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import sympy

from verify.errors import InputError
from verify.model.formulas.notation import FUNCTIONS, plain
from verify.model.formulas.text import parse_formula

MAX_DIMENSION = 100

Names = Mapping[str, sympy.Expr]


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Put the file or key at fault in front of an `InputError`'s message."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def read_variables(variables: Any) -> tuple[str, ...]:
    with blaming("variables"):
        if isinstance(variables, str):
            variables = variables.replace(",", " ").split()
        if not _is_list(variables) or not len(variables):
            raise InputError(f'expected a list of names, such as ["x", "y"], not {variables!r:.60}')
        if len(variables) > MAX_DIMENSION:
            raise InputError(f"d = {len(variables)} is past the limit of {MAX_DIMENSION}")
        names = tuple(map(_name, variables))
        for name in names:
            if names.count(name) > 1:
                raise InputError(f"{name!r} is listed twice")
        return names


def read_names(symbols: Sequence[sympy.Symbol], parameters: Any) -> Names:
    """What each name stands for. A parameter may be a formula in the earlier ones."""
    variables = {symbol.name: symbol for symbol in symbols}
    if not isinstance(parameters, Mapping):
        raise InputError(f"parameters: expected names with values, not {parameters!r:.60}")
    values: dict[str, sympy.Expr] = {}
    for key, formula in parameters.items():
        with blaming(f"parameters: {key!r:.40}"):
            name = _name(key)
            if name in variables or name in values:
                raise InputError("this name is already a variable or a parameter")
            values[name] = parse_formula(formula, variables | values)
            if values[name].free_symbols:
                raise InputError("a parameter must be a constant")
    return variables | values


def read_sigma(sigma: Any, names: Names, d: int) -> sympy.ImmutableMatrix:
    with blaming("sigma"):
        rows = sigma.tolist() if isinstance(sigma, sympy.MatrixBase | np.ndarray) else sigma
        if not _is_list(rows):
            return sympy.ImmutableMatrix.diag(*[parse_formula(rows, names)] * d)
        if d == 1 and len(rows) == 1 and not _is_list(rows[0]):
            rows = [rows]
        if len(rows) != d or not all(_is_list(row) and len(row) == d for row in rows):
            given = (
                f"rows of lengths {[len(row) for row in rows]}"
                if all(map(_is_list, rows))
                else f"a list of {len(rows)} entries"
            )
            raise InputError(
                f"with {d} variable(s), expected one formula or a {d} × {d} matrix "
                f"as a list of rows, not {given}"
            )
    return sympy.ImmutableMatrix(
        [_entries(row, names, f"sigma, row {i}, column") for i, row in enumerate(rows, 1)]
    )


def read_correction(correction: Any, names: Names, d: int) -> sympy.ImmutableMatrix:
    entries = list(correction) if _is_list(correction) else [correction]
    if len(entries) != d:
        raise InputError(f"correction: expected {d} formula(s), one a variable, not {len(entries)}")
    return sympy.ImmutableMatrix(_entries(entries, names, "correction, entry"))


def _entries(formulas: Sequence[Any], names: Names, place: str) -> list[sympy.Expr]:
    entries = []
    for position, formula in enumerate(formulas, 1):
        with blaming(f"{place} {position}"):
            entries.append(parse_formula(formula, names))
    return entries


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | np.ndarray | sympy.MatrixBase)


def _name(given: Any) -> str:
    name = plain(str(given)).strip()
    if not isinstance(given, str | sympy.Symbol) or not (
        name.isidentifier() and name.replace("_", "a").isalnum()
    ):
        raise InputError(f"{given!r:.40} is not a name: use letters, then digits or underscores")
    if name in FUNCTIONS or name in ("pi", "π"):
        raise InputError(f"{name!r} is the name of a function or a constant")
    return name
