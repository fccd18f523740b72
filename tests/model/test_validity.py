import pytest

import verify as lv
from verify.model.validity import check_model


def model(potential):
    return lv.Model(potential, variables=["x", "y"] if "y" in potential else ["x"])


@pytest.mark.parametrize(
    ("potential", "message"),
    [
        ("abs(x)", "not smooth"),
        ("sqrt(x^2)", "not smooth"),
        ("x^2 + log(x)", "log.* at x = 0"),
        ("x^2 + 1/(x - 700)", "at x = 700"),
        ("x^2 + 1/(x^2 - 2)^2", "at x = -?1.41421"),
        ("x^2 + tan(x)", "at x = -?1.5708"),
        ("x^2 + sqrt(1 + sin(x))", "sqrt"),
        ("x^2 + asin(x)", "asin"),
        ("x^2 + y^2 + sqrt((x - 1.1)^2 + (y - x^2)^2)", r"at \(x, y\) = \(1.1, 1.21\)"),
        ("x^3", "no finite mass.*x → −∞"),
        ("-x^2", "no finite mass"),
        ("cos(x)", "no finite mass"),
        ("1 - exp(-x^2)", "no finite mass"),
        ("sqrt(1 + x^2) - x", r"x → \+∞"),
        ("log(log(3 + x^2))", "no finite mass"),
        ("y^2", "does not depend on x"),
        ("(x - 2*y)^2", "no finite mass"),
        ("(x - 0.37*y)^4", "no finite mass"),
        ("x^2*y^2", "no finite mass"),
    ],
)
def test_a_potential_that_is_not_smooth_or_has_no_gibbs_law_is_refused(potential, message):
    with pytest.raises(lv.InputError, match=f"^potential: .*{message}"):
        lv.landscape(model(potential))


@pytest.mark.parametrize(
    "potential",
    [
        "log(1 + x^2)",
        "-log(exp(-x^2) + exp(-(x - 30)^2))",
        "x^2 + log(2 + sin(x))",
        "x^2 + 1/(x^2 - 2*x + 1.000001)",
        "x^2 + exp(exp(x))",
        "x^2 + asin(tanh(x)/2)",
        "sqrt(1e-12 + (x - 1000)^2)",
        "x^2 + y^2 + 1/(1 + x^2 + x*y + y^2)",
    ],
)
def test_a_smooth_confining_potential_is_accepted(potential):
    assert check_model(model(potential)) is None
