import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent
GROUPS = {"run": ["setup"], "dev": ["setup", "dev"], "bench": ["setup", "dev", "peers"]}


def pins(name):
    lines = (ROOT / f"requirements/{name}.txt").read_text().splitlines()
    return [Requirement(line) for line in lines]


@pytest.mark.parametrize("name", GROUPS)
def test_the_pins_satisfy_the_project(name):
    """If this fails, run `nox -s pin`."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    groups = [project["dependency-groups"][group] for group in GROUPS[name]]
    pinned = [(pin.name, str(pin.specifier).removeprefix("==")) for pin in pins(name)]
    for group in project["project"]["dependencies"], *groups:
        for wanted in map(Requirement, group):
            versions = [v for package, v in pinned if package == canonicalize_name(wanted.name)]
            assert versions and all(version in wanted.specifier for version in versions), wanted


def test_the_pins_can_share_an_environment_and_hold_no_url():
    run, dev, bench = ({(p.name, p.specifier, p.url) for p in pins(name)} for name in GROUPS)
    assert run <= dev <= bench and not any(url for _, _, url in bench)
