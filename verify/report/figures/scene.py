"""The layout of a chart: shapes and labels, in points from the lower left corner."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from verify.estimate import Array
from verify.inference.plot import Series
from verify.report.figures.axis import Axis
from verify.report.figures.charts import Chart
from verify.report.figures.styles import FRAME, GUIDE, MARKERS, Pen, Style, style_of
from verify.report.typeset.prose import length

WIDTH = 240.0  # 8.5 cm: one column of a two-column journal
FONT_SIZE = 8.0
_FRAME_HEIGHT = 128.0
_LINE = 10.5
_TICK = 2.5
_SWATCH = 17.0
_SPARSE = 25  # up to so many points are marked one by one


@dataclass(frozen=True)
class Shape:
    """Lines drawn with one pen. If the pen has a fill, each is a closed outline."""

    lines: list[Array]
    pen: Pen


@dataclass(frozen=True)
class Label:
    """Prose on a baseline. `anchor` is the fraction of it that precedes the point (x, y)."""

    prose: str
    x: float
    y: float
    anchor: float = 0.0
    room: float = WIDTH
    angle: Literal[0, 90] = 0

    @property
    def estimated_width(self) -> float:
        return _width(self.prose)


@dataclass
class Scene:
    height: float = 0.0
    shapes: list[Shape] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)

    def draw(self, lines: list[Array] | list[list[tuple[float, float]]], pen: Pen) -> None:
        if lines:
            self.shapes.append(Shape([np.asarray(line, dtype=float) for line in lines], pen))

    def mark(self, points: Array, style: Style) -> None:
        if style.marker:
            self.draw([MARKERS[style.marker] + point for point in points], style.marker_pen)


@dataclass(frozen=True)
class _Frame:
    x: Axis
    y: Axis
    left: float
    right: float
    bottom: float
    top: float

    def across(self, x: Array | float) -> Array:
        return np.asarray(np.interp(self.x.fractions(x), (0, 1), (self.left, self.right)))

    def up(self, y: Array | float) -> Array:
        return np.asarray(np.interp(self.y.fractions(y), (0, 1), (self.bottom, self.top)))


def lay_out(chart: Chart) -> Scene:
    plot = chart.plot
    curves, seen = [], Counter[str]()
    for series in plot.series:
        if (columns := _visible(series, chart)).size:
            sparse = columns.shape[1] <= _SPARSE
            style = style_of(series.kind, seen[series.kind], sparse, joined=not chart.is_sweep)
            curves.append((series, columns, style))
            seen[series.kind] += 1

    x, y, error = np.hstack([np.empty((3, 0)), *(columns for _, columns, _ in curves)])
    lowest = np.maximum(y - error, y / 4) if plot.y_scale == "log" else y - error
    x_axis = Axis.around([*x, *chart.marks.values()], plot.x_scale)
    y_axis = Axis.around([*lowest, *(y + error)], plot.y_scale)
    y_ticks = y_axis.ticks(6)
    left = 19 + max(map(_width, y_ticks.values()), default=0)

    scene = Scene()
    bottom = 26 + _legend(scene, [(series.label, style) for series, _, style in curves], left)
    frame = _Frame(x_axis, y_axis, left, WIDTH - 3, bottom, bottom + _FRAME_HEIGHT)
    scene.height = frame.top + 12
    if chart.note:
        scene.labels.append(Label(chart.note, frame.right, frame.top + 4, 1))
    for _, columns, style in curves:
        _band(scene, frame, columns, style)
    _axes(scene, frame, y_ticks, plot.x_label, plot.y_label)
    _marks(scene, frame, chart.marks)
    # Thin dashes go over the broad lines that they follow, and points over both.
    for _, (x, y, _), style in sorted(curves, key=lambda curve: curve[0].kind != "law"):
        if style.line:
            scene.draw([np.column_stack([frame.across(x), frame.up(y)])], style.line)
    for _, columns, style in reversed(curves):
        _points(scene, frame, columns, style)
    return scene


def _visible(series: Series, chart: Chart) -> Array:
    """The rows x, y and error of the points that the scales can show."""
    columns = np.array(list(zip(series.x, series.y, series.error, strict=False))).reshape(-1, 3).T
    for row, scale in enumerate((chart.plot.x_scale, chart.plot.y_scale)):
        columns = columns[:, columns[row] > 0] if scale == "log" else columns
    return columns.clip(-1e300, 1e300)


def _width(prose: str) -> float:
    return 0.52 * FONT_SIZE * length(prose)


def _legend(scene: Scene, entries: list[tuple[str, Style]], left: float) -> float:
    """Set the legend beneath the axes, where it hides nothing. Returns its height."""
    rows: list[list[tuple[str, Style, float]]] = []
    taken = WIDTH
    for label, style in entries if len(entries) > 1 else ():
        width = min(_SWATCH + 12 + _width(label), WIDTH)
        if taken + width > WIDTH:
            rows.append([])
            taken = 0
        rows[-1].append((label, style, width))
        taken += width
    for number, row in enumerate(reversed(rows)):
        total = sum(width for _, _, width in row)
        x, y = max(1, min((left + WIDTH - total + 6) / 2, WIDTH - total)), 4 + _LINE * number
        for label, style, width in row:
            if style.line:
                scene.draw([[(x, y + 2.3), (x + _SWATCH, y + 2.3)]], style.line)
            scene.mark(np.array([[x + _SWATCH / 2, y + 2.3]]), style)
            scene.labels.append(Label(label, x + _SWATCH + 3, y, room=width - _SWATCH - 6))
            x += width
    return _LINE * len(rows) + 3 * bool(rows)


def _axes(
    scene: Scene, frame: _Frame, y_ticks: dict[float, str], x_label: str, y_label: str
) -> None:
    left, right, bottom, top = frame.left, frame.right, frame.bottom, frame.top
    lines = [[(left, top), (left, bottom), (right, bottom)]]
    x_ticks = frame.x.ticks(6)
    if len(_x_labels(frame, x_ticks)) < len(x_ticks):
        x_ticks = frame.x.ticks(3)
    lines += [[(x, bottom), (x, bottom - _TICK)] for x in frame.across(np.array([*x_ticks]))]
    scene.labels += _x_labels(frame, x_ticks)
    for value, label in y_ticks.items():
        y = float(frame.up(value))
        lines.append([(left, y), (left - _TICK, y)])
        scene.labels.append(Label(label, left - 4.5, y - 2.6, 1))
    lines += [[(x, bottom), (x, bottom - _TICK / 2)] for x in frame.across(frame.x.minor_ticks())]
    lines += [[(left, y), (left - _TICK / 2, y)] for y in frame.up(frame.y.minor_ticks())]
    scene.draw(lines, FRAME)
    scene.labels += [
        Label(x_label, (left + right) / 2, bottom - 22.5, 0.5, room=right - left),
        Label(y_label, 9, (bottom + top) / 2, 0.5, room=top - bottom + 6, angle=90),
    ]


def _x_labels(frame: _Frame, ticks: dict[float, str]) -> list[Label]:
    """The ticks' labels, but for any that would crowd the one before it."""
    labels, free = [], -np.inf
    for value, prose in ticks.items():
        half = _width(prose) / 2
        x = min(float(frame.across(value)), WIDTH - half)
        if x - half >= free:
            labels.append(Label(prose, x, frame.bottom - 11.5, 0.5))
            free = x + half + FONT_SIZE
    return labels


def _marks(scene: Scene, frame: _Frame, marks: dict[str, float]) -> None:
    for row, (label, value) in enumerate(marks.items()):
        x = float(frame.across(value))
        scene.draw([[(x, frame.bottom), (x, frame.top)]], GUIDE)
        anchor = x > (frame.left + frame.right) / 2
        y = frame.top - 8 - _LINE * row
        scene.labels.append(Label(label, x + (-3 if anchor else 3), y, anchor, room=WIDTH / 3))


def _band(scene: Scene, frame: _Frame, columns: Array, style: Style) -> None:
    """The error of a curve whose points are not marked."""
    x, y, error = columns
    low, high = frame.up(y - error), frame.up(y + error)
    if not style.marker and np.any(high - low > 1):
        across = frame.across(x)
        outline = np.column_stack([np.r_[across, across[::-1]], np.r_[low, high[::-1]]])
        scene.draw([outline], style.band)


def _points(scene: Scene, frame: _Frame, columns: Array, style: Style) -> None:
    if style.marker:
        x, y, error = columns
        across = frame.across(x)
        ends = zip(across, frame.up(y - error), frame.up(y + error), strict=True)
        bars = [[(at, low), (at, high)] for at, low, high in ends if high - low > 3]
        scene.draw(bars, Pen(style.marker_pen.colour, 0.6))
        scene.mark(np.column_stack([across, frame.up(y)]), style)
