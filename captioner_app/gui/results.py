"""A folder's results: hear, search, filter, correct and export them.

The list holds one page at a time. Screen readers visit every row of a list, which at 100,000 takes minutes.
"""

import dataclasses
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from captioner_app import messages
from captioner_app.batch.journal import Entry, Journal
from captioner_app.batch.options import Options
from captioner_app.batch.selection import matching
from captioner_app.describe.spoken import spoken
from captioner_app.gui.chooser import Chooser
from captioner_app.gui.dialogs import choice
from captioner_app.gui.folder_job import FolderJob
from captioner_app.gui.presenter import Presenter
from captioner_app.gui.widgets import Dialog, WrappingList, button, label

PAGE = 100
_FILTERS = {"all": "All results", "trouble": "Warned or failed", "warned": "Warned", "failed": "Failed"}
_KINDS = "Spreadsheet (*.csv);;Web page (*.html);;JSON Lines (*.jsonl)"


class CorrectionDialog(Dialog):
    def __init__(self, parent: QWidget, name: str, caption: str, save: Callable[[str], None]) -> None:
        super().__init__(parent, f"Correct {name}")
        field = QLineEdit(caption)
        self.add("Caption, or nothing for the model's own", field)
        self.add_buttons(button("Save", self.accept), button("Cancel", self.reject))
        self.accepted.connect(lambda: save(field.text().strip()))


class ResultsDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        journal: Journal,
        options: Options,
        presenter: Presenter,
        job: FolderJob,
        chooser: Chooser,
    ) -> None:
        """Closes `journal` when it closes."""
        super().__init__(parent, f"Results for {options.folder.name}", lines=44)
        self._journal, self._options = journal, options
        self._presenter, self._job, self._chooser = presenter, job, chooser
        self._entries: list[Entry] = []
        self._start = self._count = 0
        self.list = WrappingList()
        self.search = QLineEdit()
        self._filter = choice(_FILTERS, "all")
        self._position = label()
        self.add("Results", self.list)
        self.form.addWidget(self._position)
        self.add("Search", self.search)
        self.add("Show", self._filter)
        self.add_buttons(
            button("Correct", self._correct),
            button("Previous page", lambda: self._turn(-1)),
            button("Next page", lambda: self._turn(1)),
            button("Export", self._export),
            button("Close", self.accept),
        )
        self._typing = QTimer(self, singleShot=True, interval=400)
        self._typing.timeout.connect(self._find)
        self.search.textChanged.connect(lambda: self._typing.start())
        self._filter.currentIndexChanged.connect(lambda: self._typing.start())
        self.list.installEventFilter(self)
        self.finished.connect(self._typing.stop)
        self.finished.connect(journal.close)
        self._select()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The arrow keys run on from one page to the next."""
        if event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            row = self.list.currentRow()
            if event.key() in (Qt.Key.Key_Down, Qt.Key.Key_PageDown) and row == PAGE - 1:
                return self._show(self._start + PAGE, 0)
            if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_PageUp) and row == 0:
                return self._show(self._start - PAGE, PAGE - 1)
        return False

    def _line(self, entry: Entry) -> str:
        text = entry.error if entry.failed else spoken(entry.description())
        author = f" {messages.BY_A_PERSON}" if entry.correction else ""
        return " ".join(f"{text}{author} {entry.name_in(self._options.folder)}".split())

    def _select(self) -> None:
        options = self._options
        self._found = matching(
            options.folder, options.recursive, self.search.text(), self._filter.currentData()
        )
        self._count = self._journal.count(self._found)
        self._show(0, 0)

    def _find(self) -> None:
        self._typing.stop()
        self._select()
        self._presenter.notify(messages.MATCHES.format(count=self._count), interrupt=False)

    def _show(self, start: int, row: int) -> bool:
        if start and not 0 < start < self._count:
            return False
        self._start, self._entries = (
            start,
            self._journal.page(self._found, start, PAGE) if self._count else [],
        )
        self.list.clear()
        self.list.addItems([self._line(entry) for entry in self._entries])
        self.list.setCurrentRow(row)
        page = messages.PAGE.format(first=start + 1, last=start + len(self._entries), count=self._count)
        self._position.setText(page if self._count else messages.MATCHES.format(count=0))
        return True

    def _turn(self, pages: int) -> None:
        self._show(self._start + pages * PAGE, 0)
        self._presenter.notify(self._position.text())

    def _correct(self) -> None:
        if self.search.hasFocus() or self._filter.hasFocus():  # Enter there leads to what was found
            if self._typing.isActive():
                self._find()
            self.list.setFocus()
        elif self._entries:
            row = max(self.list.currentRow(), 0)
            entry = self._entries[row]
            caption = entry.correction or entry.caption
            CorrectionDialog(self, entry.path.name, caption, lambda text: self._save(row, text)).present()

    def _save(self, row: int, text: str) -> None:
        entry = self._entries[row]
        correction = "" if text == entry.caption else text
        self._journal.update(entry.key, correction=correction)
        self._entries[row] = dataclasses.replace(entry, correction=correction)
        self.list.item(row).setText(self._line(self._entries[row]))
        self._presenter.notify(messages.CORRECTED if correction else messages.UNCORRECTED)
        self._job.refresh(self._options)

    def _export(self) -> None:
        def export(path: Path) -> None:
            self._job.export(dataclasses.replace(self._options, report=path.resolve()))

        self._chooser.new_file(self, "Export the results", "captions.csv", _KINDS, export)
