"""How each kind of series looks. Any two differ in dash or marker, so colour is never needed."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from verify.estimate import Array
from verify.inference.plot import SeriesKind

INK = "#1c1c1c"

# Each hue is dark for points and light for lines, so that a dashed prediction shows on top.
_HUES = (
    ("#17466e", "#7ba7cc"),
    ("#93400f", "#dc9c66"),
    ("#25603f", "#7fb596"),
    ("#633a78", "#b495c6"),
    ("#4d4d4d", "#a3a3a3"),
)
_LAW_DASHES = ((), (7, 2), (6, 1.5, 1.5, 1.5), (2, 1.5), (6, 1.5, 1.5, 1.5, 1.5, 1.5))
_PREDICTION_DASHES = ((3.5, 2.5), (7, 2, 1, 2), (10, 3), (5, 2, 1, 2, 1, 2))


@dataclass(frozen=True)
class Pen:
    colour: str
    width: float
    dashes: tuple[float, ...] = ()
    fill: str | None = None


FRAME = Pen(INK, 0.5)
GUIDE = Pen("#707070", 0.5, (1.5, 1.5))


@dataclass(frozen=True)
class Style:
    line: Pen | None
    marker: str | None = None
    marker_pen: Pen = FRAME
    band: Pen = Pen("#e6e6e6", 0, fill="#e6e6e6")


def _polygon(corners: int, radius: float, turn: float = 0.25) -> Array:
    angles = 2 * np.pi * (turn + np.arange(corners) / corners)
    return np.column_stack([radius * np.cos(angles), radius * np.sin(angles)])


MARKERS = {
    "circle": _polygon(16, 1.9),
    "square": _polygon(4, 2.3, 0.125),
    "triangle": _polygon(3, 2.5),
    "diamond": _polygon(4, 2.4),
    "wedge": _polygon(3, 2.5, 0.75),
}


def style_of(kind: SeriesKind, rank: int, sparse: bool, joined: bool) -> Style:
    """The style of a chart's series, of which `rank` of the same kind came before."""
    dark, light = _HUES[rank % len(_HUES)]
    marker = list(MARKERS)[rank % len(MARKERS)]
    if kind == "prediction":
        return Style(Pen(INK, 0.7, _PREDICTION_DASHES[rank % len(_PREDICTION_DASHES)]))
    if kind == "floor":
        return Style(Pen("#707070", 1, (1, 2 + 2 * rank)))
    if kind == "paths":
        dark, _ = _HUES[(rank + 1) % len(_HUES)]
        return Style(None, marker, Pen(dark, 0.7, fill="#ffffff"))
    dashes = _LAW_DASHES[rank % len(_LAW_DASHES)]
    if sparse:
        return Style(Pen(light, 1.5, dashes) if joined else None, marker, Pen(dark, 0, fill=dark))
    return Style(Pen(light if rank else dark, 1.3, dashes))
