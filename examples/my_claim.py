"""A claim of one's own. Run it with `langevin-verify run examples/my_claim.py`."""

import verify as lv

claim = lv.Claim(
    title="The speed of concentration",
    statement=r"$W_1(\nu_a, \nu^\star) \asymp a$ as $a \to 0$.",
    needs=[lv.nondegenerate_minima, lv.at_most_planar],
)


def fitted_order(model: lv.Model, budget: lv.Budget) -> lv.Measurement:
    levels = lv.scales(model).small_noise_levels(budget.points)
    distances = [lv.w1(lv.gibbs(model, a), lv.limit_law(model)) for a in levels]
    return lv.fit_power(levels, distances, ("$a$", r"$W_1(\nu_a, \nu^\star)$"))


@claim.check(on=["tilted_wells", "my_model.toml"], evidence="law")
def order(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    """The distance is of order $a$."""
    return fitted_order(model, budget).within(1, margin=0.02)


@claim.control(on=["tilted_wells"], evidence="law")
def order_two(model: lv.Model, budget: lv.Budget) -> lv.Finding:
    """The same criterion rejects the order $a^2$."""
    return fitted_order(model, budget).within(2, margin=0.02)
