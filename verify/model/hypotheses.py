"""The hypotheses of the theorems, judged on a model."""

from __future__ import annotations

from dataclasses import dataclass

from verify.model.landscape import landscape
from verify.model.model import Model


@dataclass(frozen=True)
class Judgement:
    status: str
    reason: str


def judge(model: Model, key: str) -> Judgement:
    if key == "nondegenerate_minima" and (wells := landscape(model)).degenerate.any():
        return Judgement("violated", f"∇²V is singular at {wells.minima[wells.degenerate][0]}")
    return Judgement("undecided", "not examined")
