"""Criteria, and what an interval says about one."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Decision = Literal["met", "rejected", "undecided"]


@dataclass(frozen=True)
class Criterion:
    """The values that agree with a prediction.

    `within` and `identity` accept target ± margin (for an identity the margin is rounding alone),
    `at_most` accepts up to target + margin, and `at_least` from target − margin.
    """

    kind: Literal["within", "at_most", "at_least", "identity"]
    target: float
    margin: float

    @property
    def accepted(self) -> tuple[float, float]:
        low = float("-inf") if self.kind == "at_most" else self.target - self.margin
        high = float("inf") if self.kind == "at_least" else self.target + self.margin
        return low, high

    @property
    def is_one_sided(self) -> bool:
        """Whether the target is a limit, and not a prediction of the value."""
        return self.kind in ("at_most", "at_least")

    def decide(self, low: float, high: float) -> Decision:
        """Met if the whole interval is accepted, rejected if none of it is."""
        lowest, highest = self.accepted
        if lowest <= low <= high <= highest:
            return "met"
        if low <= high and (high < lowest or low > highest):
            return "rejected"
        return "undecided"
