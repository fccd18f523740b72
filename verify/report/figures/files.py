"""A scene as PDF and PNG, drawn straight onto Matplotlib's renderers.

Axes and Text objects would lay out every label again for each file, which is most of their cost.
"""

from __future__ import annotations

import io
import logging
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.backends.backend_pdf import FigureCanvasPdf
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Transform
from PIL import Image

from verify.report.figures.lettering import letter
from verify.report.figures.scene import FONT_SIZE, WIDTH, Label, Scene, Shape
from verify.report.figures.styles import INK

_PNG_DPI = 300

# Each embedding of Matplotlib's Computer Modern would warn that the font files carry no date.
logging.getLogger("fontTools.ttLib.tables._h_e_a_d").setLevel(logging.ERROR)


@contextmanager
def _own_settings() -> Iterator[None]:
    """A user's matplotlibrc must not change the files."""
    groups = ("font.", "mathtext.", "text.", "path.", "pdf.", "figure.dpi")
    defaults = {
        key: mpl.rcParamsDefault[key] for key in mpl.rcParamsDefault if key.startswith(groups)
    }
    with mpl.rc_context(defaults | {"pdf.fonttype": 42}):
        yield


@_own_settings()
def pdf(scene: Scene) -> bytes:
    """Vector graphics, with the fonts embedded as TrueType and no date."""
    buffer = io.BytesIO()
    figure = Figure((WIDTH / 72, scene.height / 72), frameon=False)
    figure.add_artist(_Page(scene))
    metadata = dict.fromkeys(("CreationDate", "Creator", "Producer"))
    FigureCanvasPdf(figure).print_pdf(buffer, metadata=metadata)  # type: ignore[no-untyped-call]
    return buffer.getvalue()


@_own_settings()
def png(scene: Scene) -> bytes:
    zoom = _PNG_DPI / 72
    size = round(WIDTH * zoom), round(scene.height * zoom)
    renderer = RendererAgg(*size, _PNG_DPI)  # type: ignore[no-untyped-call]
    scale = Affine2D().scale(zoom)
    _fill(renderer, Path.unit_rectangle(), Affine2D().scale(*size), "white")
    for shape in scene.shapes:
        _draw(renderer, shape, scale)
    for label in scene.labels:
        _fill(renderer, letter(label.prose).outline, _placement(label) + scale, INK)
    buffer = io.BytesIO()
    pixels = np.asarray(renderer.buffer_rgba())  # type: ignore[no-untyped-call]
    image = Image.fromarray(pixels).convert("RGB")
    image.save(buffer, "png", dpi=(_PNG_DPI, _PNG_DPI), compress_level=3)
    return buffer.getvalue()


class _Page(Artist):
    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self.scene = scene

    def draw(self, renderer: RendererBase) -> None:
        for shape in self.scene.shapes:
            _draw(renderer, shape, Affine2D())
        context = renderer.new_gc()
        context.set_foreground(INK)
        for label in self.scene.labels:
            lettering, placement = letter(label.prose), _placement(label)
            for glyph in lettering.glyphs:
                x, y = placement.transform_point(glyph.position)
                font = glyph.font(_shrinkage(label))
                renderer.draw_text(context, x, y, glyph.character, font, label.angle)
            for rule in lettering.rules:
                _fill(renderer, rule, placement, INK)
        context.restore()


def _shrinkage(label: Label) -> float:
    return min(1.0, label.room / max(letter(label.prose).width, FONT_SIZE))


def _placement(label: Label) -> Affine2D:
    start = Affine2D().translate(-label.anchor * letter(label.prose).width, 0)
    return start.scale(_shrinkage(label)).rotate_deg(label.angle).translate(label.x, label.y)


def _draw(renderer: RendererBase, shape: Shape, transform: Affine2D) -> None:
    pen = shape.pen
    context = renderer.new_gc()
    context.set_foreground(pen.colour)
    context.set_linewidth(pen.width)
    context.set_dashes(0, pen.dashes or None)
    context.set_joinstyle("round")
    context.set_snap(False)
    for line in shape.lines:
        path = Path(np.vstack([line, line[:1]]), closed=True) if pen.fill else Path(line)
        renderer.draw_path(context, path, transform, to_rgba(pen.fill) if pen.fill else None)
    context.restore()


def _fill(renderer: RendererBase, path: Path, transform: Transform, colour: str) -> None:
    context = renderer.new_gc()
    context.set_linewidth(0)
    context.set_snap(False)
    renderer.draw_path(context, path, transform, to_rgba(colour))
    context.restore()
