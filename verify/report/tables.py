"""LaTeX tables, each a booktabs `tabular` as wide as the line, and the number macros."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from verify.report import numbers, outline
from verify.report.filenames import stems
from verify.report.macros import number_macros
from verify.report.outline import Experiment, Section
from verify.report.typeset import latex
from verify.report.typeset.prose import closed, length
from verify.suite.results import CheckResult, ErratumRecord, Results, Verdict

# Lengths are in ems of the tables' type. The page is article's at 10 pt, less room for a caption.
_LINE_WIDTH = 40.5
_PAGE_LINES = 54
_GAP = 1.2
_SUMMARY_KEY = (
    r"\scriptsize Inc.: inconclusive. N/A: not applicable. Controls are deliberately wrong "
    "variants, among them the printed forms of errata; they pass by being rejected."
)
_END = r" \tabularnewline"


@dataclass(frozen=True)
class _Block:
    """Rows that stay together, and about how many lines they fill."""

    rows: list[str]
    lines: float

    @property
    def source(self) -> str:
        """The star keeps a heading or a remark with its row, should the table be made to break."""
        holds = [n == 0 or "\\scriptsize" in row for n, row in enumerate(self.rows[1:])]
        ends = [_END + "*" * hold for hold in [*holds, False]]
        return "\n".join(row + end for row, end in zip(self.rows, ends, strict=True))


def render_tables(results: Results) -> dict[str, bytes]:
    """The contents of `tables/`, by relative path. They hold no timing, commit or hardware."""
    sections = outline.sections(results)
    tables = {"summary": _summary(sections), "errata": _errata(sections)}
    names = claim_stems(results)
    tables |= {names[section.claim.name]: _claim(section) for section in sections}
    files = {"numbers": number_macros(results.checks)}
    for stem, table in tables.items():
        files |= table.files(stem)
    return {f"tables/{stem}.tex": source.encode() for stem, source in files.items()}


def claim_stems(results: Results) -> dict[str, str]:
    return stems((claim.name for claim in results.claims), ("summary", "errata", "numbers"))


@dataclass(frozen=True)
class _Table:
    columns: str
    header: str
    blocks: list[_Block]
    footnote: str = ""

    def files(self, stem: str) -> dict[str, str]:
        """The whole table, and also its parts if it is too tall for a page."""
        files = {stem: self._source(self.blocks)}
        pages = self._pages()
        if len(pages) > 1:
            files |= {f"{stem}--{n}": self._source(page) for n, page in enumerate(pages, 1)}
        return files

    def _pages(self) -> list[list[_Block]]:
        total = sum(block.lines for block in self.blocks)
        even_share = total / max(1, math.ceil(total / _PAGE_LINES))
        pages: list[list[_Block]] = [[]]
        for block in self.blocks:
            filled = sum(earlier.lines for earlier in pages[-1])
            if filled and (filled + block.lines > _PAGE_LINES or filled >= even_share):
                pages.append([])
            pages[-1].append(block)
        return pages

    def _source(self, blocks: Sequence[_Block]) -> str:
        body = "\n\\addlinespace\n".join(block.source for block in blocks)
        lines = [
            r"% Written by langevin-verify. Needs \usepackage{booktabs,amsmath}.",
            rf"\noindent\begingroup\footnotesize\setlength{{\tabcolsep}}{{{_GAP / 2}em}}%",
            rf"\begin{{tabular}}{{@{{}}{self.columns}@{{}}}}",
            r"\toprule",
            self.header + _END,
            r"\midrule",
            body or "%",
            r"\bottomrule" + self.footnote,
            r"\end{tabular}\endgroup",
        ]
        return "\n".join(lines) + "\n"


def _summary(sections: Sequence[Section]) -> _Table:
    def block(title: str, checks: Sequence[CheckResult], verdict: Verdict) -> _Block:
        counts = [str(count or "--") for count in outline.tally(checks).values()]
        wrong = [c.verdict for c in checks if c.role != "claim" and c.verdict != "not_applicable"]
        rejected = f"{wrong.count('pass')} of {len(wrong)}" if wrong else "--"
        cells = [_ragged(latex.prose(title)), *counts, rejected, _verdict(verdict)]
        return _Block([" & ".join(cells)], _lines(title, _LINE_WIDTH - 28) + 0.5)

    blocks = [block(section.title, section.checks, section.verdict) for section in sections]
    header = (
        rf" & \multicolumn{{5}}{{c}}{{Checks}} & Controls &{_END} \cmidrule(lr){{2-6}}"
        "\nClaim & Pass & Fail & Inc. & Error & N/A & rejected & Verdict"
    )
    return _Table(_remainder(28.5) + "rrrrrrl", header, blocks, _across(8, _SUMMARY_KEY))


def _errata(sections: Sequence[Section]) -> _Table:
    def block(section: Section, erratum: ErratumRecord) -> _Block:
        evidence = section.evidence(erratum)
        status = outline.erratum_status(evidence)
        cells = [
            latex.prose(erratum.printed),
            latex.prose(erratum.amended),
            _emphasised(status, outline.overall(evidence)) if evidence else status,
        ]
        title = rf"\emph{{{latex.prose(section.title)}}} ({latex.text(erratum.kind)})"
        rows = [
            _across(3, title),
            " & ".join(map(_ragged, cells)),
            _across(3, rf"\scriptsize {latex.prose(erratum.reason)}"),
        ]
        beside = max(_lines(erratum.printed, 15), _lines(erratum.amended, 15), 2)
        return _Block(rows, 2 + beside + _lines(erratum.reason, _LINE_WIDTH))

    blocks = [block(section, erratum) for section in sections for erratum in section.claim.errata]
    half = rf"p{{\dimexpr(\linewidth-{8 + 2 * _GAP:.1f}em)/2\relax}}"
    none = [_Block([_across(3, "These claims have no errata.")], 1)]
    header = "The slides, as transcribed & Amended & Evidence"
    return _Table(f"{half}{half}p{{8em}}", header, blocks or none)


def _claim(section: Section) -> _Table:
    """Each check is a heading over one row per model, with the numbers aligned on their ±."""
    columns = zip(*map(_numbers, section.checks), strict=True)
    widths = [max(map(_width, column)) for column in columns] or [0] * 4
    verdicts = max((0.56 * len(outline.outcome(check)) for check in section.checks), default=0)
    taken = max(sum(widths[:2]), 4.5) + max(sum(widths[2:]), 4.5) + max(verdicts, 3.5) + 3 * _GAP
    blocks = [
        block for experiment in section.experiments for block in _experiment(experiment, taken)
    ]
    header = (
        r"Model and parameters & \multicolumn{2}{c}{Prediction} & "
        r"\multicolumn{2}{c}{Measured} & Verdict"
    )
    return _Table(_remainder(taken) + "r@{}lr@{}ll", header, blocks)


def _experiment(experiment: Experiment, taken: float) -> list[_Block]:
    first = experiment.first
    measured = [outline.settings(c) for c in experiment.checks if c.estimate is not None]
    shared = [s for s in outline.settings(first) if all(s in others for others in measured)]
    quantity = [closed(first.quantity)] if experiment.shares_quantity else []
    name = outline.heading(first.check)
    details = ", ".join([*quantity, outline.evidence_label(first)])
    details += "; " + ", ".join(shared) if shared else ""
    role = outline.role_label(first)
    title = rf"\textsc{{{role}.}} " * bool(role) + rf"\emph{{{latex.prose(name)}}}: "
    heading = _across(6, title + latex.prose(details))
    heading_lines = _lines(f"{role} {name} {details}", _LINE_WIDTH) + 0.6

    blocks = [_Block([heading], heading_lines)]
    for check in experiment.checks:
        notes = [] if quantity or not check.quantity else [closed(check.quantity)]
        notes += [setting for setting in outline.settings(check) if setting not in shared]
        rows = _check(check, ", ".join(notes), _LINE_WIDTH - taken)
        if blocks[-1].lines + rows.lines > _PAGE_LINES:
            blocks.append(_Block([heading], heading_lines))
        blocks[-1] = _Block(blocks[-1].rows + rows.rows, blocks[-1].lines + rows.lines)
    return blocks


def _check(check: CheckResult, notes: str, room: float) -> _Block:
    """A check's row. Its parameters follow its name if there is room, and else go beneath."""
    case = outline.case(check)
    together = ", ".join(filter(None, (case, notes)))
    if room > 12 and _lines(together, room - 3) <= 2:
        case, notes = together, ""
    cells = [latex.prose(f"${part}$") if part else "" for part in _numbers(check)]
    name = _ragged(r"\leftskip2em\hspace*{-1em}" + latex.prose(case))
    verdict = _emphasised(outline.outcome(check), check.verdict)
    remarks = [notes, outline.reason(check) if check.verdict != "pass" else ""]
    rows = [" & ".join([name, *cells, verdict])]
    rows += [_across(6, rf"\leftskip2em\scriptsize {latex.prose(r)}") for r in remarks if r]
    lines = _lines(case, room - 3) + sum(_lines(r, _LINE_WIDTH) for r in remarks if r)
    return _Block(rows, lines)


def _numbers(check: CheckResult) -> list[str]:
    """The prediction and the measurement, each cut in two before its margin or error."""
    cells = []
    for shown in (numbers.predicted(check.criterion), numbers.measured(check)):
        head, *tail = re.split(r" (?=[±+−] )", shown, maxsplit=1)
        cells += [head, "{}" + tail[0] if tail else ""]
    return cells


def _width(number: str) -> float:
    """An upper bound on a number's width, from the metrics of Computer Modern."""
    widths = {" ": 0, "{": 0, "}": 0, ".": 0.3, "(": 0.42, ")": 0.42, "−": 0.84, "⁻": 0.8}
    widths |= dict.fromkeys("±×+≤≥", 1.32) | dict.fromkeys("⁰¹²³⁴⁵⁶⁷⁸⁹", 0.47)
    return sum(widths.get(c, 0.51) for c in number) + 0.5 * number.count("− ")


def _lines(prose: str, room: float) -> int:
    return max(1, math.ceil(0.5 * length(prose) / max(room, 1)))


def _remainder(taken: float) -> str:
    return rf"p{{\dimexpr\linewidth-{taken:.1f}em\relax}}"


def _ragged(cell: str) -> str:
    return rf"\raggedright {cell}\strut"


def _across(columns: int, cell: str) -> str:
    return rf"\multicolumn{{{columns}}}{{@{{}}p{{\linewidth}}@{{}}}}{{{_ragged(cell)}}}"


def _verdict(verdict: Verdict) -> str:
    return _emphasised(outline.verdict_name(verdict), verdict)


def _emphasised(words: str, verdict: Verdict) -> str:
    if verdict == "pass":
        return words
    return rf"\emph{{{words}}}" if verdict == "not_applicable" else rf"\textbf{{{words}}}"
