"""Exact constants in formulas, kept real and small enough to compute with."""

from __future__ import annotations

from decimal import Decimal, InvalidOperation

import sympy

from verify.errors import InputError

MAX_DECADES = 100
MAX_DIGITS = 1000
MAX_EXPONENT = 200
_MAX_ROOT = 1000


def exact(literal: str) -> sympy.Rational:
    """A decimal as a fraction."""
    try:
        number = Decimal(literal)
    except InvalidOperation:
        raise _out_of_range(literal) from None
    if len(literal) > MAX_DIGITS or not number.is_finite():
        raise _out_of_range(literal)
    if number and abs(number.adjusted()) > MAX_DECADES:
        raise _out_of_range(literal)
    return sympy.Rational(*number.as_integer_ratio())


def power(base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
    """base^exponent, refused before SymPy sets out to compute something like 9^9^9."""
    if base is sympy.E:
        return checked(sympy.exp(exponent))
    _check_exponent(exponent)
    coefficient, rest = checked(base).as_coeff_Mul()
    if exponent.is_Rational and exponent.q > _MAX_ROOT and coefficient > 0:
        # SymPy would look for the exact root of an integer with `q` times as many digits.
        root = sympy.Float(coefficient, 40) ** sympy.Float(exponent, 40)
        return checked(exact(str(root)) * rest**exponent)
    return checked(base**exponent)


def checked(expression: sympy.Expr) -> sympy.Expr:
    """The expression, if its constants are real, finite and within the limits."""
    if expression.has(sympy.zoo, sympy.nan, sympy.oo, -sympy.oo):
        raise InputError("the formula divides by zero, or takes the logarithm of zero")
    for number in expression.atoms(sympy.Rational):
        if max(abs(number.p), number.q).bit_length() > 3.33 * MAX_DIGITS:
            raise InputError(f"a constant has more than the limit of {MAX_DIGITS} digits")
        _check_size(number)
    for part in expression.atoms(sympy.Pow):
        _check_exponent(part.exp)
    if expression.is_number:
        value = expression.evalf()
        if not value.is_real:
            raise InputError(f"the constant {value.evalf(3)} is not real")
        _check_size(value)
    return expression


def _check_size(number: sympy.Number) -> None:
    decades = MAX_DECADES + 1
    if number != 0 and not 10.0**-decades < abs(float(number)) < 10.0**decades:
        raise _out_of_range(str(sympy.Float(number, 3)))


def _check_exponent(exponent: sympy.Expr) -> None:
    constant = exponent.as_coeff_Add()[0]
    if abs(constant) > MAX_EXPONENT:
        raise InputError(f"the exponent {float(constant):.6g} is past the limit of {MAX_EXPONENT}")


def _out_of_range(text: str) -> InputError:
    return InputError(
        f"the constant {text:.30} is past the limits: {MAX_DIGITS} digits, and a size "
        f"from 1e-{MAX_DECADES} to 1e{MAX_DECADES}"
    )
