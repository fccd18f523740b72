"""Everything that is rendered from the results, as files in memory."""

from __future__ import annotations

from verify.report.figures import files
from verify.report.figures.charts import charts
from verify.report.figures.scene import lay_out
from verify.report.page import page
from verify.report.tables import render_tables
from verify.suite.results import Results


def render(results: Results, all_figures: bool = False) -> dict[str, bytes]:
    """`report.html`, `tables/` and `figures/`, by relative path. Equal results give equal bytes.

    The page shows every chart. Only the featured ones become files, unless `all_figures` is set.
    """
    drawings = [(chart, lay_out(chart)) for chart in charts(results)]
    rendered = {"report.html": page(results, drawings).encode(), **render_tables(results)}
    for chart, scene in drawings:
        if chart.featured or all_figures:
            rendered[f"figures/{chart.stem}.pdf"] = files.pdf(scene)
            rendered[f"figures/{chart.stem}.png"] = files.png(scene)
            rendered[f"figures/{chart.stem}.csv"] = chart.csv()
    return rendered
