"""An output folder in which we replace or delete only what we wrote.

Files are first staged in full, then renamed into place, so that an interruption or a full disk
leaves the earlier report whole. A manifest holds the hashes of the files that are ours.
"""

from __future__ import annotations

import hashlib
import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import TypeAdapter, ValidationError

from verify.errors import InputError

_STATE = ".langevin-verify"
_MANIFEST = TypeAdapter(dict[str, list[str]])


class Folder:
    """Use `Folder.locked`. File names are relative, with forward slashes."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.state = path / _STATE
        self._staging = self.state / "staging"
        self._staged: dict[str, str] = {}
        try:
            self._ours = _MANIFEST.validate_json((self.state / "manifest.json").read_bytes())
        except (FileNotFoundError, ValidationError):
            self._ours = {}

    @classmethod
    @contextmanager
    def locked(cls, path: Path) -> Iterator[Folder]:
        """The folder, made if need be, for this process alone."""
        state = path / _STATE
        state.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(state / "lock").acquire(timeout=0)
        except Timeout:
            raise InputError(
                f"another run is writing to {path}: wait for it, or choose another --out"
            ) from None
        with lock:
            folder = cls(path)
            try:
                folder.save(".gitignore", b"*\n!manifest.json\n")
                yield folder
            finally:
                shutil.rmtree(folder._staging, ignore_errors=True)

    def save(self, name: str, contents: bytes) -> None:
        """Atomically replace a file of our own bookkeeping."""
        _write(self._staging / "next", contents)
        _move(self._staging / "next", self.state / name)

    def stage(self, files: Mapping[str, bytes]) -> None:
        for name, contents in files.items():
            _write(self._staging / "files" / name, contents)
            self._staged[name] = hashlib.sha256(contents).hexdigest()

    def publish(self, keep: Collection[str] = ()) -> None:
        """Put the staged files in place, and delete our earlier ones, except those in `keep`."""
        blocked = self._foreign(self._staged)
        fresh = {name: [digest] for name, digest in self._staged.items() if name not in blocked}
        stale = [name for name in self._ours if name not in self._staged and name not in keep]
        kept = {name: self._ours[name] for name in keep if name in self._ours}
        # Own both versions for a moment, in case we are killed half-way.
        self._record(self._ours | {n: self._ours.get(n, []) + fresh[n] for n in fresh})
        for name in fresh:
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        for name in fresh:
            _move(self._staging / "files" / name, self.path / name)
        for name in stale:
            inside = not Path(name).is_absolute() and ".." not in Path(name).parts
            if inside and self._digest(name) in self._ours[name]:
                (self.path / name).unlink()
        self._record(kept | fresh)
        self.require_free(blocked)

    def require_free(self, names: Iterable[str]) -> None:
        if foreign := self._foreign(names):
            listed = ", ".join(foreign[:5]) + (", …" if len(foreign) > 5 else "")
            raise InputError(
                f"will not overwrite what langevin-verify did not write, or what was edited since, "
                f"in {self.path}: {listed}. Move or delete that, or choose another --out"
            )

    def _foreign(self, names: Iterable[str]) -> list[str]:
        return [
            name
            for name in names
            if os.path.lexists(self.path / name)
            and self._digest(name) not in (*self._ours.get(name, ()), self._staged.get(name))
        ]

    def _digest(self, name: str) -> str:
        if not (self.path / name).is_file():
            return "not a file"
        with (self.path / name).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def _record(self, ours: dict[str, list[str]]) -> None:
        self.save("manifest.json", _MANIFEST.dump_json(dict(sorted(ours.items())), indent=1))
        self._ours = ours


def _write(path: Path, contents: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(contents)
        file.flush()
        os.fsync(file.fileno())


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)
