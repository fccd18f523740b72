import errno
import os
from pathlib import Path

import pytest

from verify.errors import InputError
from verify.suite.folder import Folder

OLD = {"results.json": b"old", "tables/a.tex": b"old a", "tables/b.tex": b"old b"}
NEW = {"results.json": b"new", "tables/a.tex": b"new a", "figures/c.pdf": b"new c"}


def publish(path, files, keep=()):
    with Folder.locked(path) as folder:
        folder.stage(files)
        folder.publish(keep)


def contents(path):
    files = [p for p in path.rglob("*") if p.is_file() and ".langevin-verify" not in p.parts]
    return {file.relative_to(path).as_posix(): file.read_bytes() for file in files}


def test_our_stale_files_go_and_the_users_stay(tmp_path):
    publish(tmp_path, OLD)
    (tmp_path / "tables/mine.tex").write_bytes(b"mine")
    publish(tmp_path, NEW)
    assert contents(tmp_path) == NEW | {"tables/mine.tex": b"mine"}


def test_a_file_that_the_user_edited_is_neither_deleted_nor_overwritten(tmp_path):
    publish(tmp_path, OLD)
    edited = {"tables/a.tex": b"edited a", "tables/b.tex": b"edited b"}
    for name, text in edited.items():
        (tmp_path / name).write_bytes(text)
    with pytest.raises(InputError, match=r"will not overwrite.*tables/a\.tex"):
        publish(tmp_path, NEW)
    assert contents(tmp_path) == NEW | edited


def test_a_kept_file_stays_ours(tmp_path):
    publish(tmp_path, OLD)
    publish(tmp_path, {}, keep=["results.json"])
    assert contents(tmp_path) == {"results.json": b"old"}
    publish(tmp_path, NEW)
    assert contents(tmp_path) == NEW


def test_a_folder_serves_one_run_at_a_time(tmp_path):
    with Folder.locked(tmp_path), pytest.raises(InputError, match="another run"):
        publish(tmp_path, NEW)


def failing_at(call, function, error):
    calls = iter(range(1000))

    def wrapped(*arguments):
        if next(calls) == call:
            raise error
        return function(*arguments)

    return wrapped


@pytest.mark.parametrize("call", range(5))
def test_a_full_disk_leaves_the_earlier_report_whole(tmp_path, monkeypatch, call):
    publish(tmp_path, OLD)
    monkeypatch.setattr(os, "fsync", failing_at(call, os.fsync, OSError(errno.ENOSPC, "full")))
    with pytest.raises(OSError, match="full"):
        publish(tmp_path, NEW)
    assert contents(tmp_path) == OLD


@pytest.mark.parametrize("call", range(6))
def test_the_next_run_repairs_a_publication_that_was_cut_short(tmp_path, monkeypatch, call):
    publish(tmp_path, OLD)
    monkeypatch.setattr(Path, "replace", failing_at(call, Path.replace, SystemExit()))
    with pytest.raises(SystemExit):
        publish(tmp_path, NEW)
    publish(tmp_path, {"results.json": b"third"})
    assert contents(tmp_path) == {"results.json": b"third"}
