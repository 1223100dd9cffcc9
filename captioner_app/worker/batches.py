"""Runs the window's folder job, behind every single picture."""

import contextlib
from collections.abc import Callable

from captioner_app.batch import report, run
from captioner_app.batch.journal import Journal
from captioner_app.batch.options import Options, Tally
from captioner_app.cancel import Cancellation
from captioner_app.errors import explain
from captioner_app.worker.loader import Loader
from captioner_app.worker.protocol import BatchEnded, BatchProgress, Exported, StartBatch
from captioner_app.worker.scheduler import Job, Priority, Scheduler


class Batches(run.Listener):
    def __init__(self, scheduler: Scheduler, loader: Loader, send: Callable[[object], None]) -> None:
        self._scheduler = scheduler
        self._loader = loader
        self._send = send
        self._job: Job | None = None

    def start(self, request: StartBatch) -> None:
        def work(cancellation: Cancellation) -> None:
            job = run.Job(
                request.options, request.model, lambda: self._loader.wait(cancellation), cancellation, self
            )
            self._send(BatchEnded(job.run(request.describe)))

        self._job = self._scheduler.start(Priority.BATCH, work)

    def waiting(self) -> None:
        self._send(BatchProgress(Tally(waiting=True)))

    def advanced(self, tally: Tally) -> None:
        self._send(BatchProgress(tally))

    def pause(self, paused: bool) -> None:
        if self._job:
            self._scheduler.change(self._job, paused=paused)

    def cancel(self) -> None:
        if self._job:
            self._scheduler.cancel(self._job)

    def export(self, options: Options) -> None:
        def work(cancellation: Cancellation) -> None:
            fault = ""
            try:
                with contextlib.closing(Journal()) as journal:
                    report.write(journal, options)
            except Exception as error:
                fault = explain(error)
            self._send(Exported(options.report, fault))

        self._scheduler.start(Priority.BATCH, work)
