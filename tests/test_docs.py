"""The manual's examples run, and its links, names and ids exist."""

import re
import shutil
from pathlib import Path

import pytest

import verify as lv
from verify.model.files import parse_model
from verify.suite.tasks import plan

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), flags=re.M | re.S)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pages_with("python")
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks(page, "python"):
        exec(block, names)
    assert names["lv"] is lv


@pages_with("toml")
def test_the_model_files_load(page):
    for block in blocks(page, "toml"):
        assert len(lv.landscape(parse_model(block.encode(), "example.toml")).minima) >= 1


def test_every_link_leads_to_a_file_and_a_heading():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", text_of(target), flags=re.M)
                slugs = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
                assert anchor in slugs, f"{page.name}: {path}#{anchor}"


def test_the_reference_names_everything_public():
    words = set(re.findall(r"\w+", text_of(ROOT / "docs/python.md")))
    assert set(lv.__all__) <= words


def test_the_map_of_the_slides_names_every_check_and_no_other():
    sections = re.split(r"^### `(\w+)`", text_of(ROOT / "docs/claims.md"), flags=re.M)
    mapped = {
        (claim, check)
        for claim, body in zip(sections[1::2], sections[2::2], strict=True)
        for cell in re.findall(r"\| ([^|]*) \|$", body.split("\n## ")[0], flags=re.M)
        for check in re.findall(r"`(\w+)`", cell)
    }
    assert mapped == {tuple(task.id.split("/")[:2]) for task in plan()}


def test_the_example_claim_is_shown_as_it_is():
    assert text_of(ROOT / "examples/my_claim.py") in blocks(ROOT / "docs/own-claims.md", "python")


def test_no_page_holds_a_placeholder():
    for page in PAGES:
        prose = re.sub(r"```.*?```|`[^`]*`", "", text_of(page), flags=re.S)
        assert not re.findall(r"\b[A-Z]+_[A-Z]{2,}\b", prose), page.name
