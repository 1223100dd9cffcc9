"""The errors that users meet."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from captioner_app import messages


class CaptionerError(Exception):
    """A failure whose text is fit to be spoken: the cause, then the mend."""


class PictureError(CaptionerError):
    """One picture cannot be used; others may still work."""


class DiskFullError(CaptionerError):
    """Nothing more can be written there, so a job should stop."""


@contextmanager
def writing(place: Path) -> Iterator[None]:
    """Turn a failure to write at `place` into a sentence."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise DiskFullError(messages.DISK_FULL.format(place=place)) from error
        reason = error.strerror or error
        raise CaptionerError(messages.CANNOT_WRITE.format(place=place, reason=reason)) from error


def explain(error: Exception) -> str:
    """The sentence for any failure. Even one that nobody foresaw must not end in silence."""
    if isinstance(error, CaptionerError):
        return str(error)
    return messages.UNEXPECTED.format(kind=type(error).__name__, detail=error)
