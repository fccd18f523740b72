"""Compilation by Numba, cached in the user's cache directory and nowhere else."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])


def cache_directory() -> Path:
    return user_cache_path("langevin-verify", ensure_exists=True)


def compiled(function: Function) -> Function:
    """Compile `function` on first use. It releases the GIL and divides as NumPy does."""
    outside = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(cache_directory() / "numba")
    try:
        return cast(Function, numba.njit(function, cache=True, nogil=True, error_model="numpy"))
    finally:
        numba.config.CACHE_DIR = outside
