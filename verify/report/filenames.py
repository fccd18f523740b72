"""File names for things that users name."""

from __future__ import annotations

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

_LONGEST = 100
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d")


def stems(names: Iterable[str], reserved: Iterable[str] = ()) -> dict[str, str]:
    """For each name, a stem that any file system, TeX and a URL take as it is.

    Names that would share a stem, even by case alone, are told apart by a hash.
    """
    slugs = {name: _slug(name) for name in names}
    uses = Counter(slug.lower() for slug in (*slugs.values(), *reserved, ""))

    def stem(name: str, slug: str) -> str:
        if uses[slug.lower()] == 1 and not _WINDOWS_DEVICE.fullmatch(slug.lower()):
            return slug
        return f"{slug}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"

    return {name: stem(name, slug) for name, slug in slugs.items()}


def _slug(name: str) -> str:
    """Never holds `--`, which is left free to join a stem to a suffix."""
    letters = "".join(map(_spelled, unicodedata.normalize("NFKD", name)))
    parts = (re.sub(r"[^A-Za-z0-9]+", "_", part).strip("_") for part in letters.split("/"))
    return "-".join(filter(None, parts))[:_LONGEST].rstrip("-")


def _spelled(character: str) -> str:
    name = unicodedata.name(character, "")
    if name.startswith("GREEK"):
        return name.split()[-1].lower()
    return "" if unicodedata.combining(character) else character
