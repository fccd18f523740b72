import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from verify.errors import InputError
from verify.suite.results import read_results


@pytest.fixture
def read(tmp_path):
    def read_bytes(contents):
        (tmp_path / "results.json").write_bytes(contents)
        return read_results(tmp_path / "results.json")

    return read_bytes


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
@given(value=st.floats(allow_nan=False, allow_infinity=False), reason=st.text())
def test_results_survive_their_file_exactly(read, results_of, check_result, value, reason):
    results = results_of(check_result(estimate=value, reason=reason, parameters={"t": (0, value)}))
    assert read(results.to_json()) == results


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_results_saved_by_windows_tools_read_the_same(read, results_of, check_result, encoding):
    results = results_of(check_result())
    assert read(results.to_json().decode().encode(encoding)) == results


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[: len(text) // 2], "truncated"),
        (lambda text: b"", "truncated"),
        (lambda text: b"\x89PNG\xff", "not JSON"),
        (lambda text: b"[" * 100_000, "not JSON"),
        (lambda text: b"[1, 2]", "not a results file"),
        (lambda text: b'{"benchmarks": []}', "not a results file"),
        (lambda text: b'{"format": 2}', "newer format 2"),
        (lambda text: b'{"format": 1}', "provenance: Field required"),
        (lambda text: text.replace(b'"pass"', b'"fine"'), "checks.0.verdict"),
        (lambda text: text.replace(b'"estimate": 1.0', b'"estimate": NaN'), "finite number"),
        (lambda text: text.replace(b'"margin": 0.1', b'"margin": NaN'), "finite number"),
        (lambda text: text.replace(b'"name": "mine"', b'"name": "other"'), "missing from"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(read, results_of, check_result, spoil, message):
    with pytest.raises(InputError, match=message):
        read(spoil(results_of(check_result()).to_json()))


def test_an_id_may_not_occur_twice(read, results_of, check_result):
    data = json.loads(results_of(check_result()).to_json())
    data["checks"] *= 2
    with pytest.raises(InputError, match="occurs twice"):
        read(json.dumps(data).encode())


@pytest.mark.parametrize(
    ("verdicts", "status"),
    [
        (["pass", "not_applicable"], 0),
        (["pass", "error", "fail"], 1),
        (["pass", "inconclusive"], 3),
        (["pass", "error"], 3),
        (["not_applicable"], 3),
        ([], 3),
    ],
)
def test_only_passes_give_the_status_zero(results_of, check_result, verdicts, status):
    assert results_of(*(check_result(v, verdict=v) for v in verdicts)).exit_status == status
