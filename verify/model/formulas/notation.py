"""The characters, names and functions that a formula may be typed with."""

from __future__ import annotations

import difflib
import re
import unicodedata
from collections.abc import Callable, Iterable

import sympy

FUNCTIONS: dict[str, Callable[[sympy.Expr], sympy.Expr]] = {
    **{
        name: getattr(sympy, name)
        for name in ("exp", "log", "sqrt", "sin", "cos", "tan", "sinh", "cosh", "tanh", "erf")
    },
    **{
        prefix + name: getattr(sympy, "a" + name)
        for prefix in ("a", "arc")
        for name in ("sin", "cos", "tan", "sinh")
    },
    "ln": sympy.log,
    "sech": lambda u: 1 / sympy.cosh(u),
    "abs": sympy.Abs,
}
CONSTANTS = {"pi": sympy.pi, "π": sympy.pi, "e": sympy.E}

_SIGNS = str.maketrans(
    dict.fromkeys("−–—‐‑", "-")
    | dict.fromkeys("×·⋅∗∙", "*")
    | dict.fromkeys("÷∕", "/")
    | dict.fromkeys("\u200b\u2060\ufeff", "")
    | {"√": " sqrt", "ˆ": "^"}
)
_RAISED = re.compile("[⁺⁻]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")


def plain(text: str) -> str:
    """The text with typeset signs, powers, fractions and subscripts spelt as on a keyboard."""
    text = _RAISED.sub(lambda power: f"^({power[0]})", text.translate(_SIGNS))
    text = "".join(map(_unfolded, text))
    return unicodedata.normalize("NFKC", text).replace("⁄", "/").translate(_SIGNS)


def _unfolded(character: str) -> str:
    """Brackets and carets that keep x^½ and 2ˣ from turning into x^1/2 and 2x."""
    form = unicodedata.decomposition(character)
    if form.startswith("<fraction>"):
        return f"({character})"
    return f"^({character})" if form.startswith("<super>") and character.isalpha() else character


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A question that names the nearest known word, or nothing. β is near to beta."""
    spellings = {_spelt_out(name): name for name in known}
    nearest = difflib.get_close_matches(_spelt_out(word), spellings, n=1)
    return f"; did you mean {spellings[nearest[0]]!r}?" if nearest else ""


def _spelt_out(word: str) -> str:
    names = (unicodedata.name(letter, "").split() for letter in word)
    letters = (n[-1] if "GREEK" in n else letter for n, letter in zip(names, word, strict=True))
    return "".join(letters).lower()


def describe_point(variables: Iterable[str], point: Iterable[float]) -> str:
    """Such as "x = 1.5" or "(x, y) = (0, 2)"."""
    names, values = list(variables), [f"{float(value) + 0.0:.6g}" for value in point]
    if len(names) == 1:
        return f"{names[0]} = {values[0]}"
    return f"({', '.join(names)}) = ({', '.join(values)})"
