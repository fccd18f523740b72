"""How many threads a simulation takes when its caller does not say."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_default: ContextVar[int | None] = ContextVar("default_jobs", default=None)


@contextmanager
def default_jobs(jobs: int) -> Iterator[None]:
    """Within this context, and in this thread, `jobs=None` means `jobs`."""
    token = _default.set(jobs)
    try:
        yield
    finally:
        _default.reset(token)


def usable_jobs() -> int:
    """The default that a caller has set, or else the cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return _default.get() or len(os.sched_getaffinity(0))
    return _default.get() or os.cpu_count() or 1
