"""Labels as glyphs of Computer Modern, laid out once by Matplotlib's mathtext."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from matplotlib.font_manager import FontProperties, get_font
from matplotlib.ft2font import LoadFlags
from matplotlib.mathtext import MathTextParser
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from verify.report.figures.scene import FONT_SIZE
from verify.report.typeset import mathtext
from verify.report.typeset.prose import literal

# Laid out large, so that no position is rounded to a pixel.
_ZOOM = 10
_PARSER = MathTextParser("path")


@dataclass(frozen=True)
class Glyph:
    character: str
    file: str
    size: float
    position: tuple[float, float]

    def font(self, shrinkage: float) -> FontProperties:
        return _font(self.file, round(self.size * shrinkage, 2))


@dataclass(frozen=True)
class Lettering:
    """A label with its baseline's left end at the origin. `outline` is all of it as one shape."""

    width: float
    glyphs: list[Glyph]
    rules: list[Path]
    outline: Path


@lru_cache(maxsize=2048)
def letter(prose: str) -> Lettering:
    font = FontProperties(family="cmr10", size=FONT_SIZE * _ZOOM, math_fontfamily="cm")
    try:
        layout = _PARSER.parse(mathtext.prose(prose), 72, font)
    except ValueError:  # mathtext refuses a few oddities, such as a script on a space
        layout = _PARSER.parse(mathtext.prose(literal(prose)), 72, font)
    glyphs = [
        Glyph(chr(code), str(face.fname), size / _ZOOM, (x / _ZOOM, y / _ZOOM))
        for face, size, code, *_, x, y in layout.glyphs
    ]
    rules = [
        Affine2D()
        .scale(width, height)
        .translate(x, y)
        .scale(1 / _ZOOM)
        .transform_path(Path.unit_rectangle())
        for x, y, width, height in layout.rects
    ]
    outlines = [
        Path(np.asarray(shape.vertices) * glyph.size + glyph.position, shape.codes)
        for glyph in glyphs
        if len(shape := _outline(glyph.file, glyph.character))
    ]
    return Lettering(
        layout.width / _ZOOM, glyphs, rules, Path.make_compound_path(*outlines, *rules)
    )


@lru_cache(maxsize=256)
def _font(file: str, size: float) -> FontProperties:
    return FontProperties(fname=file, size=size)


@lru_cache(maxsize=2048)
def _outline(file: str, character: str) -> Path:
    """A glyph of size 1."""
    face = get_font(file)
    face.set_size(100, 72)
    face.load_char(ord(character), LoadFlags.NO_HINTING)
    vertices, codes = face.get_path()
    return Path(vertices / 100, codes)
