"""Prose as ASCII LaTeX that needs only amsmath and the Computer Modern fonts."""

from __future__ import annotations

import re
import unicodedata
from itertools import groupby

from verify.report.typeset.formula import Atom, Formula, Malformed, parse, script_of
from verify.report.typeset.prose import Code, pieces, printable

_ESCAPES = {
    **{character: "\\" + character for character in "&%#_"},
    **{character: f"${character}$" for character in "<>|"},
    **{character: f"$\\{character}$" for character in "${}"},
    "\\": r"$\backslash$",
    "~": r"\~{}",
    "^": r"\^{}",
    "`": r"\`{}",
    '"': r"\texttt{\char34}",
    **dict(zip("–—‘’“”", ["--{}", "---{}", "`{}", "'{}", "``", "''"], strict=True)),
    **{
        letter: f"\\{name}{{}}"
        for letter, name in zip("ßæÆœŒøØłŁı", ["ss", "ae", "AE", "oe", "OE", "o", "O", "l", "L", "i"], strict=True)
    },
    **{
        half: rf"$\frac{{{half_of}}}{{{whole}}}$"
        for half, half_of, whole in ("½12", "⅓13", "⅔23", "¼14", "¾34")
    },
    "°": r"$^\circ$",
    "§": r"$\mathsection$",
}
_TEXT_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
        "`'^~=u.\"rHvdc",
        strict=True,
    )
)
# What amssymb would supply.
_STAND_INS = {
    r"\mathbb": r"\mathbf",
    r"\lesssim": r"\mathrel{\substack{\textstyle<\\[-.4ex]\textstyle\sim}}",
    r"\gtrsim": r"\mathrel{\substack{\textstyle>\\[-.4ex]\textstyle\sim}}",
}
_LONGEST_WORD = 14  # a longer one may break anywhere, so that no name overflows its column
_RELUCTANT_BREAK = r"\penalty5000{}"


def prose(source: str) -> str:
    return "".join(
        code(piece)
        if isinstance(piece, Code)
        else text(piece)
        if isinstance(piece, str)
        else f"${formula(piece, breaks=True)}$"
        for piece in pieces(source)
    )


def text(source: str) -> str:
    """Plain text, with every character shown as itself."""
    return " ".join(_word(word, _ESCAPES) for word in printable(source).split(" "))


def code(source: str) -> str:
    """Plain text in the typewriter face, which has a glyph for every ASCII sign."""
    escapes = _ESCAPES | {sign: rf"\char{ord(sign)}{{}}" for sign in '&%#_<>|${}\\~^"'}
    words = (_word(word, escapes) for word in printable(source).split(" "))
    return rf"\texttt{{{' '.join(words)}}}"


def formula(atoms: Formula, breaks: bool = False) -> str:
    """A formula, without dollar signs. With `breaks`, a line may end after a comma or a bracket."""
    written = ""
    for atom in atoms:
        source = _nucleus(atom)
        source += f"_{{{formula(atom.below)}}}" if atom.below else ""
        source += f"^{{{formula(atom.above)}}}" if atom.above else ""
        if breaks and atom.spacing in ("comma", "close") and atom is not atoms[-1]:
            source += r"\penalty9000 " if atom.spacing == "close" else r"\penalty900 "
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


def _word(word: str, escapes: dict[str, str]) -> str:
    letters: list[str] = []
    for character in word:
        if letters and unicodedata.combining(character):
            letters[-1] += character
        else:
            letters.append(character)
    written = []
    for script, run in groupby(letters, lambda letter: script_of(letter[0])):
        units = ["".join(run)] if script else run
        written += [escapes.get(unit) or _letter(unit) for unit in units]
    hyphenates = word.strip(".,;:()").isalpha() and len(word) < 2 * _LONGEST_WORD
    joint = "" if hyphenates or len(written) <= _LONGEST_WORD else _RELUCTANT_BREAK
    if joint and max(map(len, re.split(r"[_/-]", word))) <= _LONGEST_WORD:
        return "".join(unit + joint * (unit in ("/", escapes["_"])) for unit in written)
    return re.sub(r"(?<=-)(?=-[^-{]|-$)", "{}", joint.join(written))


def _letter(letter: str) -> str:
    """A character with its accents: as text, as a symbol, or failing both by its code point."""
    base, *marks = unicodedata.normalize("NFD", letter)
    if base.isascii() and (base.isalpha() or not marks) and set(marks) <= set(_TEXT_ACCENTS):
        for mark in marks:
            base = f"\\{_TEXT_ACCENTS[mark]}{{{base}}}"
        return base
    try:
        return f"${{{formula(parse(letter))}}}$"
    except Malformed:
        return "".join(f"[U+{ord(character):04X}]" for character in letter)
