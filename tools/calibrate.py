"""The paths checks over many seeds: how often they raise an alarm, and cover the law's value."""

from __future__ import annotations

import argparse
import math
import sys
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing, suppress
from itertools import permutations
from statistics import fmean

from scipy.stats import binomtest

from verify.estimate import LEVEL, student_quantile
from verify.report.outline import counted
from verify.suite.compare import compare
from verify.suite.pool import run_locally, usual_jobs
from verify.suite.provenance import provenance
from verify.suite.results import CheckResult, Results
from verify.suite.run import assemble
from verify.suite.tasks import plan

NOMINAL = 0.95
SURPRISE = 1e-3
"""The probability with which the test of coverage may reject intervals that are right."""


def run_seeds(claims: list[str], models: list[str], seeds: range, jobs: int) -> list[Results]:
    """The paths checks for each seed. After Ctrl-C, for the seeds that were finished."""
    plans = {
        seed: [t for t in plan(claims, models, "quick", seed) if t.blank.evidence == "paths"]
        for seed in seeds
    }
    seed_of = {task.budget: seed for seed, tasks in plans.items() for task in tasks}
    done: dict[int, list[CheckResult]] = defaultdict(list)
    runs = []
    outcomes = run_locally([t for tasks in plans.values() for t in tasks], jobs, in_order=True)
    with suppress(KeyboardInterrupt), closing(outcomes):
        for task, result in outcomes:
            seed = seed_of[task.budget]
            done[seed].append(result)
            if len(done[seed]) == len(tasks := plans[seed]):
                runs.append(assemble(tasks, done[seed], provenance(tasks, "quick", seed)))
                print(f"seed {seed}: {counted(done[seed])}", file=sys.stderr)
    return runs


def coverage(checks: Sequence[CheckResult]) -> tuple[int, int]:
    """How many 95% sampling intervals hold the law's value, and out of how many."""
    quantile = student_quantile(1 - NOMINAL)
    hits = [
        abs(check.estimate - check.law_value) <= quantile * check.standard_error
        for check in checks
        if check.estimate is not None and check.law_value is not None and check.standard_error
    ]
    return sum(hits), len(hits)


def headroom(checks: Sequence[CheckResult]) -> float:
    """Standard errors from the mean estimate to its criterion's edge, numerical errors aside."""
    rooms, errors = [], []
    for check in checks:
        if check.estimate is not None and check.criterion and check.standard_error:
            low, high = check.criterion.accepted
            inside = min(check.estimate - low, high - check.estimate)
            numerical = sum(check.error_budget.values()) - check.error_budget["sampling"]
            rooms.append((inside if check.role == "claim" else -inside) - numerical)
            errors.append(check.standard_error)
    return fmean(rooms) / fmean(errors) if rooms else math.nan


def summarise(runs: Sequence[Results]) -> bool:
    """Print the observed rates, and return whether they are as designed."""
    by_id = defaultdict(list)
    for run in runs:
        for check in run.checks:
            by_id[check.id].append(check)
    width = max(map(len, by_id))
    print(f"{'check':{width}}  headroom  coverage  verdicts")
    for name, checks in sorted(by_id.items()):
        hits, trials = coverage(checks)
        covered = f"{hits}/{trials}" if trials else ""
        print(f"{name:{width}}  {headroom(checks):5.1f} SE  {covered:>8}  {counted(checks)}")

    def runs_with(verdict: str) -> int:
        return sum(any(check.verdict == verdict for check in run.checks) for run in runs)

    print(f"\n{len(by_id)} paths checks, each at the level {LEVEL:g}, over {len(runs)} seeds.")
    for verdict in "fail", "error", "inconclusive":
        print(f"Runs with a check that is {verdict}: {runs_with(verdict)}")
    # A run that is not all passes regresses by definition, and is counted above.
    pairs = list(permutations([run for run in runs if run.exit_status == 0], 2))
    regressions = [[c.id for c in compare(*pair) if c.regression] for pair in pairs]
    false = sum(map(bool, regressions))
    print(f"False regressions: {false} of {len(pairs)} ordered pairs of passing runs")
    for name in sorted({name for names in regressions for name in names}):
        print(f"  {name}")

    counts = {name: coverage(checks) for name, checks in by_id.items() if coverage(checks)[1]}
    if counts:
        counts["all checks"] = hits, trials = coverage([c for run in runs for c in run.checks])
        print(
            f"Coverage of the law's value: {hits / trials:.1%} of {trials} ({NOMINAL:.0%} nominal)"
        )
    else:
        print("Coverage is unknown: no check records the value that the law gives.")
    off = [n for n, c in counts.items() if binomtest(*c, NOMINAL).pvalue < SURPRISE / len(counts)]
    for name in off:
        print(f"  disagrees with the nominal level: {name}")
    alarms = runs_with("fail") + runs_with("error") + false + len(off)
    return not alarms and runs_with("inconclusive") <= 0.02 * len(runs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("claims", nargs="*", help="by default, all the built-in claims")
    parser.add_argument("--model", action="append", default=[])
    parser.add_argument("--seeds", type=int, default=100, help="how many")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=usual_jobs())
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    runs = run_seeds(arguments.claims, arguments.model, seeds, arguments.jobs)
    if not runs:
        sys.exit("No paths check has run.")
    return int(not summarise(runs) or len(runs) < len(seeds))


if __name__ == "__main__":
    sys.exit(main())
