"""Files and folders that appear whole or not at all, whenever the process or the power is cut."""

import os
import re
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from captioner_app.errors import writing

_DRAFT = re.compile(r"\.captioner-(\d{1,9})-[0-9a-f]{32}\.part")


def _flush(path: Path) -> None:
    with path.open("r+b") as stream:
        os.fsync(stream.fileno())


@contextmanager
def file(target: Path, flushed: Callable[[], None] = lambda: None) -> Iterator[Path]:
    """Yield a draft to write, which then replaces `target`, or what `target` links to.

    `flushed` runs at the last moment before that, and may still stop it by raising.
    """
    real = target.resolve()
    draft = real.with_name(f".captioner-{os.getpid()}-{uuid.uuid4().hex}.part")
    with writing(target):
        try:
            draft.touch(0o600 if real.exists() else 0o666)
            yield draft
            _flush(draft)
            if real.exists():
                shutil.copymode(real, draft)
            flushed()
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)


def remove_if_abandoned(entry: os.DirEntry[str] | Path) -> None:
    """Delete `entry` if it is the draft of a process that was killed."""
    if (draft := _DRAFT.fullmatch(entry.name)) and not psutil.pid_exists(int(draft[1])):
        Path(entry).unlink(missing_ok=True)


@contextmanager
def folder(target: Path) -> Iterator[Path]:
    """Yield an empty draft to fill, which then becomes `target`. The caller holds a lock on `target`."""
    draft = target.with_name(f".{target.name}.part")
    with writing(target.parent):
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        try:
            yield draft
            for path in draft.rglob("*"):
                if path.is_file():
                    _flush(path)
            if target.is_dir():
                target.rmdir()  # only if it is empty
            draft.rename(target)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def remove_folder(target: Path) -> None:
    """Delete `target` if it exists, never leaving part of it under its own name."""
    if target.exists():
        doomed = target.with_name(f".{target.name}.part")
        with writing(target.parent):
            shutil.rmtree(doomed, ignore_errors=True)
            target.rename(doomed)
            shutil.rmtree(doomed)
