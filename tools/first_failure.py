"""Print the id of the first quick check that fails. `mutants` runs this on each defective copy."""

from __future__ import annotations

import argparse
import sys
from contextlib import closing
from pathlib import Path

from verify.report.outline import counted
from verify.suite.pool import run_locally
from verify.suite.results import read_results
from verify.suite.tasks import Task, plan

REFERENCE = Path(__file__).resolve().parent.parent / "reports/reference/results.json"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("claims", nargs="*")
    parser.add_argument("--likely", action="append", default=[], help="ids to try first")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    known = read_results(REFERENCE).checks if REFERENCE.exists() else []
    seconds = {check.id: check.seconds for check in known}

    def priority(task: Task) -> tuple[list[bool], float]:
        unlikely = [not task.id.startswith(start) for start in arguments.likely]
        return unlikely, seconds.get(task.id, 0)

    tasks = sorted(plan(arguments.claims), key=priority)
    others = []
    with closing(run_locally(tasks, arguments.jobs, in_order=True)) as outcomes:
        for _, result in outcomes:
            if result.verdict == "fail":
                print(result.id)
                return
            others.append(result)
    print(f"Nothing fails: {counted(others)}", file=sys.stderr)


if __name__ == "__main__":
    main()
