"""A model's formula, such as `3*sqrt(x1^2 + 1)`, as prose. It is parsed and never evaluated."""

from __future__ import annotations

import ast
import re

from verify.report.typeset.formula import Malformed
from verify.report.typeset.prose import code, length
from verify.report.typeset.symbols import SYMBOLS

_SUM, _QUOTIENT, _PRODUCT, _POWER, _ATOM = range(5)  # how tightly each binds
_LONGEST_GROUP = 70  # in digits: a line cannot break under a root or in an exponent


def as_prose(expression: str) -> str:
    """The formula as mathematics, or as code if it cannot be set so."""
    try:
        return f"${_operand(ast.parse(expression.replace('^', '**'), mode='eval').body, _SUM)}$"
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return code(expression)


def _operand(node: ast.expr, least: int) -> str:
    written, binding = _written(node)
    return written if binding >= least else f"({written})"


def _group(node: ast.expr) -> str:
    written = _operand(node, _SUM)
    if length(f"${written}$") > _LONGEST_GROUP:
        raise Malformed("too wide for a line")
    return f"{{{written}}}"


def _written(node: ast.expr) -> tuple[str, int]:
    if magnitude := _without_minus(node):
        return f"-{_operand(magnitude, _QUOTIENT)}", _SUM
    match node:
        case ast.Constant(int() | float() as number) if "e" not in str(number):
            return str(number), _ATOM
        case ast.Name(name) if parts := re.fullmatch(r"([A-Za-z]+)_?([0-9]*)", name):
            word, index = parts.groups()
            return _symbol(word) + f"_{{{index}}}" * bool(index), _ATOM
        case ast.BinOp(left, ast.Add() | ast.Sub() as operator, right):
            sign = "+" if isinstance(operator, ast.Add) else "-"
            return f"{_operand(left, _SUM)} {sign} {_operand(right, _QUOTIENT)}", _SUM
        case ast.BinOp(left, ast.Mult(), right):
            second = _operand(right, _PRODUCT)
            sign = r" \cdot " if second[0].isdigit() else r"\,"
            return f"{_operand(left, _PRODUCT)}{sign}{second}", _PRODUCT
        case ast.BinOp(left, ast.Div(), right):
            return f"{_operand(left, _PRODUCT)}/{_operand(right, _POWER)}", _QUOTIENT
        case ast.BinOp(left, ast.Pow(), right):
            return f"{_operand(left, _ATOM)}^{_group(right)}", _POWER
        case ast.Call(ast.Name("sqrt"), [argument], []):
            return rf"\sqrt{_group(argument)}", _POWER
        case ast.Call(ast.Name(name), [argument], []):
            return rf"\operatorname{{{name}}}({_operand(argument, _SUM)})", _ATOM
    raise Malformed("not a formula of a model")


def _without_minus(node: ast.expr) -> ast.expr | None:
    """What follows the sign of a term such as -2*x/3, which Python attaches to the 2 alone."""
    match node:
        case ast.UnaryOp(ast.USub(), operand):
            return operand
        case ast.BinOp(left, ast.Mult() | ast.Div() as op, right) if first := _without_minus(left):
            return ast.BinOp(first, op, right)
    return None


def _symbol(word: str) -> str:
    character, _ = SYMBOLS.get(f"\\{word}", ("", ""))
    return character if character.isalpha() else word if len(word) == 1 else rf"\mathit{{{word}}}"
