"""Prose as ASCII LaTeX that needs only amsmath and the Computer Modern fonts."""

from __future__ import annotations

import re
import unicodedata

from verify.report.typeset.formula import Atom, Formula, Malformed, parse, script_of
from verify.report.typeset.prose import Code, Piece, pieces, printable
from verify.report.typeset.symbols import FRACTIONS

_LETTERS = dict(zip("ßæÆœŒøØłŁ", ["ss", "ae", "AE", "oe", "OE", "o", "O", "l", "L"], strict=True))
_ESCAPES = {
    **{sign: "\\" + sign for sign in "&%#_"},
    **{sign: f"\\{sign}{{}}" for sign in "~^`"},
    **{sign: f"${sign}$" for sign in "<>|"},
    **{sign: f"$\\{sign}$" for sign in "${}"},
    **{letter: f"\\{name}{{}}" for letter, name in _LETTERS.items()},
    **{sign: rf"$\frac{ratio.replace('/', '')}$" for ratio, sign in FRACTIONS.items()},
    **dict(zip("–—‘’“”", ["--{}", "---{}", "`{}", "'{}", "``", "''"], strict=True)),
    "\\": r"$\backslash$",
    '"': r"\texttt{\char34}",
    "°": r"$^\circ$",
    "§": r"$\mathsection$",
}
# The typewriter face has a glyph for every ASCII sign.
_CODE_ESCAPES = _ESCAPES | {sign: rf"\char{ord(sign)}{{}}" for sign in '&%#_<>|${}\\~^"'}
_MARKS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327"
_TEXT_ACCENTS = dict(zip(_MARKS, "`'^~=u.\"rHvdc", strict=True))
# What amssymb would supply.
_STAND_INS = {
    r"\mathbb": r"\mathbf",
    r"\lesssim": r"\mathrel{\substack{\textstyle<\\[-.4ex]\textstyle\sim}}",
    r"\gtrsim": r"\mathrel{\substack{\textstyle>\\[-.4ex]\textstyle\sim}}",
}
_LONGEST_WORD = 14  # in lower-case letters
_RELUCTANT_BREAK = r"\penalty5000{}"


def prose(source: str) -> str:
    return "".join(map(_piece, pieces(source)))


def text(source: str) -> str:
    """Plain text, with every character shown as itself."""
    return _words(source, _ESCAPES)


def code(source: str) -> str:
    return rf"\texttt{{{_words(source, _CODE_ESCAPES)}}}"


def formula(atoms: Formula, breaks: bool = False) -> str:
    """A formula, without dollar signs. With `breaks`, a line may end after a comma or a bracket."""
    written = ""
    for atom in atoms:
        source = _nucleus(atom)
        source += f"_{{{formula(atom.below)}}}" if atom.below else ""
        source += f"^{{{formula(atom.above)}}}" if atom.above else ""
        if breaks and atom.spacing in ("comma", "close") and atom is not atoms[-1]:
            source += r"\penalty9000 " if atom.spacing == "close" else r"\penalty3000 "
        follows_command = source[0].isalpha() and re.search(r"\\[a-zA-Z]+$", written[-20:])
        written += f" {source}" if follows_command else source
    return written


def _nucleus(atom: Atom) -> str:
    if atom.command == r"\text":
        return rf"\text{{{text(atom.text)}}}"
    if atom.command == r"\operatorname":
        return rf"\mathop{{\text{{\upshape {text(atom.text)}}}}}\nolimits"
    command = "" if atom.command == "{" else _STAND_INS.get(atom.command, atom.command)
    written = command + "".join(f"{{{formula(argument)}}}" for argument in atom.arguments)
    # amsmath cannot attach a script to an accent that sits on a scripted or accented letter.
    nested = atom.arguments and (atom.above or atom.below) and re.search(r"[\^_\\]", written[1:])
    return f"{{{written}}}" if nested else written


def _piece(piece: Piece) -> str:
    if isinstance(piece, str):
        return code(piece) if isinstance(piece, Code) else text(piece)
    return f"${formula(piece, breaks=True)}$"


def _words(source: str, escapes: dict[str, str]) -> str:
    # Two hyphens would make a dash, as in --profile.
    escapes = escapes | {"-": "-{}"} if "--" in source else escapes
    return " ".join(_word(word, escapes) for word in printable(source).split(" "))


def _word(word: str, escapes: dict[str, str]) -> str:
    """A long name may break after _ or /, and a longer one anywhere, so that none overflows."""
    written = [escapes.get(letter) or _letter(letter) for letter in _letters(word)]
    if _is_short(word) or (re.fullmatch(r"\W?[A-Za-z][a-z]{,16}\W*", word) and len(word) < 20):
        return "".join(written)
    if all(map(_is_short, re.split(r"[_/-]", word))):
        return "".join(unit + _RELUCTANT_BREAK * (unit in ("/", escapes["_"])) for unit in written)
    return _RELUCTANT_BREAK.join(written)


def _is_short(word: str) -> bool:
    widths = (8 if ord(c) > 0x2FFF else 1 if c.islower() or c.isdigit() else 2 for c in word)
    return sum(widths) <= _LONGEST_WORD


def _letters(word: str) -> list[str]:
    """The characters, each with its accents. A run of subscripts or superscripts counts as one."""
    letters: list[str] = []
    for previous, character in zip(" " + word, word, strict=False):
        same_script = script_of(character) and script_of(character) == script_of(previous)
        if letters and (unicodedata.combining(character) or same_script):
            letters[-1] += character
        else:
            letters.append(character)
    return letters


def _letter(letter: str) -> str:
    """A character with its accents: as text, as a symbol, or failing both by its code point."""
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if base.isascii() and (base.isalpha() or not marks) and set(marks) <= set(_TEXT_ACCENTS):
        for mark in marks:
            base = f"\\{_TEXT_ACCENTS[mark]}{{{base}}}"
        return base
    try:
        return f"${{{formula(parse(letter))}}}$"
    except Malformed:
        return "".join(f"[U+{ord(character):04X}]" for character in letter)
