import threading

import pytest

from captioner_app.errors import CaptionerError
from captioner_app.worker.neighbours import step_from
from captioner_app.worker.scheduler import Priority, Scheduler
from tests.samples import album


def test_urgent_work_overtakes_a_batch_which_then_carries_on():
    scheduler, order = Scheduler(), []
    begun, overtaken, ended = threading.Event(), threading.Event(), threading.Event()

    def batch(cancellation):
        order.append("batch begins")
        begun.set()
        overtaken.wait()
        cancellation.checkpoint()
        order.append("batch ends")
        ended.set()

    def user(cancellation):
        overtaken.set()
        ended.wait(0.2)
        order.append("user")

    scheduler.start(Priority.BATCH, batch)
    begun.wait()
    scheduler.start(Priority.USER, user)
    assert ended.wait(10)
    assert order == ["batch begins", "user", "batch ends"]


def test_a_paused_job_can_be_cancelled():
    scheduler, left = Scheduler(), threading.Event()

    def work(cancellation):
        try:
            while True:
                cancellation.checkpoint()
        finally:
            left.set()

    job = scheduler.start(Priority.BATCH, work)
    scheduler.change(job, paused=True)
    assert not left.wait(0.1)
    scheduler.cancel(job)
    assert left.wait(10)


def test_stepping_counts_as_people_do_and_passes_over_other_files(tmp_path):
    album(tmp_path)
    for name in ("3.txt", "._3.png", ".4.png"):
        (tmp_path / name).write_text("not a picture")
    assert step_from(tmp_path / "2.png", 1) == (tmp_path / "10.png", 3, 3)
    assert step_from(tmp_path / "10.png", -9) == (tmp_path / "1.png", 1, 3)
    assert step_from(tmp_path / "5 was deleted.png", -1)[0].name == "2.png"
    with pytest.raises(CaptionerError, match="last picture"):
        step_from(tmp_path / "10.png", 1)
