"""Files and folders that appear whole or not at all, whenever the process or the power is cut."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from captioner_app.errors import writing


def _flush(path: Path) -> None:
    with path.open("r+b") as stream:
        os.fsync(stream.fileno())


@contextmanager
def file(target: Path) -> Iterator[Path]:
    """Yield a draft to write, which then replaces `target`, or what `target` links to."""
    real = target.resolve()
    draft = real.with_name(f".captioner-{uuid.uuid4().hex}.part")
    with writing(target):
        try:
            yield draft
            _flush(draft)
            if real.exists():
                shutil.copymode(real, draft)
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)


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
