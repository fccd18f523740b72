"""Prose: text with formulas between dollar signs and code between backquotes."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from verify.report.typeset.formula import Atom, Formula, Malformed, parse
from verify.report.typeset.symbols import ACCENTS, FRACTIONS, Spacing

_MARKED = re.compile(r"\\([$`\\])|\$\$([^$]+)\$\$|\$((?:\\.|[^$\\])+)\$|`([^`]+)`")
_SUBSCRIPTS = dict(zip("0123456789+−aeijknpstx", "₀₁₂₃₄₅₆₇₈₉₊₋ₐₑᵢⱼₖₙₚₛₜₓ", strict=True))
_SUPERSCRIPTS = dict(zip("0123456789+−⋆∗*′⊤", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻***′ᵀ", strict=True))
_SEPARATORS = "binary", "relation", "comma"


class Code(str):
    """Text to be set in a typewriter face."""


Piece = str | Formula


@lru_cache(maxsize=4096)
def pieces(prose: str) -> tuple[Piece, ...]:
    """The runs of text, code and mathematics. A malformed formula is shown as its source."""
    prose = printable(prose)
    found: list[Piece] = []
    text, position = "", 0
    for match in _MARKED.finditer(prose):
        escaped, displayed, inline, code = match.groups()
        text += prose[position : match.start()] + (escaped or "")
        position = match.end()
        if not escaped:
            try:
                found += [text, Code(code) if code else parse(displayed or inline)]
            except Malformed:
                found += [text, Code(match[0])]
            text = ""
    return tuple(piece for piece in (*found, text + prose[position:]) if piece)


def literal(text: str) -> str:
    """Plain text as the prose that shows it unchanged."""
    return re.sub(r"[$`\\]", r"\\\g<0>", text)


def code(text: str) -> str:
    """Plain text as the prose that shows it in a typewriter face, if backquotes can hold it."""
    return f"`{text}`" if text and "`" not in text else literal(text)


def closed(prose: str) -> str:
    """Prose with its stray signs escaped, so that they cannot pair with those of what follows."""
    return re.sub(rf"({_MARKED.pattern})|[$`\\]", lambda m: m[1] or literal(m[0]), prose)


def printable(text: str) -> str:
    """Text on one line, without control characters."""
    line = unicodedata.normalize("NFC", re.sub(r"\s+", " ", text))
    return "".join(c if c.isprintable() else "\N{REPLACEMENT CHARACTER}" for c in line)


def plain(prose: str) -> str:
    """Prose as Unicode text, for places that cannot typeset it."""
    return "".join(piece if isinstance(piece, str) else _linear(piece) for piece in pieces(prose))


@lru_cache(maxsize=4096)
def length(prose: str) -> float:
    """About how many digits would fill the same width."""
    total = 0.0
    for piece in pieces(prose):
        letter = 1.05 if isinstance(piece, Code) else 0.93
        total += letter * len(piece) if isinstance(piece, str) else _length(piece)
    return total


def spacings(formula: Formula) -> list[Spacing]:
    """How each atom is spaced. As in TeX, a binary sign with nothing on its left is ordinary."""
    found: list[Spacing] = []
    for atom in formula:
        follows_operand = bool(found) and found[-1] in ("ordinary", "close", "space")
        unary = atom.spacing == "binary" and not follows_operand
        found.append("ordinary" if unary else atom.spacing)
    return found


def flanks_operator(left: Spacing, right: Spacing | None) -> bool:
    """Whether TeX puts a thin space between two atoms, as on both sides of the log in `t log t`."""
    if right == "operator":
        return left in ("ordinary", "close", "operator")
    return left == "operator" and right == "ordinary"


def _length(formula: Formula) -> float:
    total = 0.0
    for atom, spacing in zip(formula, spacings(formula), strict=True):
        wide = atom.text.isupper() or atom.spacing == "binary"
        letters = len(atom.text) * (1.5 if wide else 0.55 if atom.text in ".|" else 1)
        total += {"relation": 2.6, "binary": 2.4}.get(spacing, letters)
        total += max(map(_length, atom.arguments), default=0)
        total += 0.75 * max(_length(atom.below), _length(atom.above))
    return total


def _linear(formula: Formula, gap: str = " ") -> str:
    parts = []
    classes = spacings(formula)
    for n, (atom, spacing) in enumerate(zip(formula, classes, strict=True)):
        scripts = _script("_", atom.below, _SUBSCRIPTS) + _script("^", atom.above, _SUPERSCRIPTS)
        after_factor = n > 0 and classes[n - 1] not in (*_SEPARATORS, "open")
        before_factor = n + 1 < len(classes) and classes[n + 1] not in (*_SEPARATORS, "close")
        text = _nucleus(atom)
        if atom.command == r"\frac" and "/" in text and (after_factor or before_factor or scripts):
            text = f"({text})"
        text += scripts
        before = gap if spacing in ("binary", "relation", "operator") else ""
        parts.append(before + text + (gap if before or spacing == "comma" else ""))
    return re.sub(r"(?<=[(\[/ ]) ", "", "".join(parts)).strip()


def _nucleus(atom: Atom) -> str:
    if atom.command == r"\frac":
        slashed = "/".join(map(_bracketed, atom.arguments))
        return FRACTIONS.get(slashed, slashed)
    if atom.command == r"\sqrt":
        return "√" + _bracketed(atom.arguments[0])
    return atom.text + "".join(map(_linear, atom.arguments)) + ACCENTS.get(atom.command, "")


def _script(sign: str, formula: Formula, forms: dict[str, str]) -> str:
    text = _linear(formula, "")
    if all(character in forms for character in text):
        return "".join(forms[character] for character in text)
    return sign + _bracketed(formula)


def _bracketed(formula: Formula) -> str:
    text = _linear(formula, "")
    return text if len(formula) == 1 and "/" not in text else f"({text})"
