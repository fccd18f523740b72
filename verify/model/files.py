"""Model files: the built-in ones by name, and a user's by path."""

from __future__ import annotations

import tomllib
from pathlib import Path

from verify.model.model import Model

BUILT_IN = Path(__file__).with_name("builtin")


def load_model(source: str | Path) -> Model:
    path = BUILT_IN / f"{source}.toml"
    path = path if path.is_file() else Path(source)
    return Model(**tomllib.loads(path.read_text(encoding="utf-8-sig")), name=path.stem)
