import logging
import random
from xml.etree import ElementTree

import pytest

from verify.report.figures.lettering import letter
from verify.report.typeset import expression, latex, mathml, symbols
from verify.report.typeset.prose import Code, closed, literal, pieces, plain

COMMANDS = [
    *symbols.SYMBOLS,
    *symbols.ALIASES,
    *symbols.FUNCTIONS,
    *symbols.ACCENTS,
    *symbols.FONTS,
]
VOCABULARY = [
    *(f"$a {command}{{X}}{{y}}_1$" for command in sorted(COMMANDS)),
    *(f"{character} ${character}$" for character in symbols.SOURCES),
    r"$\sqrt{\frac12} \operatorname{div} D \text{ if 5% <é> } \left\| x'^2 \right.$ W₁ Ȳ ℝ² ½ X̄",
    "".join(map(chr, range(0x180))).replace("$", ""),
]


def jumbles(count):
    """Prose as a careless or a hostile author might type it."""
    rng = random.Random(0)
    parts = [
        *"{}{}^_^_'xy1 -$`&#%~\"[]é₁²ν̄数\\\n",
        r"\frac",
        r"\bar ",
        r"\sqrt",
        r"\text{a}",
        r"\,",
    ]
    parts += [r"\mathbb ", r"\sum", r"\input", r"\left", r"\log ", r"\lesssim", r"\operatorname{}"]
    return [f"${''.join(rng.choices(parts, k=rng.randint(1, 7)))}$" for _ in range(count)]


def test_the_whole_vocabulary_parses():
    assert [p for p in VOCABULARY[:-1] if any(isinstance(x, Code) for x in pieces(p))] == []


def test_any_prose_compiles_with_amsmath_and_computer_modern_alone(pdflatex):
    sources = [latex.prose(prose) for prose in VOCABULARY + jumbles(4000)]
    assert all(source.isascii() for source in sources)
    status, log = pdflatex("\n\n".join(sources))
    assert status == 0, log[log.find("\n!") :][:600]
    assert "Missing character" not in log
    assert "pk>" not in log  # a bitmap font


def test_any_prose_can_be_lettered_in_a_figure(caplog):
    with caplog.at_level(logging.WARNING):
        assert all(
            letter(prose).width >= 0 for prose in ["", " ", r"$\,^1$", *VOCABULARY, *jumbles(600)]
        )
    assert caplog.messages == []


def test_any_prose_is_well_formed_markup_of_mathematics_alone():
    for prose in [*VOCABULARY, *jumbles(2000), r"<b> $\text{<b>}$ `<b>`"]:
        markup = str(mathml.prose(prose)).replace("<wbr>", "")
        tags = {element.tag for element in ElementTree.fromstring(f"<mrow>{markup}</mrow>").iter()}
        assert all(tag == "code" or tag.startswith("m") for tag in tags)


@pytest.mark.parametrize("source", [r"$\frac{1$", "$a_b_c$", r"$\input{x}$", "$}$", r"$\sqrt[3]x$"])
def test_a_malformed_formula_is_shown_as_it_was_typed(source):
    assert pieces(source) == (Code(source),)


def test_deep_nesting_is_malformed_and_not_a_crash():
    assert isinstance(pieces("$" + "{" * 5000 + "}" * 5000 + "$")[0], Code)


def test_literal_text_is_never_read_as_mathematics(hostile_name):
    for text in (hostile_name, r"$x$ \$ `y` \\"):
        assert plain(literal(text)) == text


def test_a_stray_dollar_does_not_swallow_the_next_formula():
    assert plain(closed("5$ or") + r" $\nu$") == "5$ or ν"


@pytest.mark.parametrize(
    ("prose", "written"),
    [
        ("W₁ ≤ ν", r"W${{}_{1}}$ ${\leq}$ ${\nu}$"),
        ("$1.9×10⁻²⁵$", r"$1.9\times10^{-25}$"),
        (r"$\bar Y_t \le e^x$", r"$\bar{Y}_{t}\leq e^{x}$"),
        ("Pagès --jobs", r"Pag\`{e}s -{}-{}jobs"),
    ],
)
def test_unicode_becomes_latex(prose, written):
    assert latex.prose(prose) == written


def test_prose_reads_as_plain_text():
    assert plain(r"$W_1(\nu_a, \nu^\star) \asymp a \log t^{-2}$") == "W₁(νₐ, ν*) ≍ a log t⁻²"


@pytest.mark.parametrize(
    ("formula", "text"),
    [
        (r"\tfrac{a^2}{2} \sum_j D_{ij}", "(a²/2) ∑ⱼ Dᵢⱼ"),
        (r"\tfrac12 \operatorname{div} D", "½ div D"),
        (r"x = \frac{a}{b} + 1", "x = a/b + 1"),
        (r"2\frac15", "2(1/5)"),
        (r"\frac{a}{b}^2", "(a/b)²"),
        (r"\sqrt{\frac{a}{b}}", "√(a/b)"),
    ],
)
def test_a_fraction_in_plain_text_has_one_reading(formula, text):
    assert plain(f"${formula}$") == text


@pytest.mark.parametrize(
    ("source", "formula"),
    [
        ("-2*sqrt(x10^2 + 1/4)", r"-2\,\sqrt{x_{10}^{2} + 1/4}"),
        ("a - (b - c)/(2*d)", r"a - (b - c)/(2\,d)"),
        ("-3*x*y/10 - -1/2", r"-3\,x\,y/10 - (-1/2)"),
        ("a/2*theta*3", r"(a/2)\,θ \cdot 3"),
        ("(-x)^(3/2) + (x^2)^y", "(-x)^{3/2} + (x^{2})^{y}"),
        ("tanh(rate)", r"\operatorname{tanh}(\mathit{rate})"),
    ],
)
def test_a_models_formula_is_set_as_mathematics(source, formula):
    assert expression.as_prose(source) == f"${formula}$"


@pytest.mark.parametrize(
    "source", [r"\input{x}", "f(x, y)", f"sqrt({'x+' * 60}1)", "x+" * 5000 + "1"]
)
def test_a_models_formula_that_cannot_be_set_stays_code(source):
    assert pieces(expression.as_prose(source)) == (Code(source),)
