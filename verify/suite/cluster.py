"""Running the same tasks on a Dask cluster."""

from __future__ import annotations

import threading
import uuid
from collections.abc import Sequence
from contextlib import ExitStack

from verify.errors import InputError
from verify.suite.pool import Outcomes
from verify.suite.provenance import code_digest
from verify.suite.results import CheckResult
from verify.suite.tasks import Task
from verify.suite.worker import Worker

_thread = threading.local()


def run_on_cluster(tasks: Sequence[Task], address: str, threads: int) -> Outcomes:
    """Dask repeats elsewhere the tasks of a worker that it loses."""
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask: install the `cluster` extra") from None

    with ExitStack() as stack:
        try:
            distributed.comm.get_address_host_port(address)  # a Client is slow to refuse a typo
            client = stack.enter_context(distributed.Client(address, set_as_default=False))
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        run = uuid.uuid4()
        futures = {
            client.submit(_run_remotely, task, threads, run, code_digest(), pure=False): task
            for task in tasks
        }
        for future in distributed.as_completed(futures, loop=client.loop):
            task = futures[future]
            try:
                result = future.result()
            except distributed.KilledWorker:
                result = task.result("error", "every Dask worker that took this check died")
            except Exception as error:
                raise ConnectionError(f"the cluster stopped working: {error}") from None
            yield task, result


def _run_remotely(task: Task, threads: int, run: uuid.UUID, digest: str) -> CheckResult:
    """Each Dask thread keeps a worker of ours, so a check meets the same conditions as at home."""
    worker: Worker = vars(_thread).setdefault("worker", Worker())
    if getattr(_thread, "run", None) != run:  # files may have changed since the last run
        _thread.run = run
        worker.close()
        code_digest.cache_clear()
    if code_digest() != digest:
        return task.result(
            "error", "the cluster has other versions of langevin-verify or of its libraries"
        )
    worker.start()
    return worker.run(task, threads)
