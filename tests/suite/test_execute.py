import pytest

from verify.suite.execute import execute, publishable
from verify.suite.tasks import plan


@pytest.fixture
def outcome(claim_file):
    def run(body, role="check", where="", options=""):
        arguments = "model, budget" if "on=" in where else "budget"
        checks = f"@claim.{role}(evidence='law', {where})\ndef f({arguments}):\n    {body}"
        (task,) = plan([claim_file(checks, options=options)])
        return execute(task)

    return run


@pytest.mark.parametrize(
    ("value", "as_claim", "as_control"),
    [(1.0, "pass", "fail"), (2.0, "fail", "pass"), (1.1, "inconclusive", "inconclusive")],
)
def test_a_control_passes_only_when_rejected(outcome, value, as_claim, as_control):
    assert outcome(f"return one({value}, 0.05)").verdict == as_claim
    assert outcome(f"return one({value}, 0.05)", "control").verdict == as_control


def test_the_result_holds_the_interval_and_what_blocks_a_decision(outcome):
    result = outcome("return one(1, 0.5)")
    assert (result.estimate, result.interval) == (1, (0.5, 1.5))
    assert result.error_budget == {"grid": 0.5} and "grid error dominates" in result.reason


@pytest.mark.parametrize(
    ("body", "verdict", "reason"),
    [
        ("raise lv.Unresolved('too fine')", "inconclusive", "too fine"),
        ("return 1 / 0", "error", "ZeroDivisionError: division by zero (mine.py, line 11)"),
        ("raise SystemExit(0)", "error", "SystemExit"),
        ("return True", "error", "returned bool instead of a finding"),
        ("return one().measurement.given(A=np.inf).at_most(2)", "error", "cannot be recorded"),
        ("return one().measurement.along('A', np.nan).at_most(2)", "error", "cannot be recorded"),
    ],
)
def test_what_goes_wrong_becomes_a_verdict(outcome, body, verdict, reason):
    result = outcome(body)
    assert result.verdict == verdict and reason in result.reason


def test_the_first_objection_wins_and_controls_escape_the_claims_needs(outcome):
    shared = "needs=[lv.Requirement('luck', lambda model: model.name + ' has none')]"
    own = "on=['single_well'], needs=[lv.Requirement('time', lambda model: 'too late')]"
    result = outcome("1 / 0", "check", own, shared)
    assert (result.verdict, result.reason) == ("not_applicable", "needs luck: single_well has none")
    assert outcome("1 / 0", "control", own, shared).reason == "needs time: too late"
    assert outcome("return one(2)", "control", "on=['single_well']", shared).verdict == "pass"


def test_an_error_names_no_folder(outcome, tmp_path):
    result = outcome("open(pathlib.Path(__file__).with_name('data.csv'))")
    assert "'data.csv'" in result.reason and tmp_path.name not in result.reason


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("no file '/home/Ann Lee/my data/x.csv' here", "no file 'x.csv' here"),
        (r"no file 'C:\\Users\\ann\\x.csv'", "no file 'x.csv'"),
        ("cannot import f (/home/ann/lib/m.py)", "cannot import f (m.py)"),
        ("/home/ann/m.toml: bad", "m.toml: bad"),
        ("1/2 of a/b, or (x + 1)/2/y / 3", "1/2 of a/b, or (x + 1)/2/y / 3"),
        ("V'/σ/2 is odd", "V'/σ/2 is odd"),
        ("two\nlines \udcff", "two lines ?"),
    ],
)
def test_folders_are_removed_but_fractions_are_kept(message, expected):
    assert publishable(message) == expected
