import contextlib
import errno
import os
import shutil
import sqlite3
import subprocess
import tempfile
from pathlib import Path

import pytest
from PIL import Image

from captioner_app.batch import jobs, journal, run, scan
from captioner_app.batch.reading import GROUP
from captioner_app.cancel import Cancellation
from captioner_app.errors import CaptionerError
from tests import samples
from tests.samples import CAT, COFFEE, album


def counts(tally):
    assert tally.fault == ""
    return tally.done, tally.skipped, tally.failed


def test_a_folder_is_reported_in_order_and_left_untouched(batch, folder):
    (folder / "broken.jpg").write_bytes(b"\xff\xd8\xff")
    shutil.copyfile(CAT, folder / "no suffix")
    Image.new("RGB", (9, 9)).save(folder / "black.png")
    for name in ("notes.txt", "film.mp4", "._1.png", ".hidden.png"):
        (folder / name).write_text("other")
    album(folder / "sub")
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    assert counts(batch()) == (5, 0, 1)
    rows = batch.rows()
    assert list(rows) == ["1.png", "2.png", "10.png", "black.png", "broken.jpg", "no suffix"]
    assert "cat" in rows["1.png"]["caption"] and "motorcycle" in rows["10.png"]["caption"]
    assert (rows["black.png"]["warnings"], rows["broken.jpg"]["caption"]) == ("blank", "")
    assert "broken.jpg is damaged" in rows["broken.jpg"]["error"]
    assert {
        p: p.read_bytes() for p in folder.rglob("*") if p.is_file() and p.name != "captions.csv"
    } == before


def test_only_new_changed_and_failed_pictures_are_done_and_copies_cost_nothing(batch, folder):
    (folder / "later.png").touch()
    assert (counts(batch()), batch.encoded) == ((3, 0, 1), 3)
    assert (counts(batch()), batch.encoded) == ((0, 3, 1), 3)
    samples.photo().rotate(90).save(folder / "later.png")
    shutil.copyfile(COFFEE, folder / "1.png")
    (folder / "10.png").rename(folder / "renamed.png")
    assert (counts(batch()), batch.encoded) == ((3, 1, 0), 4)
    assert list(batch.rows()) == ["1.png", "2.png", "later.png", "renamed.png"]
    assert batch.rows()["1.png"]["caption"] == batch.rows()["2.png"]["caption"]


def test_subfolders_link_loops_and_a_neighbour_with_a_longer_name(batch, folder):
    album(folder / "sub")
    album(folder / ".git")
    batch(top=album(folder.with_name("photos 2")))
    (folder / "sub/loop").symlink_to(folder, target_is_directory=True)
    (folder / "self.png").symlink_to(folder / "self.png")
    assert counts(batch(recursive=True)) == (6, 0, 0)
    assert list(batch.rows())[3:] == ["sub/1.png", "sub/2.png", "sub/10.png"]
    assert batch.encoded == 3


def test_a_file_that_vanishes_is_skipped(batch, folder):
    class Deleter(run.Listener):
        def advanced(self, tally):
            (folder / "2.png").unlink(missing_ok=True)

    assert counts(batch(listener=Deleter())) == (2, 1, 0)
    assert list(batch.rows()) == ["1.png", "10.png"]


def test_a_cloud_placeholder_is_not_read(batch, folder, monkeypatch):
    size = (folder / "2.png").stat().st_size
    monkeypatch.setattr(scan, "is_in_cloud", lambda status: status.st_size == size)
    tally = batch()
    assert (counts(tally), tally.in_cloud, batch.encoded) == ((2, 1, 0), 1, 2)


def test_a_cancelled_job_keeps_its_work(batch, folder):
    for number in range(GROUP + 14):
        Image.new("RGB", (9, 9), (number, 99, 0)).save(folder / f"flat {number}.png")
    cancellation = Cancellation()

    class Canceller(run.Listener):
        def advanced(self, tally):
            if tally.handled:
                cancellation.cancel()

    assert batch(listener=Canceller(), cancellation=cancellation).stopped
    assert len(batch.rows()) == GROUP
    assert (counts(batch()), batch.encoded) == ((17, GROUP, 0), 3)


def test_a_read_only_folder_is_noticed_before_any_work(batch, monkeypatch):
    def refuse(**options):
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(tempfile, "TemporaryFile", refuse)
    assert "cannot be written to: Permission denied" in batch().fault
    assert batch.encoded == 0


@pytest.mark.parametrize("code", [errno.EACCES, errno.ENOSPC])
def test_a_locked_report_or_a_full_disk_loses_nothing(batch, folder, code):
    def refuse(self, target):
        raise OSError(code, os.strerror(code))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "replace", refuse)
        assert "The results are kept" in batch().fault
    assert len(list(folder.iterdir())) == 3
    assert (counts(batch()), batch.encoded, len(batch.rows())) == ((0, 3, 0), 3, 3)


def test_two_runs_at_once_share_the_work(ready_home, folder, batch):
    line = samples.command_line("batch", folder, "--sidecar", "txt", "--embed")
    with (
        subprocess.Popen(line, stdout=subprocess.PIPE) as one,
        subprocess.Popen(line, stdout=subprocess.PIPE) as two,
    ):
        printed = sorted(process.communicate()[0][:17] for process in (one, two))
    assert printed == [b"0 done, 3 skipped", b"3 done, 0 skipped"]
    assert len(batch.rows()) == 3


def test_the_command_prints_json_and_exits_with_1_for_a_bad_file(ready_home, folder):
    (folder / "bad.jpg").touch()
    done = samples.run("batch", folder, "--json", "--out", folder.parent / "all.jsonl")
    assert done.returncode == 1
    assert done.stdout.splitlines() == (folder.parent / "all.jsonl").read_text().splitlines()
    assert [list(one) for one in samples.records(done.stdout)[2:]] == [
        ["path", "caption", "text", "warnings", "model", "device"],
        ["path", "error"],
    ]
    assert "3 done, 0 skipped, 1 failed." in done.stderr


def test_clearing_leaves_no_caption_or_name_and_mends_a_damaged_journal(batch):
    batch()
    jobs.clear_journal()
    left = b"".join(path.read_bytes() for path in journal.location().parent.iterdir())
    assert b"motorcycle" not in left and b"photos" not in left
    journal.location().write_bytes(b"damaged" * 999)
    assert "--clear-journal" in batch().fault
    jobs.clear_journal()
    assert counts(batch()) == (3, 0, 0)


def test_a_newer_journal_is_left_alone(batch):
    batch()
    with contextlib.closing(sqlite3.connect(journal.location())) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(CaptionerError, match="newer Captioner"):
        journal.Journal()
