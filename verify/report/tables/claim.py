"""A claim's table: each check is a heading over one row for each model and variant."""

from __future__ import annotations

import re
from dataclasses import dataclass

from verify.report import numbers, outline
from verify.report.outline import Experiment, Section
from verify.report.tables.tabular import (
    GAP,
    LINE_WIDTH,
    PAGE_LINES,
    Block,
    Table,
    across,
    emphasised,
    lines_of,
    ragged,
    remainder,
    remark,
)
from verify.report.typeset import latex
from verify.report.typeset.prose import closed
from verify.suite.results import CheckResult

_HEADER = r"Case & \multicolumn{2}{c}{Prediction} & \multicolumn{2}{c}{Measured} & Verdict"
_HEADER_WIDTH = 4.5
_NARROWEST_NAMES = 9.0
_WRAPPED_WIDTH = 9.0

# Upper bounds, from the metrics of Computer Modern. A digit is 0.5 em.
_WIDTHS = (
    dict.fromkeys(" {}", 0.0)
    | dict.fromkeys(".()⁰¹²³⁴⁵⁶⁷⁸⁹", 0.45)
    | dict.fromkeys("−⁻", 0.8)
    | dict.fromkeys("±×+≤≥", 1.3)
)


@dataclass(frozen=True)
class _Layout:
    """Numbers are aligned on their ±, unless that leaves no room for names. Then they wrap."""

    taken: float
    aligned: bool

    @classmethod
    def of(cls, checks: list[CheckResult]) -> _Layout:
        columns = zip(*map(_halves, checks), strict=True)
        widths = [max(map(_width, column)) for column in columns]
        spans = sum(max(sum(pair), _HEADER_WIDTH) for pair in (widths[:2], widths[2:]))
        verdicts = max([3.5, *(_verdict_width(check) for check in checks)])
        if (taken := spans + verdicts + 3 * GAP) <= LINE_WIDTH - _NARROWEST_NAMES:
            return cls(taken, aligned=True)
        return cls(2 * _WRAPPED_WIDTH + verdicts + 3 * GAP, aligned=False)

    @property
    def columns(self) -> str:
        number = "r@{}l" if self.aligned else f"p{{{_WRAPPED_WIDTH}em}}@{{}}l"
        return remainder(self.taken) + 2 * number + "l"

    def cells(self, check: CheckResult) -> list[str]:
        if self.aligned:
            return [_math(half) for half in _halves(check)]
        return [cell for shown in _shown(check) for cell in (ragged(_math(shown)), "")]


def claim_table(section: Section) -> Table:
    layout = _Layout.of(section.checks)
    blocks = [block for experiment in section.experiments for block in _blocks(experiment, layout)]
    return Table(layout.columns, _HEADER, blocks)


def _blocks(experiment: Experiment, layout: _Layout) -> list[Block]:
    """What all rows share goes into the heading, which is repeated if they outgrow a page."""
    notes = [_notes(check) for check in experiment.checks]
    shared = [n for n in _notes(experiment.first) if all(n in own for own in notes if own)]
    heading = _heading(experiment.first, shared)
    blocks = [heading]
    for check, own in zip(experiment.checks, notes, strict=True):
        rows = _rows(check, ", ".join(note for note in own if note not in shared), layout)
        if blocks[-1].lines + rows.lines > PAGE_LINES:
            blocks.append(heading)
        blocks[-1] += rows
    return blocks


def _notes(check: CheckResult) -> list[str]:
    return [note for note in (closed(check.quantity), *outline.settings(check)) if note]


def _heading(check: CheckResult, shared: list[str]) -> Block:
    role, name = outline.role_label(check), outline.heading(check.check)
    details = f"({outline.evidence_label(check)})" + (": " + "; ".join(shared) if shared else "")
    title = rf"\textsc{{{role}.}} " * bool(role) + rf"\emph{{{latex.prose(name)}}} "
    lines = lines_of(f"{role} {name} {details}") + 0.5
    return Block([across(6, title + latex.prose(details))], lines)


def _rows(check: CheckResult, notes: str, layout: _Layout) -> Block:
    """A check's parameters follow its name if there is room, and else go beneath."""
    case, room = outline.case(check), LINE_WIDTH - layout.taken - 2
    together = ", ".join(filter(None, (case, notes)))
    if lines_of(together, room) <= 2:
        case, notes = together, ""
    name = ragged(r"\leftskip2em\hspace*{-1em}" + (latex.prose(case) or "--"))
    cells = [name, *layout.cells(check), emphasised(outline.outcome(check), check.verdict)]
    lines = max(lines_of(case, room), 1 if layout.aligned else 2)
    block = Block([" & ".join(cells)], lines)
    for prose in filter(None, (notes, outline.reason(check) if check.verdict != "pass" else "")):
        block += Block([remark(6, r"\leftskip2em " + latex.prose(prose))], lines_of(prose))
    return block


def _shown(check: CheckResult) -> tuple[str, str]:
    return numbers.predicted(check.criterion), numbers.measured(check)


def _halves(check: CheckResult) -> list[str]:
    """The prediction and the measurement, each cut in two at its ±, or else its power of ten."""
    halves = []
    for shown in _shown(check):
        head, *tail = re.split(r" (?=[±+−] )|(?=×[^ ]*$)", shown, maxsplit=1)
        halves += [head, "{}" + tail[0] if tail else ""]
    return halves


def _math(number: str) -> str:
    return latex.prose(f"${number}$") if number else ""


def _width(number: str) -> float:
    return sum(_WIDTHS.get(character, 0.5) for character in number) + 0.5 * number.count("− ")


def _verdict_width(check: CheckResult) -> float:
    return (0.44 if check.verdict == "pass" else 0.52) * len(outline.outcome(check))
