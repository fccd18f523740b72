from pathlib import Path

import pytest

from verify.suite import journal
from verify.suite.folder import Folder
from verify.suite.pool import choose, run_locally
from verify.suite.run import run_tasks
from verify.suite.tasks import plan

NOISY = """
@claim.check(evidence="paths", variants=dict(zip("abcde", range(5))))
def noisy(budget, variant):
    print("chatter")
    matrix = np.random.default_rng(budget.seed).normal(size=(300, 300))
    return one(1 + (matrix @ matrix).mean() / 10 + hash("text") % 97 / 1e4)
"""


def test_the_numbers_do_not_depend_on_the_jobs_or_the_order(claim_file, tmp_path):
    tasks = plan([claim_file(NOISY)])
    with Folder.locked(tmp_path / "out") as folder:
        alone = [result.estimate for result in run_tasks(tasks, folder, jobs=1)]
        shared = [result.estimate for result in run_tasks(tasks[::-1], folder, jobs=2)]
    assert alone == shared[::-1] and len(set(alone)) == 5


def test_a_crash_costs_its_own_check_alone(claim_file, tmp_path):
    checks = """
    @claim.check(evidence="law", variants={
        "before": one, "killed": lambda: os.kill(os.getpid(), 9), "exits": lambda: os._exit(0),
        "asks": input, "interrupts": lambda: exec("raise KeyboardInterrupt"), "after": one})
    def risky(budget, act):
        return act()
    """
    with Folder.locked(tmp_path / "out") as folder:
        results = run_tasks(plan([claim_file(checks)]), folder, jobs=1)
    assert [result.verdict for result in results] == ["pass", *["error"] * 4, "pass"]
    assert "died (Killed" in results[1].reason


def test_a_worker_cleans_up_after_its_last_check(claim_file, tmp_path):
    checks = """
    @claim.check(evidence="law")
    def tidy(budget):
        import atexit
        atexit.register(pathlib.Path(__file__).with_name("cleaned").touch)
        return one()
    """
    list(run_locally(plan([claim_file(checks)]), 1))
    assert (tmp_path / "cleaned").exists()


@pytest.mark.parametrize(
    "change", ["nothing", "claim", "model", "profile", "seed", "code", "error"]
)
def test_a_saved_result_is_reused_only_if_nothing_changed(
    claim_file, tmp_path, monkeypatch, change
):
    def task(note="", potential="x^2", **options):
        (tmp_path / "bowl.toml").write_text(f'potential = "{potential}"')
        checks = f"@claim.check(evidence='law', on=['bowl.toml'])\ndef f(model, budget): ...{note}"
        return plan([claim_file(checks)], **options)[0]

    changes = {
        "claim": {"note": "  # edited"},
        "model": {"potential": "2*x^2"},
        "profile": {"profile": "full"},
        "seed": {"seed": 1},
    }
    saved = task().result("error" if change == "error" else "pass", "")
    with Folder.locked(tmp_path / "out") as folder:
        journal.remember(folder, task(), saved)
        if change == "code":
            monkeypatch.setattr(journal, "code_digest", lambda: "other")
        recalled = journal.recall(folder, task(**changes.get(change, {})))
    assert recalled == (saved if change == "nothing" else None)


def test_only_resume_reuses_and_it_recomputes_a_damaged_entry(claim_file, tmp_path):
    tasks = plan([claim_file(NOISY)])

    def reused(**options):
        flags = []
        with Folder.locked(tmp_path / "out") as folder:
            run_tasks(tasks, folder, jobs=1, announce=lambda _, flag: flags.append(flag), **options)
        return sum(flags)

    assert (reused(resume=True), reused()) == (0, 0)
    next(Path(tmp_path).rglob("journal/*.json")).write_text('{"inputs": ')
    assert reused(resume=True) == 4


def test_a_worker_prefers_its_own_models_then_new_ones(claim_file):
    models = "on=['single_well', 'twin_wells', 'flat_well']"
    tasks = plan([claim_file(f"@claim.check(evidence='law', {models})\ndef f(model, budget): ...")])
    theirs, _, mine = (task.model for task in tasks)
    assert [choose(tasks[:count], {mine}, {mine, theirs}) for count in (3, 2, 1)] == [2, 1, 0]
