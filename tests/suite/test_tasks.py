from pathlib import Path

import pytest

from verify.errors import InputError
from verify.suite.sources import built_in, claim_of, find, find_claims
from verify.suite.tasks import describe, plan

THREE_KINDS = """
@claim.check(evidence="law", on=["single_well", "twin_wells"], variants={"low": 1, "high": 2})
def roaming(model, budget, variant):
    '''It goes
    anywhere.'''

@claim.check(evidence="law", on=["single_well"], fixed=True)
def particular(model, budget): ...

@claim.control(evidence="symbolic")
def free(budget): ...
"""
FREE = "@claim.check(evidence='law')\ndef free(budget): ...\n"


def test_a_check_expands_over_its_models_and_variants(claim_file):
    tasks = plan([claim_file(THREE_KINDS)])
    assert [task.id for task in tasks] == [
        "mine/roaming/single_well/low",
        "mine/roaming/single_well/high",
        "mine/roaming/twin_wells/low",
        "mine/roaming/twin_wells/high",
        "mine/particular/single_well",
        "mine/free/generic",
    ]
    assert tasks[0].blank.description == "It goes anywhere."


def test_given_models_redirect_only_the_checks_that_can_move(claim_file):
    tasks = plan([claim_file(THREE_KINDS)], ["flat_well", "flat_well"])
    assert [t.id for t in tasks] == ["mine/roaming/flat_well/low", "mine/roaming/flat_well/high"]


def test_a_seed_depends_on_the_run_and_the_id_alone(claim_file):
    def seeds(*models, seed=0):
        return {t.id: t.budget.seed for t in plan([claim_file(THREE_KINDS)], models, seed=seed)}

    assert seeds("twin_wells").items() <= seeds().items()
    both = [*seeds().values(), *seeds(seed=1).values()]
    assert len(set(both)) == 12 and all(0 <= seed < 2**63 for seed in both)


def test_a_model_file_is_found_beside_its_claim(claim_file, tmp_path):
    (tmp_path / "bowl.toml").write_text('potential = "x^2"')
    (task,) = plan([claim_file("@claim.check(evidence='law', on=['bowl.toml'])\ndef f(m, b): ...")])
    assert (task.id, task.model.contents) == ("mine/f/bowl", b'potential = "x^2"')


def test_a_claim_follows_those_that_it_uses(claim_file):
    files = [claim_file(FREE, "a", "uses=['b', 'absent']"), claim_file(FREE, "b")]
    assert [source.name for source in find_claims(files)] == ["b", "a"]
    claim_file(FREE, "b", "uses=['a']")
    with pytest.raises(InputError, match="in a circle"):
        find_claims(files)


def test_built_in_claims_use_only_earlier_built_in_claims():
    sources = find_claims()
    assert {source.name for source in sources} == set(built_in("claim"))
    for position, source in enumerate(sources):
        assert set(claim_of(source).uses) <= {earlier.name for earlier in sources[:position]}


def test_an_erratum_lists_its_evidence(claim_file):
    checks = """
    slip = lv.Erratum("misprint", "$a$", "$b$", "why")
    @claim.erratum(slip, evidence="symbolic")
    def printed(budget): ...
    """
    (task,) = plan([claim_file(checks + FREE.replace("\n", "\n    "))])[:1]
    (erratum,) = describe(task.claim, [task]).errata
    assert erratum.checks == ["mine/printed/generic"]


@pytest.mark.parametrize(
    ("checks", "message"),
    [
        ("", "there is no check"),
        ("claim = 3", "must define `claim"),
        ("1 / 0", r"ZeroDivisionError.*mine.py, line 9"),
        ("def (", r"SyntaxError.*mine.py, line 9"),
        ("raise SystemExit(0)", "cannot load mine.py"),
        (FREE + FREE, "2 checks have the id mine/free/generic"),
        (FREE.replace("'law'", "'laws'"), "mine.py: evidence: Input should be"),
        (FREE.replace("(budget)", "(model, budget)"), r"must take the arguments \(budget\)"),
        (FREE.replace("'law'", "'law', on='twin_wells'"), "`on` takes a list"),
        (FREE.replace("'law'", "'law', variants=[1, 2]"), "`variants` takes a dict"),
        (FREE.replace("'law'", "'law', needs=['coercive']"), "`needs` takes a list"),
        (FREE + "claim.uses = 'domino'", "`uses` takes a list"),
        (FREE + "claim.errata = ['typo']", "`errata` takes a list"),
        (FREE + "claim.slide = 12", "slide: Input should be a valid string"),
        ("claim.check(evidence='law')(3)", "a check is a function"),
    ],
)
def test_a_badly_written_claim_is_refused_with_the_cause(claim_file, checks, message):
    with pytest.raises(InputError, match=message):
        plan([claim_file(checks)])


def test_an_unknown_name_suggests_the_nearest(claim_file):
    with pytest.raises(InputError, match="Did you mean twin_wells"):
        find("model", "twin_well")
    path = claim_file(FREE, "my_claim")
    with pytest.raises(InputError, match=r"Did you mean .*my_claim\.py"):
        find("claim", path.removesuffix(".py"))


@pytest.mark.parametrize("given", ["", ".", "/", "no/such/folder.toml", "x" * 5000])
def test_what_is_no_file_is_refused(given):
    with pytest.raises(InputError):
        find("model", given)


def test_different_files_may_not_share_a_name(claim_file, tmp_path):
    (tmp_path / "twin_wells.toml").write_text('potential = "x^2"')
    with pytest.raises(InputError, match="two models are named twin_wells"):
        plan([claim_file(THREE_KINDS)], ["twin_wells", str(tmp_path / "twin_wells.toml")])


def test_a_claim_saved_on_windows_loads_and_leaves_nothing_beside_it(claim_file, tmp_path):
    path = Path(claim_file(FREE))
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert len(plan([str(path)])) == 1
    assert list(tmp_path.iterdir()) == [path]
