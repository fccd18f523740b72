import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from verify.errors import InputError
from verify.model.formulas.text import formula_text, parse_formula

x, y = sympy.symbols("x y", real=True)
NAMES = {"x": x, "y": y}


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("-x^2", -(x**2)),
        ("2^-x^2", 2 ** (-(x**2))),
        ("2^3^2", 512),
        ("x**2/2*y", x**2 * y / 2),
        ("1 - x - y", 1 - x - y),
        ("x/y/2", x / (2 * y)),
        ("x*-y^2", -x * y**2),
        ("0.1 + .2 + 3e-1", sympy.Rational(3, 5)),
        ("ln(x) + arctan(y)", sympy.log(x) + sympy.atan(y)),
        ("pi + π + e", 2 * sympy.pi + sympy.E),
        ("x² − 2·y¹⁰ + x⁻¹", x**2 - 2 * y**10 + 1 / x),
        ("2ˣ × y^½", 2**x * sympy.sqrt(y)),
        ("√(1 + x²)", sympy.sqrt(1 + x**2)),
        ("e^{-x^2} * [x + 1]", sympy.exp(-(x**2)) * (x + 1)),
        ("x\u00a0+\n  y", x + y),
        (0.15, sympy.Rational(3, 20)),
        (sympy.Symbol("x") * 0.5, x / 2),
    ],
)
def test_a_formula_means_what_a_mathematician_means(text, meaning):
    assert parse_formula(text, NAMES) == meaning


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2x", r"write 2\*x"),
        ("2(x + 1)", r"write 2\*\("),
        ("x/2 + 3 cos(x)/2", r"write 3\*cos$"),
        ("xy", r"write x\*y"),
        ("sin x", "needs brackets"),
        ("sqr(x)", "did you mean 'sqrt'"),
        ("z", "declare it"),
        ("0,5*x", "decimals with a point"),
        ("V(x) = x^2", "right-hand side"),
        ("(x + 1", "closing"),
        ("x +", "ends too early"),
        (" ", "empty"),
        ("x.real", "unexpected"),
        ("1/0", "divides by zero"),
        ("sqrt(-1)", "not real"),
        (float("nan"), "not a finite number"),
        (True, "expected a formula"),
        ("9^9^9", "limit"),
        ("((9^99)^99)^99", "limit"),
        ("exp(exp(exp(100)))", "limit"),
        ("1e999999999", "limit"),
        pytest.param("(" * 500 + "x" + ")" * 500, "nested", id="brackets"),
        pytest.param("x" + "^x" * 5000, "nested", id="tower"),
        pytest.param("*".join(f"(x - {i})" for i in range(30)), "factors", id="product"),
        pytest.param("x+" * 60_000, "longer", id="length"),
    ],
)
def test_a_bad_formula_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_formula(text, NAMES)


def test_reading_a_formula_runs_no_code(tmp_path):
    mark = tmp_path / "mark"
    with pytest.raises(InputError):
        parse_formula(f"open({str(mark)!r}, 'w')", NAMES)
    assert not mark.exists()


def test_a_long_decimal_exponent_is_not_rooted_exactly():
    assert float(parse_formula("12^0.123456789", {})) == pytest.approx(12**0.123456789, rel=1e-15)


TEXTS = st.recursive(
    st.sampled_from(["x", "y", "2", "0.25", "pi", "e"]),
    lambda inner: st.one_of(
        st.builds("{} {} {}".format, inner, st.sampled_from("+-*"), inner),
        st.builds("{}({})".format, st.sampled_from(["-", "sin", "tanh", ""]), inner),
        st.builds("({})^2".format, inner),
        st.builds("{}/sqrt(1 + ({})^2)".format, inner, inner),
    ),
    max_leaves=6,
)


@settings(max_examples=50)
@given(TEXTS)
def test_the_parser_agrees_with_sympy_and_reads_its_own_output(text):
    ours = parse_formula(text, NAMES)
    theirs = sympy.parse_expr(text.replace("^", "**"), NAMES | {"e": sympy.E})
    for expression in (theirs, parse_formula(formula_text(ours), NAMES)):
        assert abs(float((ours - expression).subs({x: 0.3, y: -0.8}))) < 1e-9


@given(st.text("x2.e+-*/^() ²½,sin", max_size=12))
def test_any_text_is_read_or_refused(text):
    try:
        assert isinstance(parse_formula(text, NAMES), sympy.Expr)
    except InputError as error:
        assert str(error)
