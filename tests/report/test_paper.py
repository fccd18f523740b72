import re
import subprocess

import pytest

from verify.errors import VerifyError
from verify.report import paper


@pytest.fixture(scope="module")
def sources(results):
    return paper.sources(results)


def test_the_appendix_compiles_with_every_figure_and_no_bitmap_font(sources, program):
    program("pdflatex")
    pdf = paper.compile_pdf(sources)
    text = subprocess.check_output([program("pdftotext"), "-", "-"], input=pdf).decode()
    assert text.count("Figure ") == sum(path.startswith("figures/") for path in sources) > 0
    assert sorted(set(re.findall(r"Table (\d+)\.", text))) == list("1234567")
    for words in ("arXiv:2109.11669", "independent", "Notation and method", "Sharply"):
        assert words in text
    assert b"Type 3" not in subprocess.check_output([program("pdffonts"), "-"], input=pdf)


def test_without_tex_the_message_says_what_to_install(sources, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(paper.TexMissing, match="texlive-latex-recommended"):
        paper.compile_pdf(sources)


def test_a_failed_compilation_gives_the_cause(program):
    program("pdflatex")
    with pytest.raises(VerifyError, match="Undefined control sequence"):
        paper.compile_pdf({"appendix.tex": rb"\nonsense"})
