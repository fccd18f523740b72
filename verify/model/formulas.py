"""Formulas as text, read into SymPy expressions without running any code."""

from __future__ import annotations

import ast
import operator
from collections.abc import Mapping

import sympy

Formula = str | float | sympy.Expr

_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}


def parse_formula(formula: Formula, names: Mapping[str, sympy.Expr]) -> sympy.Expr:
    if isinstance(formula, sympy.Expr):
        return formula

    def build(node):
        if isinstance(node, ast.Constant):
            return sympy.Rational(str(node.value))
        if isinstance(node, ast.Name):
            return {"pi": sympy.pi, **names}[node.id]
        if isinstance(node, ast.UnaryOp):
            return -build(node.operand)
        if isinstance(node, ast.Call):
            return getattr(sympy, node.func.id)(*map(build, node.args))
        return _OPERATORS[type(node.op)](build(node.left), build(node.right))

    return build(ast.parse(" ".join(str(formula).split()).replace("^", "**"), mode="eval").body)
