import socket
import subprocess
from pathlib import Path

from verify.suite.provenance import checkout, provenance
from verify.suite.tasks import plan


def test_provenance_has_the_formulas_but_no_host_or_folder(claim_file, tmp_path):
    (tmp_path / "bowl.toml").write_text('potential = "k*x^2"\n[parameters]\nk = 3')
    tasks = plan([claim_file("@claim.check(evidence='law', on=['bowl.toml'])\ndef f(m, b): ...")])
    origin = provenance(tasks, "quick", 7)
    bowl = origin.models["bowl"]
    assert (bowl.source, bowl.potential.replace("**", "^")) == ("bowl.toml", "3*x^2")
    redirected = plan([str(tasks[0].claim.path)], ["twin_wells", str(tmp_path / "bowl.toml")])
    assert provenance(redirected, "quick", 7).chosen_models == ["twin_wells", "bowl.toml"]
    assert origin.chosen_models == []
    for private in tmp_path.name, str(Path.home()), f'"{socket.gethostname()}"':
        assert private not in origin.model_dump_json()


def test_the_commit_is_that_of_the_packages_own_checkout(tmp_path):
    def git(*arguments):
        settings = "-c", "user.name=a", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=0"
        return subprocess.check_output(["git", *settings, *arguments], cwd=tmp_path, text=True)

    (tmp_path / "verify").mkdir()
    git("init", "--quiet")
    git("commit", "--allow-empty", "--no-verify", "-m", "first")
    commit = git("rev-parse", "HEAD").strip()
    assert checkout(tmp_path) == (commit, False)
    (tmp_path / "verify/new.py").touch()
    assert checkout(tmp_path) == (commit, True)
    # An environment inside somebody's repository is no checkout of ours.
    (tmp_path / "site-packages").mkdir()
    assert checkout(tmp_path / "site-packages") == (None, None)
