"""The layout of the proof's dependency graph: each claim beneath those that it uses."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean

import numpy as np

from verify.report.outline import Section, grouped

Point = tuple[float, float]
"""Across, as a fraction of the width, and down, in rows."""

_LANE = 0.2  # the width of a crossing arrow's lane, in boxes
_WIDEST_ROW = 5
_SWEEPS = 12


@dataclass(frozen=True)
class Graph:
    rows: int
    box_width: float
    boxes: dict[str, Point]
    arrows: list[list[Point]]


@dataclass(eq=False)
class _Slot:
    """A claim's box, or the lane in which an arrow crosses a row without running behind a box."""

    row: int
    size: float
    x: float = 0.0
    above: list[_Slot] = field(default_factory=list)
    below: list[_Slot] = field(default_factory=list)


def lay_out(sections: Sequence[Section]) -> Graph:
    uses = {section.claim.name: section.claim.uses for section in sections}
    depths = _depths(uses)
    boxes = {name: _Slot(depths[name], 1.0) for name in uses}
    routes = [
        _route(boxes[used], box)
        for name, box in boxes.items()
        for used in dict.fromkeys(uses[name])
        if used in boxes and boxes[used].row < box.row
    ]
    slots = [*boxes.values(), *(lane for route in routes for lane in route[1:-1])]
    rows = [row for _, row in sorted(grouped(slots, lambda slot: slot.row).items())]
    width = max([3.0, *(sum(slot.size for slot in row) for row in rows)])
    _arrange(rows, width)
    return Graph(
        len(rows),
        1 / width,
        {name: (box.x / width, box.row) for name, box in boxes.items()},
        [[(slot.x / width, slot.row) for slot in route] for route in routes],
    )


def _route(start: _Slot, end: _Slot) -> list[_Slot]:
    route = [start, *(_Slot(row, _LANE) for row in range(start.row + 1, end.row)), end]
    for upper, lower in pairwise(route):
        upper.below.append(lower)
        lower.above.append(upper)
    return route


def _arrange(rows: list[list[_Slot]], width: float) -> None:
    """Sweeping up and down, each slot moves towards its neighbours. This undoes most crossings."""
    for row in rows:
        for n, slot in enumerate(row):
            slot.x = (n + 0.5) / len(row) * width
    for sweep in range(_SWEEPS):
        for row in rows[:: 1 if sweep % 2 else -1]:
            for slot in row:
                slot.x = fmean(s.x for s in (slot.above if sweep % 2 else slot.below) or [slot])
            row.sort(key=lambda slot: slot.x)
            _separate(row, width)


def _separate(row: list[_Slot], width: float) -> None:
    """Push a row's slots apart, as far to the right as to the left, until none overlap."""
    sizes = np.array([slot.size for slot in row])
    packed = sizes.cumsum() - sizes / 2
    slack = np.clip([slot.x for slot in row] - packed, 0, max(width - sizes.sum(), 0))
    rising = np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]
    for slot, x in zip(row, packed + rising / 2, strict=True):
        slot.x = float(x)


def _depths(uses: dict[str, list[str]]) -> dict[str, int]:
    """Each claim's row. Claims that were not run are left out, and a cycle is cut."""
    depths: dict[str, int] = {}

    def place(name: str, pending: set[str]) -> int:
        if name not in depths:
            needed = [used for used in uses[name] if used in uses and used not in pending]
            depth = max((place(used, pending | {used}) + 1 for used in needed), default=0)
            while list(depths.values()).count(depth) >= _WIDEST_ROW:
                depth += 1
            depths[name] = depth
        return depths[name]

    for name in uses:
        place(name, {name})
    return depths
