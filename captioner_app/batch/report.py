"""Exports the journal as a report, after taking in whatever a person changed in the last one."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from captioner_app import atomic, messages
from captioner_app.batch import gallery, spreadsheet
from captioner_app.batch.journal import Entry, Journal, location
from captioner_app.batch.options import REPORT_SUFFIXES, Options
from captioner_app.batch.selection import in_report, prefix
from captioner_app.errors import CaptionerError, writing


def kind_of(report: Path) -> str:
    if report.suffix.lower() not in REPORT_SUFFIXES:
        raise CaptionerError(messages.REPORT_KIND.format(name=report.name))
    return report.suffix.lower()


def _mark(path: Path, folder: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, lambda: hashlib.sha256(prefix(folder))).hexdigest()


def entries(journal: Journal, options: Options) -> Iterator[Entry]:
    return journal.entries(in_report(options.folder, options.recursive))


def record(entry: Entry, folder: Path) -> dict[str, object]:
    """The object that a JSON Lines report and `--json` give for one picture."""
    name = entry.name_in(folder)
    if entry.failed or not (entry.correction or entry.caption):
        return {"path": name, "error": entry.error or messages.FILE_MISSING.format(name=name)}
    return vars(entry.description(name)) | ({"author": "person"} if entry.correction else {})


def take_edits(journal: Journal, options: Options) -> None:
    """Make the report safe to replace, or fail with the reason why it is not."""
    path = options.report
    with writing(path):
        if not path.exists() or path.stat().st_size == 0:
            return
        mark = _mark(path, options.folder)
        if journal.wrote(path, mark):
            return
        # Whatever cannot be carried over, such as a title row, is still in this copy.
        shutil.copyfile(path, location().with_name(f"edited-{mark[:12]}{path.suffix}"))
    if options.overwrite:
        return
    if kind_of(path) != ".csv":
        raise CaptionerError(messages.REPORT_NOT_OURS.format(name=path.name))
    if _is_another_folders(journal, options):
        raise CaptionerError(messages.REPORT_OF_ANOTHER.format(name=path.name))
    spreadsheet.take_edits(journal, options.folder, path)


def _is_another_folders(journal: Journal, options: Options) -> bool:
    """Its rows would be taken for this folder's pictures of the same names."""
    query = "SELECT substr(mark, 8) FROM written WHERE path = ? AND mark LIKE 'folder %'"
    owners = [bytes.fromhex(owner) for (owner,) in journal.run(query, os.fsencode(options.report))]
    return prefix(options.folder) not in owners and any(Path(os.fsdecode(one)).exists() for one in owners)


def write(journal: Journal, options: Options) -> None:
    path, folder, kind = options.report, options.folder, kind_of(options.report)

    def check_for_late_edits() -> None:
        if path.exists() and _mark(path, folder) != taken:
            raise CaptionerError(messages.CHANGED_MEANWHILE.format(name=path.name))

    with writing(path):
        taken = _mark(path, folder) if path.exists() else ""
    take_edits(journal, options)
    with atomic.file(path, flushed=check_for_late_edits) as draft:
        with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream:
            if kind == ".csv":
                with_extras = journal.entries(in_report(folder, options.recursive).where("extras != ''"))
                added = list({name: None for entry in with_extras for name in entry.added_cells})
                spreadsheet.write(stream, folder, entries(journal, options), added)
            elif kind == ".html":
                gallery.write(stream, folder, entries(journal, options), path)
            else:
                stream.writelines(f"{json.dumps(record(one, folder))}\n" for one in entries(journal, options))
        journal.will_write(path, _mark(draft, folder))
        journal.will_write(path, f"folder {prefix(folder).hex()}")
    if kind == ".csv":  # no old edit is left in the file, so the same words there would be a new one
        journal.run(
            "UPDATE pictures SET imported = '' WHERE imported != '' AND instr(path, ?) = 1", prefix(folder)
        )
