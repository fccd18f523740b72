"""Plant each defect of `mutants.toml` in a copy of the engine, and find a check that fails."""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
import time
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from verify.suite.pool import run_locally, usual_jobs
from verify.suite.tasks import plan

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Mutant:
    name: str
    file: str
    old: str
    new: str
    likely: Sequence[str] = ()
    probe: bool = False

    def patched(self) -> str:
        """The file's text with the defect in it."""
        text = (ROOT / self.file).read_text(encoding="utf-8")
        if (count := text.count(self.old)) != 1:
            raise ValueError(f"{self.name}: its text occurs {count} times in {self.file}, not once")
        return text.replace(self.old, self.new)


def read_mutants(path: Path = ROOT / "tools/mutants.toml") -> list[Mutant]:
    entries = tomllib.loads(path.read_text(encoding="utf-8")).get("mutant", [])
    return [Mutant(**entry) for entry in entries]


def killer(mutant: Mutant, claims: Sequence[str], jobs: int) -> str | None:
    """The id of a check that fails with the defect, and passes without it."""
    with TemporaryDirectory() as folder:
        copy = Path(folder)
        for package in "verify", "claims":
            shutil.copytree(ROOT / package, copy / package)
        (copy / mutant.file).write_text(mutant.patched(), encoding="utf-8")
        command = [sys.executable, "-P", str(ROOT / "tools/first_failure.py"), *claims]
        command += [f"--jobs={jobs}", *(f"--likely={start}" for start in mutant.likely)]
        own = {"PYTHONPATH": folder, "XDG_CACHE_HOME": str(copy / "cache")}
        found = subprocess.check_output(command, env=os.environ | own, text=True).strip()
    for _, result in run_locally([task for task in plan(claims) if task.id == found], jobs):
        if result.verdict != "pass":
            raise ValueError(f"{found} is {result.verdict} even without the defect")
    return found or None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only the mutants whose names hold one of these")
    parser.add_argument("--claim", action="append", default=[], help="hunt with this claim alone")
    parser.add_argument("--jobs", type=int, default=usual_jobs())
    arguments = parser.parse_args()
    mutants = [m for m in read_mutants() if any(part in m.name for part in arguments.names or [""])]
    if not mutants:
        sys.exit("There is no such mutant.")
    for mutant in mutants:
        mutant.patched()
    survivors = []
    for mutant in mutants:
        started = time.perf_counter()
        found = killer(mutant, arguments.claim, arguments.jobs)
        fate = f"caught by {found}" if found else "SURVIVED" + " (a probe)" * mutant.probe
        print(f"{mutant.name}: {fate} ({time.perf_counter() - started:.0f} s)", flush=True)
        survivors += [] if found else [mutant]
    print(f"\n{len(mutants) - len(survivors)} of {len(mutants)} mutants caught.")
    return int(any(not mutant.probe for mutant in survivors))


if __name__ == "__main__":
    sys.exit(main())
