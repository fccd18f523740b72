"""Prose in the dialect of Matplotlib's mathtext."""

from __future__ import annotations

from verify.report.typeset.formula import Atom, Formula, Malformed, parse
from verify.report.typeset.prose import flanks_operator, pieces, spacings
from verify.report.typeset.symbols import FUNCTIONS

# Computer Modern's roman has other glyphs at these places, or mathtext reads them itself.
_SIGNS = {
    **{sign: "\\" + sign for sign in "${}_%#"},
    **{sign: f"{{{sign}}}" for sign in "<>|"},
    "\\": r"\backslash",
    "~": r"{\sim}",
    "^": r"{\wedge}",
}
_DIALECT = {
    r"\sum": r"\Sigma",  # mathtext has these two only in display size
    r"\prod": r"\Pi",
    r"\&": r"\text{&}",
    r"\surd": "√",
    r"\lVert": r"\|",
    r"\rVert": r"\|",
    r"\lvert": "|",
    r"\rvert": "|",
}


def prose(source: str) -> str:
    return "".join(
        _text(piece) if isinstance(piece, str) else f"${_formula(piece)}$"
        for piece in pieces(source)
    )


def _text(text: str) -> str:
    return "".join(c if c.isascii() and c not in _SIGNS else f"${_character(c)}$" for c in text)


def _character(character: str) -> str:
    """Only in a formula does mathtext look in other fonts for a glyph that the roman lacks."""
    if character in _SIGNS:
        return _SIGNS[character]
    if character.isascii() or "À" <= character <= "ž" or "–" <= character <= "”":
        return rf"\mathrm{{{character}}}"
    try:
        return _formula(parse(character))
    except Malformed:
        return rf"\text{{[U+{ord(character):04X}]}}"


def _formula(formula: Formula) -> str:
    written: list[str] = []
    classes = spacings(formula)
    for atom, spacing, following in zip(formula, classes, [*classes[1:], None], strict=False):
        bare_script = not written and atom.command == "{" and atom.arguments == ((),)
        source = "" if bare_script else _nucleus(atom)
        source = f"{{{source}}}" if spacing != atom.spacing else source
        source += f"_{{{_formula(atom.below)}}}" if atom.below else ""
        source += f"^{{{_formula(atom.above)}}}" if atom.above else ""
        written.append(source + r"\," * flanks_operator(spacing, following))
    return " ".join(written) or r"\,"  # mathtext refuses an empty group


def _nucleus(atom: Atom) -> str:
    # A function is spelled out, or mathtext would stack its limits as in a display.
    if atom.command in (r"\text", r"\operatorname", *FUNCTIONS):
        words = "".join(r"\ " if c == " " else _character(c) for c in atom.text)
        return f"{{{words or _formula(())}}}"
    command = "" if atom.command == "{" else _DIALECT.get(atom.command, atom.command)
    return command + "".join(f"{{{_formula(argument)}}}" for argument in atom.arguments)
