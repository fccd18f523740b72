"""Sharing tasks among this machine's workers."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from verify.paths.threads import usable_jobs
from verify.suite.results import CheckResult
from verify.suite.sources import Source
from verify.suite.tasks import Task
from verify.suite.worker import Worker

Outcomes = Generator[tuple[Task, CheckResult]]
"""Tasks with their results, in the order in which they finish. Closing it stops the work."""


def usual_jobs() -> int:
    """The cores that we may use, up to eight: each worker holds its own copy of the libraries."""
    return min(usable_jobs(), 8)


def run_locally(tasks: Sequence[Task], jobs: int, *, in_order: bool = False) -> Outcomes:
    """Run tasks on `jobs` cores, in the order that is fastest unless `in_order`."""
    pending = list(tasks)
    idle = [Worker() for _ in pending[:jobs]]
    seen: dict[Worker, set[Source | None]] = {worker: set() for worker in idle}
    running: dict[Future[CheckResult], tuple[Worker, Task]] = {}
    with ThreadPoolExecutor(jobs) as waiters:
        try:
            while pending or running:
                while pending and idle:
                    worker = idle.pop()
                    taken = set().union(*seen.values())
                    task = pending.pop(0 if in_order else choose(pending, seen[worker], taken))
                    seen[worker].add(task.model)
                    # The last tasks get the cores that other workers are about to leave idle.
                    threads = max(1, jobs // (len(pending) + 1))
                    worker.start()
                    running[waiters.submit(worker.run, task, threads)] = worker, task
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    worker, task = running.pop(future)
                    idle.append(worker)
                    yield task, future.result()
        finally:
            for worker in seen:
                worker.close()


def choose(pending: Sequence[Task], mine: set[Source | None], taken: set[Source | None]) -> int:
    """The position of the best task for a worker that has seen the models `mine`.

    What is derived from a model is cached in each process, so a worker keeps to its own models,
    then takes a new one, and only then helps another worker. Paths come last, because they can
    spread over idle cores.
    """

    def cost(position: int) -> tuple[bool, ...]:
        task = pending[position]
        strange = task.model not in mine
        return strange and task.model in taken, task.blank.evidence == "paths", strange

    return min(range(len(pending)), key=cost)
