"""A parser for inline LaTeX mathematics.

Output is always written from the parsed tree and never copied from the source. So whatever a user
types, the tables compile and run no command of theirs.
"""

from __future__ import annotations

import re
import unicodedata
from collections import deque
from dataclasses import dataclass, replace
from itertools import groupby

from verify.report.typeset import symbols
from verify.report.typeset.symbols import Spacing

_TOKEN = re.compile(
    r"\\(?:text|textrm|textit|mbox|operatorname\*?)\s*\{[^{}\\$]*\}|\\[a-zA-Z]+|\\.|\S", re.DOTALL
)
_ARGUMENTS = {r"\frac": 2, r"\sqrt": 1} | dict.fromkeys([*symbols.ACCENTS, *symbols.FONTS], 1)
_MARKS = {mark: command for command, mark in reversed(symbols.ACCENTS.items())}
_DEEPEST = 20


class Malformed(ValueError):
    """The source is not a formula, or uses a command outside the vocabulary."""


@dataclass(frozen=True)
class Atom:
    """A symbol, a word, a group (command `{`) or a command with arguments, and its scripts."""

    command: str
    text: str = ""
    spacing: Spacing = "ordinary"
    arguments: tuple[Formula, ...] = ()
    below: Formula = ()
    above: Formula = ()


Formula = tuple[Atom, ...]


def parse(source: str) -> Formula:
    tokens = deque(_tokens(source))
    formula = _sequence(tokens, 0)
    if tokens:
        raise Malformed("a brace closes nothing")
    return formula


def script_of(character: str) -> str:
    """`^` for a Unicode superscript, `_` for a subscript, and nothing for other characters."""
    tag = unicodedata.decomposition(character).partition(" ")[0]
    return {"<super>": "^", "<sub>": "_"}.get(tag, "")


def _tokens(source: str) -> list[str]:
    spelled = "".join(
        f"{script}{{{unicodedata.normalize('NFKC', ''.join(run))}}}" if script else "".join(run)
        for script, run in groupby(source, script_of)
    )
    spelled = re.sub(r"\\(left|right)\s*\.", "", spelled)
    tokens: list[str] = []
    for token in _TOKEN.findall(spelled):
        if len(token) > 1 or token in symbols.SOURCES:
            tokens.append(symbols.SOURCES.get(token) or symbols.ALIASES.get(token, token))
        elif unicodedata.name(token, "").startswith("DOUBLE-STRUCK"):
            tokens += [r"\mathbb", unicodedata.normalize("NFKC", token)]
        else:
            for part in unicodedata.normalize("NFD", token):
                if part in _MARKS:
                    tokens.insert(-1, _MARKS[part])
                else:
                    tokens.append(symbols.ALIASES.get(part, part))
    return [token for token in tokens if token not in symbols.IGNORED]


def _sequence(tokens: deque[str], depth: int) -> Formula:
    atoms: list[Atom] = []
    while tokens and tokens[0] != "}":
        atom = Atom("{", arguments=((),)) if tokens[0] in "^_'" else _nucleus(tokens, depth)
        atoms.append(_with_scripts(atom, tokens, depth))
    return tuple(atoms)


def _with_scripts(atom: Atom, tokens: deque[str], depth: int) -> Atom:
    primes: Formula = ()
    scripts: dict[str, Formula] = {}
    while tokens and tokens[0] in "^_'" and atom.spacing != "space":
        token = tokens.popleft()
        if token == "'":
            primes += (Atom(r"\prime", "′"),)
        elif token in scripts:
            raise Malformed("a double script")
        else:
            scripts[token] = _argument(tokens, depth)
    return replace(atom, below=scripts.get("_", ()), above=primes + scripts.get("^", ()))


def _argument(tokens: deque[str], depth: int) -> Formula:
    atom = _nucleus(tokens, depth + 1)
    return atom.arguments[0] if atom.command == "{" else (atom,)


def _nucleus(tokens: deque[str], depth: int) -> Atom:
    if not tokens or depth > _DEEPEST:
        raise Malformed("an argument is missing, or nested too deeply")
    token = tokens.popleft()
    if token == "{":
        group = _sequence(tokens, depth + 1)
        if not tokens:
            raise Malformed("a brace is left open")
        tokens.popleft()
        return Atom("{", arguments=(group,))
    if token in symbols.SYMBOLS:
        return Atom(token, *symbols.SYMBOLS[token])
    if token.isascii() and token.isalnum():
        return Atom(token, token)
    if token in symbols.FUNCTIONS:
        return Atom(token, token[1:], "operator")
    if token in _ARGUMENTS and not (tokens and tokens[0] == "["):
        arguments = tuple(_argument(tokens, depth) for _ in range(_ARGUMENTS[token]))
        return Atom(token, arguments=arguments)
    if token.startswith("\\") and token.endswith("}"):
        words = token[token.index("{") + 1 : -1]
        if token.startswith(r"\operatorname"):
            return Atom(r"\operatorname", words, "operator")
        return Atom(r"\text", words)
    raise Malformed(f"{token} is not in the vocabulary")
