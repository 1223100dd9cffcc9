"""The window's folder job: starting, pausing and cancelling it, and telling how it goes."""

import dataclasses
import time

from PySide6.QtCore import QObject

from captioner_app import messages
from captioner_app.batch.options import Options, Tally
from captioner_app.gui.model_setup import ModelSetup
from captioner_app.gui.preferences import Preferences
from captioner_app.gui.presenter import Presenter
from captioner_app.gui.worker_link import WorkerLink
from captioner_app.worker import protocol

_QUIET_SECONDS = 120  # progress is spoken at each quarter, and never more often than this
_CRASHES_TO_GIVE_UP = 2


class FolderJob(QObject):
    def __init__(
        self, presenter: Presenter, preferences: Preferences, worker: WorkerLink, setup: ModelSetup
    ) -> None:
        super().__init__()
        self._presenter = presenter
        self._preferences = preferences
        self._worker = worker
        self._setup = setup
        self._request: protocol.StartBatch | None = None
        self._queued: list[protocol.StartBatch] = []
        self._tally = Tally()
        self._paused = self._cancelling = False
        self._crashes = 0
        self._spoken = (0.0, 0)  # when, and at which quarter
        worker.received.connect(self._on_event)
        worker.restarted.connect(self._on_restart)

    @property
    def running(self) -> bool:
        return any(request and request.describe for request in (self._request, *self._queued))

    def start(self, options: Options) -> None:
        self._presenter.notify(messages.BATCH_BEGUN.format(name=options.folder.name))
        if self._setup.blocks:
            self._presenter.tell(
                f"{messages.BATCH_NEEDS_MODEL} {self._setup.question}".strip(), interrupt=False
            )
        self._submit(protocol.StartBatch(options, ""))

    def refresh(self, options: Options) -> None:
        """Carry a correction into the report, sidecars and embedded text."""
        request = protocol.StartBatch(options, "", describe=False)
        if request not in self._queued:
            self._submit(request)

    def export(self, options: Options) -> None:
        self._worker.send(protocol.Export(options))

    def toggle_pause(self) -> None:
        if not self.running:
            self._presenter.notify(messages.BATCH_IDLE)
            return
        self._paused = not self._paused
        self._worker.send(protocol.PauseBatch(self._paused))
        self._presenter.notify(messages.BATCH_PAUSED if self._paused else messages.BATCH_RESUMED)
        self._show_progress()

    def cancel(self) -> None:
        if self.running:
            self._cancelling = True
            self._queued = [request for request in self._queued if not request.describe]
            self._worker.send(protocol.CancelBatch())
        else:
            self._presenter.notify(messages.BATCH_IDLE)

    def _submit(self, request: protocol.StartBatch) -> None:
        if self._request:
            self._queued.append(request)
            return
        self._request, self._tally, self._spoken = request, Tally(), (time.monotonic(), 0)
        self._paused = self._cancelling = False
        self._crashes = 0
        self._send(request)
        self._show_progress()

    def _send(self, request: protocol.StartBatch) -> None:
        self._worker.send(dataclasses.replace(request, model=self._preferences.now.model))

    def _show_progress(self) -> None:
        tally, shown = self._tally, bool(self._request and self._request.describe)
        state = f"{messages.BATCH_PAUSED} " if self._paused else ""
        self._presenter.set_status("folder", state + tally.progress() if shown else "")
        self._presenter.set_progress(tally.handled / max(tally.total, 1) if shown else None)

    def _on_restart(self, crashed: bool) -> None:
        """The journal lets a new worker carry on."""
        if self._request is None:
            return
        self._crashes += crashed
        if self._cancelling or self._crashes > _CRASHES_TO_GIVE_UP:
            fault = "" if self._cancelling else messages.WORKER_STOPPED
            self._end(dataclasses.replace(self._tally, stopped=True, fault=fault))
        else:
            self._send(self._request)
            self._worker.send(protocol.PauseBatch(self._paused))

    def _on_event(self, event: object) -> None:
        match event:
            case protocol.BatchProgress(tally):
                self._tally = tally
                self._show_progress()
                quarter = 4 * tally.handled // max(tally.total, 1)
                due = self._spoken[1] < quarter < 4 and time.monotonic() - self._spoken[0] > _QUIET_SECONDS
                if due or (tally.waiting and self.running):
                    self._spoken = (time.monotonic(), quarter)
                    self._presenter.notify(tally.progress(), interrupt=False)
            case protocol.BatchEnded(tally):
                self._end(tally)
            case protocol.Exported(report, fault):
                self._presenter.notify(fault or messages.SAVED.format(name=report.name), interrupt=False)

    def _end(self, tally: Tally) -> None:
        request, self._request = self._request, None
        self._show_progress()
        if request and request.describe:
            counted = tally.handled or not tally.fault
            review = self._preferences.fill(messages.BATCH_REVIEW)
            self._presenter.tell(
                " ".join([tally.fault, tally.summary(), review] if counted else [tally.fault]).strip(), False
            )
        elif tally.fault:
            self._presenter.notify(tally.fault, interrupt=False)
        if self._queued:
            self._submit(self._queued.pop(0))
