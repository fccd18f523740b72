"""`simulate` against its peers, in nanoseconds for one step of one path."""

import json
import os
import subprocess
import sys
import tracemalloc
from itertools import pairwise

import numpy as np
import pytest

import verify as lv
from tests.benchmarks import peers

COOLING = lv.LogCooling(2)
ALGEBRAIC = lv.load_model("tilted_wells")
TRANSCENDENTAL = lv.Model(
    "(x^2 + y^2)/2 + 2*exp(-x^2 - y^2/2) + 0.3*sin(x + y)",
    [["1 + 0.3*tanh(y)", 0], ["0.3*sin(x)", "1 + 0.2*cos(y)"]],
    ["x", "y"],
)
WORKLOADS = {
    "algebraic": (ALGEBRAIC, peers.algebraic, {"diffrax": 6, "Numba": 2}),
    "transcendental": (TRANSCENDENTAL, peers.transcendental, {"diffrax": 15, "Numba": 6}),
}
AVX2 = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx2,+fma",
    "XLA_FLAGS": "--xla_cpu_max_isa=AVX2",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}
ON_AVX2 = AVX2.items() <= os.environ.items()


def ours(model, steps, paths, jobs=1):
    run = {"steps": peers.GAMMA, "start": [0.5] * model.dimension, "times": steps * peers.GAMMA}
    return lambda: lv.simulate(model, COOLING, paths=paths, jobs=jobs, **run)[0]


def assert_same_law(first, second):
    """Every coordinate's first two moments agree, to five standard errors."""
    one, other = (np.hstack([sample, sample**2]) for sample in (first, second))
    error = np.sqrt(one.var(axis=0) / len(one) + other.var(axis=0) / len(other))
    assert (np.abs(one.mean(axis=0) - other.mean(axis=0)) < 5 * error).all()


@pytest.fixture
def compare(race, record):
    def run(section, name, model, contenders, targets, steps, paths):
        seconds, ends = race(ours(model, steps, paths), contenders)
        nanoseconds = {who: 1e9 * each / steps / paths for who, each in seconds.items()}
        for peer in contenders:
            assert_same_law(ends["ours"], ends[peer])
            times = f"{nanoseconds['ours']:.3g} ns against {nanoseconds[peer]:.4g} ns"
            ratio = seconds[peer] / seconds["ours"]
            record(section, f"{name}: {peer}", times, ratio, at_least=targets.get(peer))

    return run


@pytest.mark.filterwarnings("ignore:Complex dtype")
@pytest.mark.parametrize("name", WORKLOADS)
def test_workload(name, compare):
    model, workload, targets = WORKLOADS[name]
    steps, paths, start = 500 if ON_AVX2 else 1000, 65_536, [0.5] * model.dimension
    a = peers.levels(COOLING, steps)
    loop = peers.numba_loop(peers.hand_step(workload, peers.fast), model.dimension)
    contenders = {
        "NumPy": lambda: peers.with_numpy(peers.hand_step(workload), start, a, paths),
        "diffrax": peers.with_diffrax(workload, start, COOLING.A, steps, paths),
        "Numba": lambda: loop(start, a, paths),
    }
    section = f"simulate{', all held to AVX2' * ON_AVX2}: {paths:,} paths, {steps:,} steps"
    compare(section, name, model, contenders, {} if ON_AVX2 else targets, steps, paths)


def test_with_avx2_alone(table, tmp_path):
    """Instruction sets are chosen at import, so this takes another process."""
    if not np._core._multiarray_umath.__cpu_features__.get("AVX512F"):
        pytest.skip("this CPU has no AVX-512 to do without")
    saved = tmp_path / "avx2.json"
    options = ["--override-ini=addopts=--import-mode=importlib", f"--benchmark-json={saved}"]
    command = [sys.executable, "-m", "pytest", f"{__file__}::test_workload", *options]
    subprocess.run(command, env=os.environ | AVX2, check=True)
    for benchmark in json.loads(saved.read_text())["benchmarks"]:
        table += benchmark["extra_info"]["rows"]


def ring(d):
    x = [f"x{i}" for i in range(d)]
    potential = "+".join(f"{u}^2/2 + cos({u} - {v})" for u, v in zip(x, np.roll(x, 1), strict=True))
    sigma = [[f"1 + tanh({u})/3" if u == v else 0 for v in x] for u in x]
    return lv.Model(potential, sigma, x)


def springs(d):
    x = [f"x{i}" for i in range(d)]
    potential = "+".join(f"{u}^2/2 + ({u} - {v})^2/8" for u, v in pairwise(x))
    sigma = np.eye(d) + np.random.default_rng(0).uniform(-0.05, 0.05, (d, d)).round(3)
    return lv.Model(f"{potential} + {x[-1]}^2/2", sigma.tolist(), x)


# The target is twice Numba's speed on the workloads' own functions, and at least its speed on any.
OTHER_MODELS = {
    "ornstein_uhlenbeck": (lambda: lv.load_model("ornstein_uhlenbeck"), 2),
    "twin_wells": (lambda: lv.load_model("twin_wells"), 2),
    "plane_wells": (lambda: lv.load_model("plane_wells"), 2),
    "log and atan": (lambda: lv.Model("x^2/2 + x*log(2 + x^2)/4", "1 + atan(x)/3"), 1),
    "cosh": (lambda: lv.Model("x^2/4 + log(cosh(x - 1))", "1 + 1/cosh(x)"), 1),
    "real powers": (lambda: lv.Model("x^2/2 + (1 + x^2)^0.7", "1 + (2 + x^2)^-0.3"), 1),
    "erf and asinh": (lambda: lv.Model("x^2/2 + x*asinh(x)", "1 + erf(x)/3"), 1),
    "d = 10, cos and tanh": (lambda: ring(10), 2),
    "d = 50, cos and tanh": (lambda: ring(50), 2),
    "d = 10, Gaussian, full σ": (lambda: lv.load_model("gaussian_10d"), 2),
    "d = 50, Gaussian, full σ": (lambda: springs(50), 2),
}
OTHERS = "simulate on other models: 500 steps"


@pytest.mark.parametrize("name", OTHER_MODELS)
def test_other_model(name, compare):
    make, target = OTHER_MODELS[name]
    model = make()
    d, a = model.dimension, peers.levels(COOLING, 500)
    paths = 32_768 if d <= 2 else 4096 if d <= 10 else 1024
    if d > 1 and model.is_gaussian:
        loop = peers.numba_linear_loop(model)
    else:
        loop = peers.numba_loop(peers.derived_step(model), d)
    contenders = {"Numba": lambda: loop([0.5] * d, a, paths)}
    compare(OTHERS, name, model, contenders, {"Numba": target}, len(a), paths)


def test_mini_batches(compare):
    u = np.linspace(0, 3, 1000)
    v, a = np.sin(2 * u), peers.levels(COOLING, 500)
    loss = lv.LeastSquares("x*sin(y*u)", {"u": u}, v, variables=["x", "y"], batch=16)
    rng = np.random.Generator(np.random.SFC64(0))
    contenders = {"Numba": lambda: peers.numba_batches(rng, u, v, 16, (0.5, 0.5), a, 2048)}
    compare(OTHERS, "mini-batches of 16", loss, contenders, {"Numba": 2}, len(a), 2048)


@pytest.mark.parametrize("name", WORKLOADS)
def test_two_threads(name, race, record, all_cores):
    if all_cores < 2:
        pytest.skip("needs two cores")
    model = WORKLOADS[name][0]
    seconds, ends = race(ours(model, 1000, 2**17, 2), {"one": ours(model, 1000, 2**17)}, rounds=5)
    np.testing.assert_array_equal(ends["ours"], ends["one"])
    times = f"{seconds['ours']:.3g} s against {seconds['one']:.3g} s"
    record("Scaling", f"two threads, {name}", times, seconds["one"] / seconds["ours"], at_least=1.8)


def working_memory(simulation):
    """The peak in MB, without the result."""
    tracemalloc.start()
    size = simulation().nbytes
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return (peak - size) / 1e6


@pytest.mark.parametrize(("grown", "factors"), [("steps", (10, 1)), ("paths", (1, 10))])
def test_ten_times_the_work(grown, factors, race, record):
    small, large = (ours(ALGEBRAIC, 1000 * i, 65_536 * j) for i, j in ((1, 1), factors))
    seconds, _ = race(large, {"small": small})
    times = f"{seconds['ours']:.3g} s against {seconds['small']:.3g} s"
    record("Scaling", f"10 × the {grown}", times, seconds["ours"] / seconds["small"], at_most=11)
    memory = f"{working_memory(large):.2g} MB against {working_memory(small):.2g} MB"
    record("Scaling", "  memory beside the result", memory)
