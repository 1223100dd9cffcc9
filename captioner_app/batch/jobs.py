"""Which folders are being worked on, and what was last asked for."""

import contextlib
import json
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil

from captioner_app import messages
from captioner_app.batch import journal as journal_file
from captioner_app.batch.journal import Journal
from captioner_app.batch.options import Options
from captioner_app.batch.selection import prefix
from captioner_app.cancel import Cancellation
from captioner_app.errors import CaptionerError


def _busy_folders(journal: Journal) -> Iterator[bytes]:
    """A killed job leaves its row behind, so each row's process is looked for."""
    for folder, number, started in journal.run(
        "SELECT folder, process, process_started FROM jobs WHERE process"
    ):
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(number)
            if abs(process.create_time() - started) < 2 and process.status() != psutil.STATUS_ZOMBIE:
                yield folder


def _try_claim(journal: Journal, options: Options) -> bool:
    ours = prefix(options.folder)
    with journal.transaction():
        if any(ours.startswith(other) or other.startswith(ours) for other in _busy_folders(journal)):
            return False
        asked = {"report": str(options.report), "recursive": options.recursive}
        asked |= {"sidecar": options.sidecar, "embed": options.embed}
        row = (ours, json.dumps(asked), time.time(), os.getpid(), psutil.Process().create_time())
        journal.run("INSERT OR REPLACE INTO jobs VALUES (?, ?, ?, ?, ?)", *row)
    return True


@contextlib.contextmanager
def claimed(
    journal: Journal, options: Options, cancellation: Cancellation, waiting: Callable[[], None]
) -> Iterator[None]:
    """Wait until no other job has this folder, one inside it or one around it."""
    if not _try_claim(journal, options):
        waiting()
        while not _try_claim(journal, options):
            time.sleep(0.3)
            cancellation.checkpoint()
    try:
        yield
    finally:
        with contextlib.suppress(CaptionerError):
            journal.run("UPDATE jobs SET process = 0 WHERE folder = ?", prefix(options.folder))


def latest(journal: Journal) -> Options | None:
    """The most recent job, never with `overwrite`: that must be asked for each time."""
    row = journal.one("SELECT folder, options FROM jobs ORDER BY started DESC LIMIT 1")
    if row is None:
        return None
    asked = json.loads(row[1])
    return Options(Path(os.fsdecode(row[0])), Path(asked.pop("report")), **asked)


def clear_journal() -> None:
    busy = False
    with contextlib.suppress(CaptionerError), contextlib.closing(Journal()) as journal:
        busy = any(_busy_folders(journal))
    if busy:
        raise CaptionerError(messages.JOURNAL_IN_USE)
    journal_file.erase()
