"""A process that runs checks one after another, so that a crash costs only the current one.

Tasks and results cross its standard input and output as pickles. It ends when its input closes,
so it does not stay behind, however its parent dies.
"""

from __future__ import annotations

import atexit
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import cast

from verify.suite.execute import execute
from verify.suite.results import CheckResult
from verify.suite.tasks import Task

# The order of a threaded BLAS's sums, or of a set of strings, must not reach the results.
_REPRODUCIBLE = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
}
_GRACE = 1.0  # seconds for which a worker may outlive its input


class Worker:
    """The parent's handle on a worker. Call `start` before each `run`, in case it has crashed."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._busy = False

    def start(self) -> None:
        """Start the process, unless it is already running."""
        if self._process is None or self._process.poll() is not None:
            self.close()
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**os.environ, **_REPRODUCIBLE, "PYTHONPATH": os.pathsep.join(sys.path)},
                start_new_session=True,  # Ctrl-C is for the parent to handle
            )

    def run(self, task: Task, threads: int) -> CheckResult:
        process = self._process
        assert process and process.stdin and process.stdout
        self._busy = True
        try:
            pickle.dump((task, threads), process.stdin)
            process.stdin.flush()
            return cast(CheckResult, pickle.load(process.stdout))
        except (OSError, EOFError, pickle.UnpicklingError):
            status = process.wait()
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            return task.result("error", f"the process that ran this check died ({cause})")
        finally:
            self._busy = False

    def close(self) -> None:
        """End the process: at once if it is running a check, and otherwise after its clean-up."""
        if self._process is not None:
            with suppress(OSError), self._process as process:
                if self._busy:
                    process.kill()


def _serve() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # A check that prints, or asks for input, must not touch those two streams.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    inbox: queue.SimpleQueue[tuple[Task, int] | None] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                inbox.put(pickle.load(requests))
        finally:
            inbox.put(None)
            time.sleep(_GRACE)
            os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    # Later exit handlers, such as that of a temporary cache, still run; the slow teardown does not.
    atexit.register(os._exit, 0)
    while request := inbox.get():
        result = execute(*request)
        sys.stdout.flush()
        with suppress(BrokenPipeError):
            pickle.dump(result, replies)
            replies.flush()


if __name__ == "__main__":
    _serve()
