"""Walks a folder, and brings the journal up to date with the pictures in it."""

import contextlib
import itertools
import os
from collections.abc import Iterator
from pathlib import Path

from captioner_app import atomic
from captioner_app.batch.journal import Journal
from captioner_app.batch.options import Options
from captioner_app.batch.selection import in_folder
from captioner_app.cancel import Cancellation
from captioner_app.images.folder import is_hidden, is_in_cloud, is_picture

# In place of a stamp.
IN_CLOUD = "cloud"
UNREADABLE = "unreadable"
_FORGET_RESULT = (
    "identity = '', digest = '', caption = '', warnings = '', model = '', device = '', error = ''"
)


def stamp_of(status: os.stat_result) -> str:
    """When it changes, the file is read again; its bytes then decide whether it is described again."""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _walk(top: Path, recursive: bool) -> Iterator[tuple[bytes, str]]:
    """Each picture with its stamp. Links to folders are not followed, so none can lead out or in a circle."""
    waiting = [str(top)]
    while waiting:
        folder = waiting.pop()
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    with contextlib.suppress(OSError):  # it has vanished
                        atomic.remove_if_abandoned(entry)
                        if is_picture(entry):
                            status = entry.stat()
                            yield (
                                os.fsencode(entry.path),
                                IN_CLOUD if is_in_cloud(status) else stamp_of(status),
                            )
                        elif recursive and _is_own_folder(entry):
                            waiting.append(entry.path)
        except FileNotFoundError:
            continue
        except OSError:  # it is then reported as a picture that failed
            yield os.fsencode(folder), UNREADABLE


def _is_own_folder(entry: os.DirEntry[str]) -> bool:
    if not entry.is_dir(follow_symlinks=False) or is_hidden(entry):
        return False
    return getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0) != 0xA0000003  # a Windows junction


def scan(journal: Journal, options: Options, cancellation: Cancellation) -> tuple[int, int]:
    """Returns how many pictures there are, and how many of them are only in the cloud."""
    journal.run("DROP TABLE IF EXISTS temp.found")
    journal.run("CREATE TEMP TABLE found (key BLOB PRIMARY KEY, seen TEXT) WITHOUT ROWID")
    walk = _walk(options.folder, options.recursive)
    while rows := list(itertools.islice(walk, 2_000)):
        journal.run_for_each("INSERT OR IGNORE INTO found VALUES (?, ?)", rows)
        cancellation.checkpoint()
    scope = in_folder(options.folder, options.recursive)
    gone = scope.where("path NOT IN (SELECT key FROM found)")
    with journal.transaction():
        new = "SELECT key, place_of(key) FROM found WHERE key NOT IN (SELECT path FROM pictures)"
        journal.run(f"INSERT INTO pictures (path, place) {new}")
        # A picture that has moved to the cloud keeps its result.
        changed = "FROM found WHERE key = path AND seen != stamp AND (seen != ? OR identity = '')"
        journal.run(f"UPDATE pictures SET stamp = seen, {_FORGET_RESULT} {changed}", IN_CLOUD)
        journal.run(f"UPDATE pictures SET stamp = '', {_FORGET_RESULT} WHERE {gone.condition}", *gone.values)
        forgotten = scope.where("stamp = '' AND correction = '' AND extras = ''")
        journal.run(f"DELETE FROM pictures WHERE {forgotten.condition}", *forgotten.values)
    total, in_cloud = journal.one("SELECT count(*), total(seen = ?) FROM found", IN_CLOUD)
    return total, int(in_cloud)
