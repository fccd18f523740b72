"""Held at one level on each plateau, the diffusion catches up with the Gibbs laws."""

from __future__ import annotations

import numpy as np

import verify as lv

claim = lv.Claim(
    title="The rate of the plateau process",
    statement=r"$W_1(X_{T_n}, \nu_{a_n}) \le C (1 + \|x_0\|)\, \mu_n a_n$, where $\mu_n = "
    r"C e^{C_1/a_n^2} e^{-\rho_{a_n}(T_n - T_{n-1})} = O(\exp(-C n^\theta))$, so $W_1(X_{T_n}, "
    r"\nu^\star) \asymp a_n$. Sharply, $\theta = \beta - 2H(\beta+1)/A^2$.",
    slide="Contraction property with ellipticity parameter a",
    needs=[*lv.standing_hypotheses, lv.nondegenerate_minima],
    uses=["contraction", "gibbs_continuity", "schedule"],
)
LINES = ["tilted_wells", "twin_wells"]
LAG = ("$n$", r"$W_1(X_{T_n}, \nu_{a_n})$")
LIMIT = r"$W_1(X_{T_n}, \nu^\star)$"


def from_the_trap(
    model: lv.Model, budget: lv.Budget, relaxations: float = 16, factor: float = 3**0.5
) -> tuple[lv.Plateaus, lv.PlateauSchedule]:
    """X on plateaus of which the last lasts `relaxations`/ρ. A = √3 A* gives θ = 1."""
    count = budget.pick(16, 48)
    s = lv.PlateauSchedule.lasting(model, relaxations, count=count, factor=factor, beta=2)
    return lv.Plateaus(s, lv.scales(model).trap), s


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law")
def recursion(model: lv.Model, budget: lv.Budget, speed: float = 1) -> lv.Finding:
    r"""Each plateau multiplies the last lag plus $W_1(\nu_{a_{n-1}}, \nu_{a_n})$ by $\mu_n$."""
    x, s = from_the_trap(model, budget)
    excess = lv.bound_excess(s.n, x.lags, s.mu(speed) * (x.lags_before + x.moves), LAG)
    return excess.given(s.settings, C_1=s.c1).at_most(lv.BOUND_FACTOR)


@claim.control(on=LINES, fixed=True, evidence="law")
def faster_than_the_gap(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    """The recursion fails with a rate half as large again as the gap."""
    return recursion(model, budget, speed=1.5)


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law")
def iterated_sum(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""With the $C$ of the early plateaus in $\mu_n$, the iterated sum bounds the late ones."""
    x, s = from_the_trap(model, budget, relaxations=2)  # short, so that many terms count
    half = len(s.n) // 2
    constant = (x.lags / (s.mu() * (x.lags_before + x.moves)))[:half].largest()
    ratios = x.lags / x.iterated_bound(constant * s.mu())
    worst = lv.largest(s.n[half:], ratios[half:], ("$n$", "$W_1$ over the iterated sum"))
    return worst.given(s.settings, C=constant.value, C_1=s.c1).at_most(lv.BOUND_FACTOR)


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law")
def final_bound(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""The lag is at most $C \mu_n a_n$."""
    x, s = from_the_trap(model, budget, relaxations=40)
    excess = lv.bound_excess(s.n, x.lags, s.mu() * s.levels, LAG)
    return excess.given(s.settings, C_1=s.c1).at_most(lv.BOUND_FACTOR)


@claim.check(on=["tilted_wells", "single_well"], needs=[lv.on_a_line], evidence="law")
def dependence_on_the_start(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""The bound's constant grows no faster than $1 + \|x_0\|$, in the model's units."""
    scales = lv.scales(model)
    s = lv.PlateauSchedule.lasting(model, 12, count=4, factor=3**0.5, beta=2)
    starts = np.array([scales.uphill(rise) for rise in np.geomspace(1, 256, budget.points)])
    offsets = np.abs(starts - scales.home)[:, 0]
    # A rate for every start cannot exceed the pull from afar, which may be below the gap.
    pull = np.min(np.abs(model.descent_at(starts))[:, 0] / offsets)
    shape = s.mu(speed=min(1, pull / s.gaps.value.max())) * s.levels
    # The constant covers n = 0 too, or near starts would hide it by arriving within one plateau.
    shape = lv.Estimate.of([lv.Estimate(s.cooling.A), *(shape[k] for k in range(len(shape) - 1))])
    constants = [(lv.Plateaus(s, x).lags_before / shape).largest() for x in starts]
    distances = offsets / scales.width(scales.level)
    excess = lv.bound_excess(distances, constants, 1 + distances, (r"$\|x_0\|$", "best $C$"))
    return excess.given(s.settings).at_most(lv.BOUND_FACTOR)


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law", variants={"low": 1.5, "high": 2.5})
def stretched_exponent(model: lv.Model, budget: lv.Budget, factor: float) -> lv.Finding:
    r"""$\rho_{a_n}(T_n - T_{n-1})$, the logarithm of $1/\mu_n$, grows like $n^\theta$."""
    n, beta = np.geomspace(1e25, 1e50, budget.points), 2
    s = lv.PlateauSchedule.late(model, n, factor=factor, beta=beta)
    fit = lv.fit_power(n, s.relaxations, ("$n$", r"$\rho_{a_n}(T_n - T_{n-1})$"))
    return fit.given(s.settings).within(beta - s.c2 * (beta + 1) / s.cooling.A**2, margin=0.02)


@claim.check(on=LINES, needs=[lv.uneven_line], evidence="law")
def sharp_damping(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""$-\log[W_1 / W_1(\nu_{a_{n-1}}, \nu_{a_n})] \sim \rho_{a_n}(T_n - T_{n-1})$: no slack."""
    x, s = from_the_trap(model, budget, relaxations=250)
    late = slice(len(s.n) // 2, None)
    axes = (r"$1/\rho_{a_n}(T_n - T_{n-1})$", "damping over its prediction")
    fit = lv.fit_limit(1 / s.relaxations.value[late], (x.log_damping / s.relaxations)[late], axes)
    return fit.given(s.settings).within(1, margin=0.02)


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law")
def beats_a_power(model: lv.Model, budget: lv.Budget, factor: float = 3**0.5) -> lv.Finding:
    r"""With $\theta > 0$ the lag falls faster than a high power of $n$, here the sixth."""
    x, s = from_the_trap(model, budget, 16 if factor**2 > 3 / 2 else 0.5, factor)
    return lv.bound_excess(s.n, x.lags, s.n**-6, LAG).given(s.settings).at_most(lv.BOUND_FACTOR)


@claim.control(on=LINES, fixed=True, evidence="law")
def plateaus_too_short(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""With $A > A^\star$ but $\theta < 0$, the lag does not beat that power of $n$."""
    return beats_a_power(model, budget, factor=1.1)


@claim.check(on=LINES, needs=[lv.on_a_line], evidence="law")
def distance_to_limit(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""$X_{T_n}$ ends up as far from $\nu^\star$ as $\nu_{a_n}$ is."""
    x, s = from_the_trap(model, budget)
    late = slice(-4, None)
    ideal = [lv.w1(lv.gibbs(model, a), lv.limit_law(model)) for a in s.levels[late]]
    fit = lv.agreement(s.n[late], x.to_limit[late], ideal, ("$n$", LIMIT), scale=ideal)
    return fit.given(s.settings).within(0, margin=0.02)


@claim.check(on=["tilted_wells"], fixed=True, evidence="law")
def order_in_the_level(model: lv.Model, budget: lv.Budget, factor: float = 1.1) -> lv.Finding:
    r"""On plateaus long enough to reach a small $a_n$, that distance is of order $a_n$."""
    scales = lv.scales(model)
    s = lv.PlateauSchedule.first(model, lv.PlateauCooling(scales.cooling(factor).A, 120), count=7)
    fit = lv.fit_power(s.levels[1:], lv.Plateaus(s, scales.trap).to_limit[1:], ("$a_n$", LIMIT))
    return fit.given(s.settings).within(1, margin=0.02)


@claim.control(on=["tilted_wells"], fixed=True, evidence="law")
def below_the_critical_constant(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    r"""With $A < A^\star$ some mass stays in the trap, however long the plateaus are."""
    return order_in_the_level(model, budget, factor=0.75)


@claim.check(on=LINES, needs=[lv.on_a_line, lv.lipschitz_gradient], evidence="paths")
def paths_follow_the_law(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    """On the first plateaus, simulated paths have the lag that the law gives."""
    scales = lv.scales(model)
    cooling = lv.PlateauCooling(3**0.5 * scales.level, beta=1, time_unit=scales.safe_step)
    s, step = lv.PlateauSchedule.first(model, cooling, count=3), scales.safe_step / 64
    x, count = lv.Plateaus(s, scales.trap), budget.paths(2**17)
    paths = lv.simulate(
        model, cooling, steps=step, start=x.start, times=s.ends, paths=count, seed=budget.seed
    )
    lags = [lv.sample_distance(y, lv.gibbs(model, a)) for y, a in zip(paths, s.levels, strict=True)]
    fit = lv.agreement(s.n, lags, x.lags, LAG, scale=x.lags_before[0])
    return fit.given(s.settings).within(0, margin=0.05)
