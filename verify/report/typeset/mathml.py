"""Prose as HTML, with its formulas in MathML, spaced by TeX's rules."""

from __future__ import annotations

import unicodedata
from contextlib import suppress
from functools import lru_cache

from markupsafe import Markup, escape

from verify.report.typeset.formula import Atom, Formula
from verify.report.typeset.prose import Code, Piece, flanks_operator, pieces, spacings
from verify.report.typeset.symbols import ACCENTS, FONTS, Spacing

_THIN, _MEDIUM, _THICK = 0.17, 0.22, 0.28  # in em
_SPACING_ACCENTS = dict(zip(ACCENTS.values(), "‾‾ˆˆ˜˜˙¨ˇ→", strict=True))
_OVERHANGS = dict.fromkeys("VY", 0.18) | dict.fromkeys("FPTWUNMHKXf", 0.1)
_SHORT = 14  # a formula of so few atoms is never broken across lines


@lru_cache(maxsize=4096)
def prose(source: str) -> Markup:
    return Markup("").join(map(_piece, pieces(source)))


def _piece(piece: Piece) -> Markup:
    if isinstance(piece, Code):
        return Markup("<code>{}</code>").format(piece).replace("_", Markup("_<wbr>"))
    return escape(piece) if isinstance(piece, str) else _breakable(piece)


def _breakable(formula: Formula) -> Markup:
    """Browsers do not break a line inside <math>, so a long formula is set as several."""
    lines, depth = [""], 0
    for atom, element in zip(formula, _row(formula, "", spaced=True), strict=True):
        lines[-1] += element
        depth += (atom.spacing == "open") - (atom.spacing == "close")
        joint = atom.spacing in ("relation", "binary", "comma", "space") and "<mspace" in element
        if joint and depth <= (len(formula) > 2 * _SHORT) and len(formula) > _SHORT:
            lines.append("")
    return Markup("<wbr>".join(f"<math>{line}</math>" for line in lines if line))


def _row(formula: Formula, font: str, spaced: bool) -> list[str]:
    classes: list[Spacing] = spacings(formula)
    return [
        _scripted(atom, font, spaced) + _space(_overhang(atom) + _gap(left, right, spaced))
        for atom, left, right in zip(formula, classes, [*classes[1:], None], strict=False)
    ]


def _overhang(atom: Atom) -> float:
    """TeX's italic correction, which browsers leave out."""
    return 0 if atom.below or atom.above else _OVERHANGS.get(atom.command, 0)


def _gap(left: Spacing, right: Spacing | None, spaced: bool) -> float:
    pair = {left, right}
    if right is None or pair == {"relation"}:
        return 0
    if spaced and "relation" in pair and left != "open" and right not in ("close", "comma"):
        return _THICK
    if spaced and "binary" in pair:
        return _MEDIUM
    return _THIN if flanks_operator(left, right) or (spaced and left == "comma") else 0


def _space(width: float) -> str:
    return f'<mspace width="{width:.2f}em"/>' if width else ""


def _group(formula: Formula, font: str, spaced: bool) -> str:
    row = _row(formula, font, spaced)
    return f"<mrow>{''.join(row)}</mrow>"


def _scripted(atom: Atom, font: str, spaced: bool) -> str:
    nucleus = _nucleus(atom, font, spaced)
    scripts = "".join(_group(script, font, False) for script in (atom.below, atom.above) if script)
    tag = "m" + "sub" * bool(atom.below) + "sup" * bool(atom.above)
    return f"<{tag}>{nucleus}{scripts}</{tag}>" if scripts else nucleus


def _nucleus(atom: Atom, font: str, spaced: bool) -> str:
    font = atom.command if atom.command in FONTS else font
    inner = "".join(
        _group(argument, font, spaced and atom.command != r"\frac") for argument in atom.arguments
    )
    if atom.command in (r"\frac", r"\sqrt"):
        return f"<m{atom.command[1:]}>{inner}</m{atom.command[1:]}>"
    if atom.command in ACCENTS:
        mark = _SPACING_ACCENTS[ACCENTS[atom.command]]
        return f'<mover accent="true">{inner}<mo stretchy="false">{mark}</mo></mover>'
    if atom.arguments:
        return inner
    italic = len(atom.text) == 1 and atom.text.isalpha() and not font
    italic &= (atom.text.isascii() or atom.text.islower()) and atom.command != r"\text"
    if italic or atom.command == r"\partial":
        return f"<mi>{atom.text}</mi>"
    # <mo> would add the browser's own spacing to ours.
    tag = "mn" if atom.text.isdigit() else "mtext"
    shown = escape(_in_font(atom.text, FONTS.get(font, "")).replace(" ", "\N{NO-BREAK SPACE}"))
    return f"<{tag}>{shown}</{tag}>"


def _in_font(character: str, alphabet: str) -> str:
    """MathML Core has no font commands: each alphabet is its own block of Unicode."""
    if alphabet and len(character) == 1:
        name = unicodedata.name(character, "").replace("LETTER ", "")
        name = name.removeprefix("LATIN ").removeprefix("GREEK ")
        for prefix in ("MATHEMATICAL ", ""):
            with suppress(KeyError):
                return unicodedata.lookup(f"{prefix}{alphabet} {name}")
    return character
