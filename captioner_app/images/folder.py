"""Which files in a folder are pictures, and their order."""

import os
import re
import stat
from pathlib import Path

from captioner_app.images.formats import SUFFIXES

_SIGNATURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8|RIFF....WEBP|\xff\x0a|....JXL |....ftyp(avi[fs]|hei[cx]|mif1)", re.DOTALL
)
# Windows' offline, recall-on-open and recall-on-access attributes, and macOS's dataless flag.
_CLOUD_ATTRIBUTES = 0x1000 | 0x40000 | 0x400000
_CLOUD_FLAGS = 0x40000000


def is_hidden(entry: os.DirEntry[str]) -> bool:
    if entry.name.startswith("."):
        return True
    status = entry.stat(follow_symlinks=False)
    attributes, flags = getattr(status, "st_file_attributes", 0), getattr(status, "st_flags", 0)
    return bool(attributes & stat.FILE_ATTRIBUTE_HIDDEN or flags & stat.UF_HIDDEN)


def is_in_cloud(status: os.stat_result) -> bool:
    """Whether reading the file would download it."""
    attributes, flags = getattr(status, "st_file_attributes", 0), getattr(status, "st_flags", 0)
    return bool(attributes & _CLOUD_ATTRIBUTES or flags & _CLOUD_FLAGS)


def is_picture(entry: os.DirEntry[str]) -> bool:
    """A visible file that is named like a picture, and so should be one, or that begins like one."""
    try:
        if not entry.is_file() or is_hidden(entry):
            return False
        if entry.name.rpartition(".")[2].lower() in SUFFIXES:
            return True
        if is_in_cloud(entry.stat()):
            return False
        with Path(entry.path).open("rb") as stream:
            return _SIGNATURE.match(stream.read(16)) is not None
    except OSError:  # it has vanished, or is a link that leads nowhere
        return False


def natural_order(name: str) -> tuple[str, str]:
    """A sort key that puts photo 9 before photo 10."""
    return re.sub(r"[0-9]+", lambda number: number[0].zfill(20), name.casefold()), name


def picture_names(folder: Path) -> list[str]:
    with os.scandir(folder) as entries:
        return sorted((entry.name for entry in entries if is_picture(entry)), key=natural_order)
