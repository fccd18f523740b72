"""Results that look like a real run's, with every verdict, extreme numbers and hostile names."""

import shutil
import subprocess

import numpy as np
import pytest

from verify.inference.criteria import Criterion
from verify.inference.plot import Plot, Series, Sweep
from verify.suite.results import (
    CheckResult,
    ClaimRecord,
    ErratumRecord,
    ModelRecord,
    Provenance,
    Results,
)

HOSTILE = r"a_b&c%d#e$f{g}~h^i\j<b>é Ørsted"


def series(label, kind, x, y, relative_error=0.0):
    x, y = np.broadcast_arrays(np.asarray(x, float), np.asarray(y, float))
    return Series(label, kind, tuple(x), tuple(y), tuple(relative_error * abs(y)))


def decay(exponent, last=1e50):
    t = np.geomspace(1e10, last, 6)
    curves = (
        series("measured", "law", t, t**-exponent * (1 + 30 / np.log(t)), 0.01),
        series("predicted slope", "prediction", t, 1.5 * t**-exponent),
    )
    return Plot("$t$", r"$W_1(Y_t, \nu_{a(t)}) \log^{3/2} t$", "log", "log", curves)


def sampled():
    t = np.geomspace(3, 300, 6)
    curves = (
        series("measured", "paths", t, 0.9 / t**0.8 + 0.003, 0.25),
        series("law", "law", np.geomspace(3, 300, 40), 0.9 / np.geomspace(3, 300, 40) ** 0.8),
        series("sampling floor", "floor", t, 0.007),
        series("predicted slope", "prediction", t, 1.2 / t**0.85),
    )
    return Plot("$t$", r"$W_1(\bar Y_t, \nu_{a(t)})$", "log", "log", curves)


def densities():
    x = np.linspace(-4, 4, 200)
    curves = tuple(
        series(
            label, "law", x, w * np.exp(-2 * (x + 2) ** 2) + (1 - w) * np.exp(-3 * (x - 1.5) ** 2)
        )
        for label, w in ((r"$\nu_a$", 0.63), ("printed correction", 0.2), ("no correction", 0.85))
    )
    return Plot("$x$", "density", "linear", "linear", curves)


def check(claim, name, model, value=None, error=0.0, criterion=None, **fields):
    numbers = {}
    if value is not None:
        budget = {"competing terms": 0.9 * error, "grid": 0.1 * error}
        numbers = dict(estimate=value, interval=(value - error, value + error), criterion=criterion)
        numbers["error_budget"] = budget if error else {}
        numbers["quantity"] = r"decay rate of $W_1(Y_t, \nu_{a(t)})$ in $t$"
    usual = dict(
        id="/".join(filter(None, (claim, name, model or "generic", fields.get("variant")))),
        role="claim",
        evidence="law",
        verdict="pass",
        reason="the whole interval meets the criterion",
        description=r"For $A > A^\star$ the lag is of order $t^{-\alpha(A)}$, up to logarithms.",
    )
    return CheckResult(claim=claim, check=name, model=model, **usual | numbers | fields)


def claim(name, title, statement, uses=(), errata=()):
    return ClaimRecord(
        name=name,
        title=title,
        statement=statement,
        slide="Objectives and assumptions",
        hypotheses=["a coercive V", "a bounded σ"],
        uses=uses,
        errata=errata,
        source=name,
    )


def rates():
    for model in ("tilted_wells", "twin_wells", "plane_wells"):
        for A in (1.8, 2.1, 2.5, 3.0, 3.6, 4.5, 6.0, 8.0):
            alpha = 1 - 2.25 / A**2
            yield check(
                "rate", "exponent", model, alpha + 0.003, 0.0081, Criterion("within", alpha, 0.02),
                variant=f"A={A}",
                parameters={"$A$": A, "$t$": (1e10, 1e50), "$x_0$": 1.75, r"$\gamma_1$": 1 / A},
                curve=decay(alpha),
                sweep=Sweep("$A$", A, {r"$A^\star$": 1.5}),
            )  # fmt: skip
    near_one = Criterion("within", 1, 0.1)
    yield check(
        "rate", "on_paths", "tilted_wells", 0.85, 0.21, near_one, evidence="paths", curve=sampled(),
        verdict="inconclusive", law_value=0.9, parameters={"paths": 1e5, "$t$": (3, 300)},
        reason="the sampling error dominates (±2.1e-01); try more paths (--profile full)",
    )  # fmt: skip
    yield check(
        "rate", "on_paths", "flat_well", evidence="paths", verdict="not_applicable",
        reason="needs non-degenerate minima: ∇²V(0) = 0, so W₁ ≍ √a and Ȳ ≤ ν* ± σ",
    )  # fmt: skip
    yield check("rate", "by_triangle", "twin_wells", 0.98, 0.01, near_one, inferred=True)
    yield check(
        "rate", "fast_cooling", "tilted_wells", 2e-7, 1e-7, near_one, role="control", curve=decay(0)
    )


def extremes():
    for name, value, error, criterion in (
        ("tiny", -1.23456e-200, 3.3e-205, Criterion("within", -1.23456e-200, 1.5e-203)),
        ("huge", 9.87654e100, 1.2e97, Criterion("at_least", 9.87654e100, 1.1e99)),
    ):
        yield check(
            "extremes", "size", "ornstein_uhlenbeck", value, error, criterion, variant=name,
            parameters={r"$\rho_{a_n}(T_n - T_{n-1})$": (abs(value) / 3, 7.7e101)},
            curve=decay(2, last=1e100),
        )  # fmt: skip


def invariance():
    zero, small = Criterion("identity", 0, 0), Criterion("at_most", 0.01, 0)
    yield check("invariance", "flux", None, 0.0, 0.0, zero, evidence="symbolic", variant="d=2")
    yield check(
        "invariance",
        "printed",
        "twin_wells",
        1.532,
        0.0004,
        small,
        role="erratum",
        curve=densities(),
    )


def hostile():
    broken = r"$\frac{1$ $x^^2$ $\input{secret}$ $a_b_c$ <script>alert(1)</script> 数学 $"
    plot = Plot(broken, HOSTILE, "log", "linear", (series(HOSTILE, "law", [0, 1, 2], [1, 2, 3]),))
    near_two = Criterion("within", 2, 0.02)
    yield check(
        HOSTILE, "order", HOSTILE, 1.0, 0.001, near_two, verdict="fail", curve=plot,
        quantity=broken, description=broken, parameters={broken: 1.0}, reason=HOSTILE,
    )  # fmt: skip
    yield check(
        HOSTILE, "order", "[x]" + "W" * 70, verdict="error", reason="KeyError: '\x1b[31m\n\n'"
    )
    yield check(HOSTILE, "twin", HOSTILE, 2.0, 0.001, near_two, role="control", verdict="fail")
    yield check("Summary", "order", "flat_well", verdict="not_applicable", reason="needs d ≤ 2")


def synthetic_results():
    errata = [
        ErratumRecord(
            kind="formula",
            printed=r"The correction is $a^2 \sum_j \partial_i D_{ij}$",
            amended=r"$\frac{a^2}{2} \sum_j \partial_j D_{ij}$",
            reason=r"In $d = 1$ the printed term leaves $D e^{-2V/a^2}$ invariant.",
            checks=["invariance/printed/twin_wells"],
        ),
        ErratumRecord(
            kind="misprint", printed=r"$a \to 0$ as $t \to 0$", amended=r"as $t \to \infty$",
            reason="The noise dies out.", checks=[],
        ),
    ]  # fmt: skip
    bound = r"$W_1(X_t^x, X_t^y) \le C e^{C_1/a^2} \|x - y\| e^{-\rho_a t}$ on $\mathbb{R}^d$."
    claims = [
        claim("invariance", "The Gibbs law is invariant", r"$\nu_a P_t = \nu_a$.", errata=errata),
        claim("extremes", "Contraction", bound, ["invariance"]),
        claim(
            "rate", "The rate of $Y$", r"$W_1 \lesssim t^{-\alpha}$.", ["invariance", "extremes"]
        ),
        claim(HOSTILE, "", HOSTILE, ["rate", "absent"]),
        claim("Summary", "", "Nothing.", ["invariance"]),
    ]
    model = ModelRecord(source="x.toml", potential="x^2/2", sigma=[["1"]], variables=["x"])
    origin = Provenance(
        version="0.1.0",
        commit="0123456789abcdef",
        dirty=False,
        python="3.11.7",
        libraries={"numpy": "2.4.6"},
        hardware="Linux x86_64, 2 cores",
        seed=0,
        profile="quick",
        models={HOSTILE: model},
    )
    checks = [*invariance(), *extremes(), *rates(), *hostile()]
    return Results(provenance=origin, claims=claims, checks=checks)


@pytest.fixture(scope="session")
def results():
    return synthetic_results()


@pytest.fixture(scope="session")
def hostile_name():
    return HOSTILE


@pytest.fixture(scope="session")
def rendered(results):
    from verify.report.render import render

    return render(results)


@pytest.fixture
def program():
    """The path of a program. Without it the test is skipped, which under CI is a failure."""
    return lambda name: shutil.which(name) or pytest.skip(f"{name} is not installed")


@pytest.fixture
def pdflatex(program, tmp_path):
    """Compile a body with only booktabs and amsmath. Returns the exit status and the log."""

    def run(body, files=(), document_class="{article}"):
        for path, contents in dict(files).items():
            (tmp_path / path).parent.mkdir(exist_ok=True)
            (tmp_path / path).write_bytes(contents)
        preamble = rf"\documentclass{document_class}\usepackage{{booktabs,amsmath}}"
        source = f"{preamble}\\begin{{document}}\n{body}\n\\end{{document}}\n"
        (tmp_path / "main.tex").write_text(source, encoding="utf-8")
        command = [program("pdflatex"), "-interaction=nonstopmode", "main.tex"]
        status = subprocess.run(command, cwd=tmp_path, capture_output=True).returncode
        return status, (tmp_path / "main.log").read_text(errors="replace")

    return run
