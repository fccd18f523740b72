"""Newton's σ frees the cost of a descent from the condition number.

Every chain starts on the flattest axis of a valley, takes an eighth of its own largest stable step,
and runs until E V has fallen a hundredfold. The valleys are the subject, so no check takes a model.
"""

from __future__ import annotations

import numpy as np

import verify as lv

claim = lv.Claim(
    title="Preconditioning",
    statement=(
        r"$\sigma\sigma^\top \approx (\nabla^2 V)^{-1}$ is a good choice: the steps needed grow "
        r"like the condition number $\kappa$ with $\sigma = I$, and not at all with Newton's."
    ),
    slide="Multiplicative noise",
)

IDENTITY, NEWTON, HESSIAN = 0, -1, 1  # the power of ∇²V that makes D
CHOICES = {"identity": IDENTITY, "newton": NEWTON}
AXES = (r"$\kappa$", "steps needed")


def descents(
    count: int, power: int, dimension: int = 2, bend: float = 0.0
) -> tuple[lv.Array, list[lv.Descent]]:
    conditions = np.geomspace(10, 1000, count)
    return conditions, [lv.Descent(lv.Valley(k, power, dimension, bend)) for k in conditions]


@claim.check(evidence="symbolic")
def newton_inverts_the_hessian(budget: lv.Budget) -> lv.Finding:
    r"""In a bent valley, Newton's $\sigma(x)$ gives $D \nabla^2 V = I$ at every point."""
    model = lv.Valley(100, NEWTON, bend=2).model
    residual = list(model.diffusion * model.hessian - model.hessian.eye(2))
    return lv.measurement(lv.residual_size(residual, model), r"$D \nabla^2 V - I$").vanishes()


@claim.check(evidence="law", variants=CHOICES)
def growth_with_condition(budget: lv.Budget, power: int) -> lv.Finding:
    r"""With $D = (\nabla^2 V)^p$, the fastest mode limits the step and the slowest one sets the
    time, so the steps needed grow like $\kappa^{1 + p}$.
    """
    conditions, chains = descents(budget.points, power)
    needed = [chain.steps_needed() for chain in chains]
    return lv.fit_power(conditions, needed, AXES).within(1 + power, margin=0.02)


@claim.control(evidence="law")
def hessian_for_its_inverse(budget: lv.Budget) -> lv.Finding:
    r"""$D = \nabla^2 V$ adapts to $V$ too, but squares the condition number."""
    conditions, chains = descents(budget.points, HESSIAN)
    needed = [chain.steps_needed() for chain in chains]
    return lv.fit_power(conditions, needed, AXES).within(0, margin=0.02)


@claim.check(evidence="paths", variants=CHOICES)
def growth_in_a_bent_valley(budget: lv.Budget, power: int) -> lv.Finding:
    r"""The same where $\nabla^2 V$ triples along the way, and Newton's $\sigma(x)$ follows it."""
    conditions, chains = descents(budget.pick(4, 8), power, bend=2)
    needed = [chain.steps_needed(budget.paths(512), budget.seed) for chain in chains]
    return lv.fit_power(conditions, needed, AXES).within(1 + power, margin=0.05)


@claim.check(evidence="paths", variants=CHOICES)
def growth_in_fifty_dimensions(budget: lv.Budget, power: int) -> lv.Finding:
    """The same for a quadratic $V$ in $d = 50$."""
    conditions, chains = descents(budget.pick(4, 8), power, dimension=50)
    needed = [chain.steps_needed(budget.paths(256), budget.seed) for chain in chains]
    return lv.fit_power(conditions, needed, AXES).within(1 + power, margin=0.05)


@claim.check(evidence="paths")
def newton_makes_the_valley_round(budget: lv.Budget) -> lv.Finding:
    r"""With $\sigma\sigma^\top \nabla^2 V = I$, each step turns $E V$ into
    $(1 - \gamma)^2 E V + \gamma a^2 d / 2$, whatever $\kappa$. $\sigma^\top\sigma$ would not.
    """
    d, condition = 50, 100
    chain = lv.Descent(lv.Valley(condition, NEWTON, d))
    n = np.arange(2, 26, 2)
    kept = (1 - chain.step) ** (2 * n)
    expected = kept * chain.height + (1 - kept) * chain.a**2 * d / (4 - 2 * chain.step)
    measured = chain.mean_height(n, budget.paths(8192), budget.seed)
    misfit = lv.agreement(n, measured, expected, ("$n$", "$E V$"), scale=expected)
    return misfit.given({r"$\kappa$": condition}, d=d).within(0, margin=0.03)
