"""LaTeX tables, each a booktabs `tabular` as wide as the line, and the number macros."""

from __future__ import annotations

from verify.report import outline
from verify.report.filenames import stems
from verify.report.tables.claim import claim_table
from verify.report.tables.macros import number_macros
from verify.report.tables.overview import errata_table, summary_table
from verify.suite.results import Results


def render_tables(results: Results) -> dict[str, bytes]:
    """The contents of `tables/`, by relative path. They hold no timing, commit or hardware."""
    sections, names = outline.sections(results), claim_stems(results)
    tables = {"summary": summary_table(sections), "errata": errata_table(sections)}
    tables |= {names[section.claim.name]: claim_table(section) for section in sections}
    files = {"numbers": number_macros(results.checks)}
    for stem, table in tables.items():
        files |= table.files(stem)
    return {f"tables/{stem}.tex": source.encode() for stem, source in files.items()}


def claim_stems(results: Results) -> dict[str, str]:
    """The file name of each claim's table."""
    return stems((claim.name for claim in results.claims), ("summary", "errata", "numbers"))
