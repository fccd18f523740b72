import io

import pytest
from rich.console import Console

from verify.report.terminal import print_changes, print_results, progress
from verify.suite.compare import Change

AWKWARD = "[/bold] :smile: \x1b[2J {0}"


def printed(function, *arguments, width=80):
    console = Console(file=io.StringIO(), width=width)
    function(console, *arguments)
    return console.file.getvalue()


def test_a_row_shows_verdict_prediction_and_measurement(results_of, check_result):
    control = check_result("wrong", role="control", model="bowl", estimate=2, interval=(1.9, 2.1))
    text = printed(print_results, results_of(check_result(model="bowl"), control))
    lines = [" ".join(line.split()) for line in text.splitlines()]
    assert "pass bowl 1 ± 0.1 1.000 ± 0.010" in lines
    assert "pass bowl not 1 ± 0.1 2.00 ± 0.10" in lines
    assert "x ≤ 1" in lines and "slope α" in text


@pytest.mark.parametrize("width", [80, 120])
@pytest.mark.parametrize("verdict", ["fail", "inconclusive", "not_applicable", "error"])
def test_whatever_is_not_a_pass_has_its_reason(results_of, check_result, verdict, width):
    check = check_result(verdict=verdict, reason="a long story " * 20, variant="wide " * 30)
    text = printed(print_results, results_of(check), width=width)
    assert text.count("story") == 20 and "passes" not in text
    assert all(len(line) <= width and line == line.rstrip() for line in text.splitlines())


def test_a_users_text_stays_text(results_of, check_result):
    check = check_result(AWKWARD, claim=AWKWARD, model=AWKWARD, reason=AWKWARD, verdict="fail")

    def log(console):
        with progress(console, 1) as announce:
            announce(check, False)

    report = printed(print_results, results_of(check))
    changes = printed(print_changes, [Change(AWKWARD, AWKWARD)], 1)
    for text, count in (report, 5), (changes, 2), (printed(log), 1):
        assert text.count("[/bold] :smile: \ufffd[2J {0}") == count and "\x1b" not in text
