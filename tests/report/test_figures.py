import csv
import io
import subprocess
from itertools import pairwise

import matplotlib as mpl
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from verify.inference.criteria import Criterion
from verify.inference.plot import Plot, Series, Sweep
from verify.report.figures import files
from verify.report.figures.axis import Axis
from verify.report.figures.charts import Chart, charts
from verify.report.figures.lettering import letter
from verify.report.figures.scene import FONT_SIZE, WIDTH, lay_out
from verify.report.figures.styles import style_of
from verify.report.render import render

SWEEP = "figures/rate-exponent-twin_wells--sweep"
FINITE = st.floats(allow_nan=False, allow_infinity=False)
SCALES = st.sampled_from(["linear", "log"])


def test_a_sweep_shows_each_variant_against_its_target_with_the_marks(rendered):
    rows = list(csv.DictReader(io.StringIO(rendered[f"{SWEEP}.csv"].decode())))
    predicted = {float(row["x"]): float(row["y"]) for row in rows if row["kind"] == "prediction"}
    measured = {float(row["x"]): float(row["y"]) for row in rows if row["kind"] == "law"}
    assert predicted[3] == pytest.approx(0.75)
    assert measured[3] == pytest.approx(0.753)
    assert len(measured) == 8
    assert (rows[-1]["series"], rows[-1]["x"]) == ("A*", "1.5")


def test_a_sweep_draws_a_one_sided_criterion_at_its_edge(results_of, check_result):
    limit = Criterion("at_most", 1, 0.5)
    variants = [check_result(id=str(x), sweep=Sweep("$x$", x), criterion=limit) for x in (2, 1)]
    (chart,) = charts(results_of(*variants))
    assert chart.plot.series[1] == Series("upper limit", "prediction", (1, 2), (1.5, 1.5), (0, 0))


def test_files_go_to_one_curve_of_each_check_unless_all_are_asked_for(results, rendered):
    def curves(paths):
        return [p for p in paths if p.startswith("figures/rate-exponent") and "sweep" not in p]

    assert len(curves(rendered)) == 3
    assert len(curves(render(results, all_figures=True))) == 3 * 24


def test_a_figure_is_one_column_wide_with_embedded_outline_fonts(rendered, program):
    def inspect(name):
        pdf = rendered[f"{SWEEP}.pdf"]
        return subprocess.check_output([program(name), "-"], input=pdf).decode()

    fonts = inspect("pdffonts").splitlines()[2:]
    assert fonts
    assert all("TrueType" in font and "yes yes" in font for font in fonts)
    assert "240 x" in inspect("pdfinfo")


def test_the_png_is_the_picture_in_the_pdf(rendered, program):
    command = [program("pdftoppm"), "-r", "300", "-gray", "-"]
    printed = subprocess.check_output(command, input=rendered[f"{SWEEP}.pdf"])
    one, other = (
        np.asarray(Image.open(io.BytesIO(image)).convert("L").resize((100, 70)), dtype=float)
        for image in (printed, rendered[f"{SWEEP}.png"])
    )
    assert np.corrcoef(one.ravel(), other.ravel())[0, 1] > 0.95


def test_a_users_matplotlib_settings_change_nothing(results):
    scene = lay_out(charts(results)[0])
    usual = files.pdf(scene), files.png(scene)
    letter.cache_clear()
    theirs = {
        "pdf.fonttype": 3,
        "mathtext.default": "rm",
        "font.weight": "bold",
        "path.sketch": (1, 9, 2),
    }
    with mpl.rc_context(theirs):
        assert (files.pdf(scene), files.png(scene)) == usual


@pytest.mark.parametrize("sparse", [True, False])
def test_series_differ_without_colour(sparse):
    ranks = {"law": 5, "paths": 5, "prediction": 4, "floor": 3}
    styles = [style_of(kind, n, sparse, True) for kind in ranks for n in range(ranks[kind])]
    looks = {(style.line and style.line.dashes, style.marker) for style in styles}
    assert len(looks) == len(styles)


def test_controls_inferences_and_open_verdicts_are_labelled(results):
    notes = {chart.stem: chart.note for chart in charts(results)}
    assert notes["rate-fast_cooling-tilted_wells"] == "control: pass (rejected)"
    assert notes["invariance-printed-twin_wells"] == "printed form: pass (rejected)"
    assert notes["rate-on_paths-tilted_wells"] == "inconclusive"
    inferred = [check for check in results.checks if check.inferred]
    assert Chart("", Plot("", "", "log", "log", ()), inferred, True).note == "inferred"


@pytest.mark.parametrize(
    ("values", "scale", "labels"),
    [
        ([1e-200, 1e100], "log", ["10⁻²⁰⁰", "10⁻¹⁰⁰", "10⁰", "10¹⁰⁰"]),
        ([0.01, 0.2], "log", ["0.01", "0.02", "0.05", "0.1", "0.2"]),
        ([0, 1], "linear", ["0.0", "0.2", "0.4", "0.6", "0.8", "1.0"]),
        ([0, 3e-20], "linear", ["0", "10⁻²⁰", "2×10⁻²⁰", "3×10⁻²⁰"]),
    ],
)
def test_ticks_are_round(values, scale, labels):
    assert [label.strip("$") for label in Axis.around(values, scale).ticks(6).values()] == labels


@pytest.mark.parametrize("scale", ["linear", "log"])
def test_the_labels_of_ticks_never_overlap(results, scale):
    for low in (3e-4, 0.0011, 0.7, 1900, 4.4e-120):
        for ratio in (1.001, 1.03, 1.5, 3, 6, 9, 15, 33, 55, 70, 1e3, 1e40):
            ends = low, low * ratio
            plot = Plot("x", "y", scale, scale, (Series("y", "law", ends, ends, (0, 0)),))
            ticks = lay_out(Chart("", plot, results.checks[:1], True)).labels[:-2]
            across, up = ([t for t in ticks if t.anchor == anchor] for anchor in (0.5, 1))
            assert len(across) >= 2 and len(up) >= 2, ends
            for one, other in pairwise(across):
                taken = (letter(one.prose).width + letter(other.prose).width) / 2
                assert other.x - one.x > taken + 2, ends
            assert all(other.y - one.y > FONT_SIZE for one, other in pairwise(up)), ends


def test_a_log_axis_with_little_room_falls_back_on_its_decades():
    assert list(Axis.around([0.0003, 0.01], "log").ticks(3)) == [0.001, 0.01]


@given(st.lists(st.tuples(FINITE, FINITE, FINITE.map(abs)), min_size=1, max_size=4), SCALES, SCALES)
def test_any_curve_stays_inside_its_figure(results, points, x_scale, y_scale):
    plot = Plot("$x$", "$y$", x_scale, y_scale, (Series("y", "paths", *zip(*points, strict=True)),))
    scene = lay_out(Chart("", plot, results.checks[:1], True))
    drawn = np.vstack([line for shape in scene.shapes for line in shape.lines])
    assert np.all((drawn >= 0) & (drawn <= [WIDTH, scene.height]))
