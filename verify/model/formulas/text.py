"""Formulas as text, read into SymPy expressions without running any code, and written back."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from numbers import Real
from typing import TypeAlias

import sympy
from sympy.printing.str import StrPrinter

from verify.errors import InputError
from verify.model.formulas.constants import checked, exact, power
from verify.model.formulas.notation import CONSTANTS, FUNCTIONS, did_you_mean, plain

Formula: TypeAlias = str | float | sympy.Expr

MAX_LENGTH = 100_000
MAX_NESTING = 24
MAX_FACTORS = 24  # the Hessian of a product grows like the cube of their number

_TOKEN = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[^\W\d]\w*|\*\*|\S")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_END = ""
_ADVICE = {
    ",": "write decimals with a point, and give each function one argument",
    "=": "give only the right-hand side",
    "|": "an absolute value is not smooth: sqrt(x^2 + 0.01) is",
    "\\": "write x/2 and sqrt(x), not LaTeX",
}


def parse_formula(formula: Formula, names: Mapping[str, sympy.Expr]) -> sympy.Expr:
    """The formula with `names` put in, and its decimals as exact fractions."""
    if isinstance(formula, sympy.Expr) and not formula.is_Matrix:
        named = {s: names[s.name] for s in formula.free_symbols if s.name in names}
        decimals = {number: exact(repr(float(number))) for number in formula.atoms(sympy.Float)}
        return formula.xreplace(named | decimals)
    if isinstance(formula, Real | Decimal) and not isinstance(formula, bool):
        formula = str(formula)
    if not isinstance(formula, str):
        raise InputError(f"expected a formula or a number, not {formula!r:.60}")
    if len(formula) > MAX_LENGTH:
        raise InputError(f"the formula is longer than the limit of {MAX_LENGTH:,} characters")
    return _Parser(plain(formula), names).formula()


def formula_text(expression: sympy.Expr) -> str:
    """Text that `parse_formula` reads as the same expression."""
    return str(_Printer().doprint(expression)).replace("**", "^")


class _Printer(StrPrinter):  # type: ignore[misc]
    def _print_Exp1(self, _: sympy.Expr) -> str:
        return "exp(1)"  # e and E may be the user's own names

    def _print_Abs(self, call: sympy.Expr) -> str:
        return f"abs({self._print(call.args[0])})"


class _Parser:
    """Recursive descent. A power binds tighter than a sign, and groups from the right."""

    def __init__(self, text: str, names: Mapping[str, sympy.Expr]) -> None:
        self._tokens = [*_TOKEN.findall(text), _END]
        self._names = {**CONSTANTS, **names}
        self._at = 0
        self._depth = 0

    def formula(self) -> sympy.Expr:
        if self._next == _END:
            raise InputError("the formula is empty")
        return checked(self._sum_until(_END))

    @property
    def _next(self) -> str:
        return self._tokens[self._at]

    def _take(self) -> str:
        self._at += 1
        return self._tokens[self._at - 1]

    def _nested(self, read: Callable[[], sympy.Expr]) -> sympy.Expr:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise InputError(f"the formula is nested deeper than the limit of {MAX_NESTING} levels")
        expression = read()
        self._depth -= 1
        return expression

    def _sum_until(self, closer: str) -> sympy.Expr:
        terms = [self._product()]
        while self._next in ("+", "-"):
            terms.append(self._product())
        if self._next != closer:
            raise self._unexpected(f"a closing {closer!r} is missing")
        self._take()
        return sympy.Add(*terms)

    def _product(self) -> sympy.Expr:
        factors = [self._signed()]
        while self._next in ("*", "/"):
            divides = self._take() == "/"
            factor = self._signed()
            factors.append(power(factor, sympy.S.NegativeOne) if divides else factor)
        product = sympy.Mul(*factors)
        if len(factors) > 4 * MAX_FACTORS or len(sympy.Mul.make_args(product)) > MAX_FACTORS:
            raise InputError(f"a product has more than the limit of {MAX_FACTORS} factors")
        return product

    def _signed(self) -> sympy.Expr:
        sign = 1
        while self._next in ("+", "-"):
            sign *= -1 if self._take() == "-" else 1
        value = self._atom()
        if self._next in ("^", "**"):
            self._take()
            value = power(value, self._nested(self._signed))
        return value if sign == 1 else -value

    def _atom(self) -> sympy.Expr:
        if not _starts_value(self._next):
            raise self._unexpected("the formula ends too early", after_value=False)
        token = self._take()
        if token in _CLOSERS:
            return self._nested(lambda: self._sum_until(_CLOSERS[token]))
        if token in self._names:
            return self._names[token]
        if token in FUNCTIONS:
            if self._next not in _CLOSERS:
                raise InputError(f"{token} needs brackets: write {token}(x), or {token}(x)^2")
            return checked(FUNCTIONS[token](self._atom()))
        if token[0] in "0123456789.":
            return exact(token)
        raise self._unknown(token)

    def _unknown(self, name: str) -> InputError:
        if name.lower() in ("nan", "inf", "infinity"):
            return InputError(f"{name} is not a finite number")
        if len(name) > 1 and all(letter in self._names for letter in name):
            return InputError(f"unknown name {name!r}; for a product, write {'*'.join(name)}")
        if "=" in self._tokens:
            return InputError(f"unexpected '=': {_ADVICE['=']}")
        if self._next in _CLOSERS:
            advice = did_you_mean(name, FUNCTIONS) or f"; the functions are {', '.join(FUNCTIONS)}"
            return InputError(f"unknown function {name!r:.40}{advice}")
        advice = did_you_mean(name, [*FUNCTIONS, *self._names])
        advice = advice or "; declare it in `variables` or in `parameters`"
        return InputError(f"unknown name {name!r:.40}{advice}")

    def _unexpected(self, at_the_end: str, *, after_value: bool = True) -> InputError:
        token, before = self._next, "".join(self._tokens[: self._at][-6:])[-40:]
        if token == _END:
            return InputError(at_the_end)
        if after_value and _starts_value(token):
            product = f"{self._tokens[self._at - 1][-20:]}*{token[:20]}"
            return InputError(
                f"an operator is missing after {before!r}; for a product, write {product}"
            )
        place = f"after {before!r}" if before else "at the start"
        advice = f": {_ADVICE[token]}" if token in _ADVICE else ""
        return InputError(f"unexpected {token!r} {place}{advice}")


def _starts_value(token: str) -> bool:
    return token in _CLOSERS or re.match(r"\w|\.[0-9]", token) is not None
