"""`pytest -m claims` runs each check of the built-in claims as a test."""

import pytest

from verify.suite.execute import execute
from verify.suite.pool import usual_jobs
from verify.suite.tasks import plan


@pytest.mark.claims
@pytest.mark.parametrize("task", plan(), ids=lambda task: task.id)
def test_the_check_passes(task):
    result = execute(task, usual_jobs())
    if result.verdict == "not_applicable":
        pytest.xfail(result.reason)
    assert result.verdict == "pass", f"{result.reason}: {result.interval}, {result.criterion}"
