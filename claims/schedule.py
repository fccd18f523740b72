"""The asymptotics of the plateaus and of the steps, on which the proof's exponents rest."""

from __future__ import annotations

import numpy as np

import verify as lv

claim = lv.Claim(
    title="The asymptotics of the schedules",
    statement=r"$T_n \asymp n^{\beta+1}$, $a_n - a_{n+1} \asymp 1/(n \log^{3/2} n)$ and "
    r"$e^{C/a_n^2} \asymp n^{(\beta+1)C/A^2}$. The steps $\gamma_n = \gamma_1 n^{-\eta}$ have "
    r"$\sum \gamma_n = \infty$ and $\sum \gamma_n^2 < \infty$ for $1/2 < \eta \le 1$.",
    slide="Convergence of Y with continuously decreasing a(t)",
)
A = 3.0
BETAS = {"short": 0.5, "long": 2.0}
MISFIT = "misfit of the limit"


@claim.check(evidence="symbolic")
def ends_in_the_limit(budget: lv.Budget) -> lv.Finding:
    r"""$T_n \sim n^{\beta+1}/(\beta+1)$, since their increments are equivalent (Stolz–Cesàro)."""
    s = lv.SymbolicSchedule()
    n, power = s.n, s.beta + 1
    increment = ((n + 1) ** power - n**power) / power
    return lv.measurement(s.misfit((n + 1) ** s.beta, increment), MISFIT).vanishes()


@claim.check(evidence="symbolic")
def drops_in_the_limit(budget: lv.Budget) -> lv.Finding:
    r"""$a_n - a_{n+1} \sim -a'(T_n)\, n^\beta \sim A / (2 \sqrt{\beta+1}\, n \log^{3/2} n)$."""
    s = lv.SymbolicSchedule()
    n, power = s.n, s.beta + 1
    drop = s.speed(n**power / power) * n**s.beta
    predicted = s.A / (2 * s.sqrt(power) * n * s.sqrt(s.log(n)) ** 3)
    return lv.measurement(s.misfit(drop, predicted), MISFIT).vanishes()


@claim.check(evidence="symbolic")
def prefactors_in_the_limit(budget: lv.Budget) -> lv.Finding:
    r"""$e^{C/a_n^2} \sim (n^{\beta+1}/(\beta+1))^{C/A^2}$, which covers $1/\rho_n$ too."""
    s = lv.SymbolicSchedule()
    end = s.n ** (s.beta + 1) / (s.beta + 1)
    misfit = s.misfit(s.exp(s.C / s.level(end) ** 2), end ** (s.C / s.A**2))
    return lv.measurement(misfit, MISFIT).vanishes()


@claim.check(evidence="symbolic")
def steps_diverge(budget: lv.Budget) -> lv.Finding:
    r"""$\sum \gamma_n = \infty$ for $\eta = 1$ and for every $\eta = 1 - \varepsilon$."""
    s = lv.SymbolicSchedule()
    shares = s.share_at_infinity(1) * s.share_at_infinity(1 - s.epsilon)
    return lv.measurement(1 - shares, "share of the sum at finite $n$").vanishes()


@claim.check(evidence="symbolic")
def squares_converge(budget: lv.Budget, strictly: bool = True) -> lv.Finding:
    r"""$\sum \gamma_n^2 < \infty$ for every $\eta = (1 + \varepsilon)/2$."""
    s = lv.SymbolicSchedule()
    share = s.share_at_infinity(1 + s.epsilon if strictly else 1)
    return lv.measurement(share, "share of the sum at infinity").vanishes()


@claim.control(evidence="symbolic")
def squares_at_one_half(budget: lv.Budget) -> lv.Finding:
    r"""With $\eta = 1/2$ the squares diverge."""
    return squares_converge(budget, strictly=False)


def plateaus(budget: lv.Budget, beta: float) -> tuple[lv.Array, lv.Array, lv.Array, lv.Array]:
    """Some n, with the engine's T_n, a_n and a_{n+1}."""
    n = np.geomspace(1e3, budget.pick(3e5, 3e6), budget.points).astype(int)
    cooling = lv.PlateauCooling(A, beta)
    levels = cooling.levels(n[-1] + 1)
    return n, cooling.ends(n[-1])[n], levels[n], levels[n + 1]


@claim.check(evidence="law", variants=BETAS)
def ends(budget: lv.Budget, beta: float) -> lv.Finding:
    r"""The engine's $T_n$ grows like $n^{\beta+1}$."""
    n, times, _, _ = plateaus(budget, beta)
    return lv.fit_power(n, times, ("$n$", "$T_n$")).within(beta + 1, margin=0.02)


@claim.check(evidence="law", variants=BETAS)
def drops(budget: lv.Budget, beta: float) -> lv.Finding:
    r"""The engine's $a_n - a_{n+1}$ tends to the equivalent above, constant included."""
    n, _, level, following = plateaus(budget, beta)
    ratios = (level - following) * 2 * np.sqrt(beta + 1) * n * np.log(n) ** 1.5 / A
    axes = (r"$1/\log n$", r"$a_n - a_{n+1}$ over its equivalent")
    return lv.fit_limit(1 / np.log(n), ratios, axes).given(A=A).within(1, margin=0.02)


@claim.check(evidence="law", variants=BETAS)
def prefactors(budget: lv.Budget, beta: float, C: float = 2) -> lv.Finding:
    r"""On the engine's levels, $e^{C/a_n^2}$ grows like $n^{(\beta+1)C/A^2}$."""
    n, _, level, _ = plateaus(budget, beta)
    fit = lv.fit_power(n, np.exp(C / level**2), ("$n$", "$e^{C/a_n^2}$"))
    return fit.given(A=A, C=C).within((beta + 1) * C / A**2, margin=0.02)


def block_growth(budget: lv.Budget, eta: float, power: int) -> lv.Measurement:
    """The exponent of Σ γ_k^power over n ≤ k < 2n. The whole sum is finite if it is negative."""
    steps, n = lv.PowerSteps(1, eta), 2 ** np.arange(8, 8 + budget.points)
    blocks = [np.sum(steps.size(np.arange(k, 2 * k)) ** power) for k in n]
    axes = ("$n$", rf"$\sum_{{n \le k < 2n}} \gamma_k^{power}$")
    return lv.fit_power(n, blocks, axes).given({r"$\eta$": eta})


@claim.check(evidence="law")
def step_blocks(budget: lv.Budget, eta: float = 0.55) -> lv.Finding:
    r"""Dyadic blocks of the engine's steps grow like $n^{1-\eta}$, so their sum is infinite."""
    return block_growth(budget, eta, power=1).within(1 - eta, margin=0.02)


@claim.check(evidence="law")
def square_blocks(budget: lv.Budget, eta: float = 0.55) -> lv.Finding:
    """Dyadic blocks of their squares shrink geometrically, so their sum is finite."""
    return block_growth(budget, eta, power=2).at_most(-0.02)


@claim.control(evidence="law")
def square_blocks_at_one_half(budget: lv.Budget) -> lv.Finding:
    r"""With $\eta = 1/2$ the blocks do not shrink."""
    return square_blocks(budget, eta=0.5)
