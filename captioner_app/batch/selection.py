"""Which rows of the journal belong to a folder, a report or a search."""

import os
from dataclasses import dataclass
from pathlib import Path

from captioner_app.images.folder import natural_order

_HAS_A_ROW = "(caption != '' OR error != '' OR correction != '' OR extras != '')"
_HAS_PERSONS_WORDS = "(correction != '' OR extras != '')"
FILTERS = {
    "all": "1",
    "trouble": "correction = '' AND (warnings != '' OR error != '')",
    "warned": "correction = '' AND warnings != ''",
    "failed": "correction = '' AND error != ''",
}


def prefix(folder: Path) -> bytes:
    return os.fsencode(os.path.join(folder, ""))  # noqa: PTH118


def place_of(key: bytes) -> bytes:
    """A unique sort key, which starts with that of any folder above."""
    return _sortable(key) + b"\0" + key


def _sortable(key: bytes) -> bytes:
    return os.fsencode(natural_order(os.fsdecode(key))[0])


@dataclass(frozen=True)
class Selection:
    first_place: bytes
    condition: str
    values: tuple[object, ...]

    def where(self, condition: str, *values: object) -> "Selection":
        return Selection(self.first_place, f"{self.condition} AND ({condition})", (*self.values, *values))


def _within(folder: Path, recursive: bool, also: str = "0") -> Selection:
    start = prefix(folder)
    first = _sortable(start)
    below = Selection(first, "place < ? AND substr(path, 1, ?) = ?", (first + b"\xff", len(start), start))
    if recursive:
        return below
    return below.where(f"instr(substr(path, ?), ?) = 0 OR {also}", len(start) + 1, os.fsencode(os.sep))


def in_folder(folder: Path, recursive: bool) -> Selection:
    return _within(folder, recursive)


def in_report(folder: Path, recursive: bool) -> Selection:
    """A person's words stay in the report even when their picture is no longer part of the job."""
    return _within(folder, recursive, also=_HAS_PERSONS_WORDS).where(_HAS_A_ROW)


def matching(folder: Path, recursive: bool, words: str, kind: str) -> Selection:
    """The report's rows whose name or caption holds every one of `words`."""
    found = in_report(folder, recursive).where(FILTERS[kind])
    text = "fold(CAST(substr(path, ?) || ' ' || iif(correction != '', correction, caption) AS BLOB))"
    for word in words.casefold().encode(errors="replace").decode().split()[:20]:
        found = found.where(f"instr({text}, ?)", len(prefix(folder)) + 1, word)
    return found
