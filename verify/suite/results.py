"""The contents of `results.json`.

Fields marked "prose" are text with mathematics between dollar signs. All others are plain text.
"""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel, ConfigDict

from verify.inference.criteria import Criterion
from verify.inference.plot import Plot, Sweep
from verify.suite.claim import Evidence, Profile, Role

Verdict = Literal["pass", "fail", "inconclusive", "not_applicable", "error"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class CheckResult(Record):
    id: str
    claim: str
    check: str
    model: str | None
    variant: str | None = None
    role: Role
    evidence: Evidence
    inferred: bool = False
    description: str = ""  # prose
    verdict: Verdict
    reason: str
    quantity: str = ""  # prose
    estimate: float | None = None
    interval: tuple[float, float] | None = None
    error_budget: dict[str, float] = {}
    standard_error: float | None = None
    law_value: float | None = None
    criterion: Criterion | None = None
    parameters: dict[str, float | tuple[float, float]] = {}  # the keys are prose
    curve: Plot | None = None
    sweep: Sweep | None = None
    seconds: float = 0.0


class ErratumRecord(Record):
    kind: str
    printed: str  # prose
    amended: str  # prose
    reason: str  # prose
    checks: list[str]  # the ids of its evidence; none for a remark


class ClaimRecord(Record):
    name: str
    title: str  # prose
    statement: str  # prose
    slide: str
    hypotheses: list[str]
    uses: list[str]
    errata: list[ErratumRecord]
    source: str  # what to give `run`: a built-in name, or a file's name without its folder


class ModelRecord(Record):
    """A model's formulas, as the keys of a model file."""

    source: str  # what to give `--model`: a built-in name, or a file's name without its folder
    potential: str
    sigma: list[list[str]]
    variables: list[str]
    correction: list[str] | None = None


class Provenance(Record):
    version: str
    commit: str | None
    dirty: bool | None
    python: str
    libraries: dict[str, str]
    hardware: str
    seed: int
    profile: Profile
    models: dict[str, ModelRecord]


class Results(Record):
    format: Literal[1] = 1
    provenance: Provenance
    claims: list[ClaimRecord]
    checks: list[CheckResult]
