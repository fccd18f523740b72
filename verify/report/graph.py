"""The layout of the proof's dependency graph: each claim beneath those that it uses."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from verify.report.outline import Section

Point = tuple[float, float]
"""Across, as a fraction of the width, and down, in rows."""

_Slot = tuple[str, str]  # a claim's box is (name, ""); an arrow that crosses a row is (from, to)
_LANE = 0.22  # the width of a crossing arrow's lane, in boxes
_WIDEST_ROW = 5


@dataclass(frozen=True)
class Graph:
    rows: int
    box_width: float
    boxes: dict[str, Point]
    arrows: list[list[Point]]


def lay_out(sections: Sequence[Section]) -> Graph:
    """Arrows get a lane in each row that they cross, so that none runs behind a box."""
    uses = {section.claim.name: section.claim.uses for section in sections}
    depths = _depths(uses)
    edges = [
        (u, name)
        for name in uses
        for u in dict.fromkeys(uses[name])
        if depths.get(u, len(uses)) < depths[name]
    ]
    routes = [
        [
            (depths[start], (start, "")),
            *((row, (start, end)) for row in range(depths[start] + 1, depths[end])),
            (depths[end], (end, "")),
        ]
        for start, end in edges
    ]
    rows: list[list[_Slot]] = [[] for _ in range(max(depths.values(), default=-1) + 1)]
    for row, slot in [
        *((depths[name], (name, "")) for name in uses),
        *(s for route in routes for s in route[1:-1]),
    ]:
        rows[row].append(slot)
    links = [link for route in routes for link in pairwise(route)]
    width = max([3.0, *(sum(map(_size, row)) for row in rows)])

    places = {(n, slot): x for n, row in enumerate(rows) for slot, x in _spread(row, width).items()}
    # Sweeping down and up, each slot moves towards its neighbours, which undoes most crossings.
    for upwards in (False, True) * 3 + (False,):
        for n in sorted(range(len(rows)), reverse=upwards):
            pulls = {
                slot: [places[link[upwards]] for link in links if link[not upwards] == (n, slot)]
                or [places[n, slot]]
                for slot in rows[n]
            }
            rows[n] = sorted(rows[n], key=lambda slot, pulls=pulls: fmean(pulls[slot]))  # type: ignore[misc]
            places |= {(n, slot): x for slot, x in _spread(rows[n], width).items()}
    return Graph(
        len(rows),
        1 / width,
        {name: (places[depths[name], (name, "")], depths[name]) for name in uses},
        [[(places[stop], stop[0]) for stop in route] for route in routes],
    )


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


def _size(slot: _Slot) -> float:
    return _LANE if slot[1] else 1.0


def _spread(row: list[_Slot], width: float) -> dict[_Slot, float]:
    """The centres of a row's slots, with the spare room shared out evenly."""
    gap = (width - sum(map(_size, row))) / (len(row) + 1)
    centres, edge = {}, 0.0
    for slot in row:
        centres[slot] = (edge + gap + _size(slot) / 2) / width
        edge += gap + _size(slot)
    return centres
