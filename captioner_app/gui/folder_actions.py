"""What the Folder menu does."""

from collections.abc import Callable
from pathlib import Path

from captioner_app import messages
from captioner_app.batch import jobs
from captioner_app.batch.journal import Journal
from captioner_app.gui.chooser import Chooser
from captioner_app.gui.folder_dialogs import ClearJournalDialog, FolderDialog
from captioner_app.gui.folder_job import FolderJob
from captioner_app.gui.preferences import Preferences
from captioner_app.gui.presenter import Presenter
from captioner_app.gui.results import ResultsDialog
from captioner_app.gui.window import Window


class FolderActions:
    def __init__(
        self, window: Window, presenter: Presenter, preferences: Preferences, chooser: Chooser, job: FolderJob
    ) -> None:
        self._window = window
        self._presenter = presenter
        self._preferences = preferences
        self._chooser = chooser
        self._job = job
        self.handlers: dict[str, Callable[[], object]] = {
            "folder": self._choose,
            "pause_folder": job.toggle_pause,
            "cancel_folder": job.cancel,
            "results": self._review,
            "clear_journal": self._ask_to_clear,
        }

    def offer(self, folder: Path) -> None:
        if self._is_free():
            FolderDialog(self._window, folder, self._job.start).present()

    def _is_free(self) -> bool:
        if self._job.running:
            self._presenter.notify(self._preferences.fill(messages.BATCH_BUSY))
        return not self._job.running

    def _choose(self) -> None:
        if self._is_free():
            self._chooser.folder(self._window, "Choose a folder", self.offer)

    def _review(self) -> None:
        journal = Journal()
        if options := jobs.latest(journal):
            ResultsDialog(self._window, journal, options, self._presenter, self._job, self._chooser).present()
        else:
            journal.close()
            self._presenter.notify(messages.NO_RESULTS)

    def _ask_to_clear(self) -> None:
        dialog = ClearJournalDialog(self._window)
        dialog.accepted.connect(self._clear)
        dialog.present()

    def _clear(self) -> None:
        jobs.clear_journal()
        self._presenter.notify(messages.JOURNAL_CLEARED)
