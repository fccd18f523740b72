"""Interleaved timing on one core, and the table that is printed at the end.

Every figure is the least wall time of its rounds. A missed target is marked in the table and
fails nothing; a peer that computes something else does fail.
"""

import os
import time

import pytest
from cpuinfo import get_cpu_info
from threadpoolctl import threadpool_limits

# XLA stays at 256 bits unless told, and reads this when it is loaded. On the transcendental
# workload it can be a little faster when held to AVX2: compare with that section of the table too.
os.environ.setdefault("XLA_FLAGS", "--xla_cpu_prefer_vector_width=512")
os.environ.setdefault("JAX_ENABLE_X64", "1")

CORES = os.sched_getaffinity(0)
ROWS = []


@pytest.fixture(scope="session", autouse=True)
def one_core():
    """Threads inherit the core, so a peer's own pool shares it too."""
    os.sched_setaffinity(0, {min(CORES)})
    with threadpool_limits(1):
        yield


@pytest.fixture
def all_cores():
    os.sched_setaffinity(0, CORES)
    yield len(CORES)
    os.sched_setaffinity(0, {min(CORES)})


@pytest.fixture
def race(benchmark):
    """Time `ours` and each peer in turn. Returns their times and their last results, by name."""

    def run(ours, peers=None, rounds=3):
        seconds, results = {}, {}

        def timed(name, function):
            start = time.perf_counter()
            results[name] = function()
            seconds.setdefault(name, []).append(time.perf_counter() - start)

        def run_peers():
            for name, peer in (peers or {}).items():
                timed(name, peer)

        benchmark.pedantic(lambda: timed("ours", ours), setup=run_peers, rounds=rounds)
        benchmark.extra_info["seconds"] = seconds
        return {name: min(each) for name, each in seconds.items()}, results

    return run


@pytest.fixture
def record(benchmark):
    """Add a row to the table, and to what --benchmark-json saves."""

    def add(section, case, measured, figure=None, at_least=None, at_most=None, unit="×"):
        cells = [case, measured, "" if figure is None else f"{figure:.3g} {unit}"]
        if at_least or at_most:
            met = figure >= at_least if at_least else figure <= at_most
            target = f"≥ {at_least}" if at_least else f"≤ {at_most}"
            cells += [f"{target} {unit}", "met" if met else "MISSED"]
        ROWS.append((section, cells))
        benchmark.extra_info.setdefault("rows", []).append((section, cells))

    return add


@pytest.fixture
def table():
    return ROWS


@pytest.hookimpl(wrapper=True)
def pytest_terminal_summary(terminalreporter):
    yield
    terminalreporter.section(f"{get_cpu_info().get('brand_raw')}, {len(CORES)} cores")
    for section in dict.fromkeys(section for section, _ in ROWS):
        rows = [cells + [""] * (5 - len(cells)) for name, cells in ROWS if name == section]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        terminalreporter.line(f"\n{section}", bold=True)
        for cells in rows:
            terminalreporter.line("  " + "   ".join(map(str.ljust, cells, widths)).rstrip())
