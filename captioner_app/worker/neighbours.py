"""Steps from one picture to another in the same folder."""

import bisect
import functools
from pathlib import Path

from captioner_app import messages
from captioner_app.errors import CaptionerError
from captioner_app.images.folder import natural_order, picture_names


@functools.lru_cache(maxsize=1)
def _names(folder: Path, changed: int) -> list[str]:
    return picture_names(folder)


def step_from(path: Path, step: int) -> tuple[Path, int, int]:
    """The picture `step` places on, or the furthest there is; its place from 1; and how many there are."""
    try:
        names = _names(path.parent, path.parent.stat().st_mtime_ns)
    except OSError as error:
        name, reason = path.parent.name, error.strerror
        raise CaptionerError(messages.FILE_UNREADABLE.format(name=name, reason=reason)) from error
    # `path` itself may have been deleted, so search for where it would be.
    key = natural_order(path.name)
    if step > 0:
        nearest = bisect.bisect_right(names, key, key=natural_order)
        index = min(nearest + step - 1, len(names) - 1)
    else:
        nearest = bisect.bisect_left(names, key, key=natural_order) - 1
        index = max(nearest + step + 1, 0)
    if not 0 <= nearest < len(names):
        raise CaptionerError(messages.NO_NEXT if step > 0 else messages.NO_PREVIOUS)
    return path.with_name(names[index]), index + 1, len(names)
