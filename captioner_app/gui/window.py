"""The main window's controls. It shows things and reports what the user did; it decides nothing."""

import itertools
from collections.abc import Mapping

from PySide6.QtCore import QEvent, QMimeData, Qt, Signal
from PySide6.QtGui import (
    QAction,
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QFont,
    QIcon,
    QKeyEvent,
    QKeySequence,
)
from PySide6.QtWidgets import QApplication, QGridLayout, QMainWindow, QProgressBar, QVBoxLayout

from captioner_app import folders
from captioner_app.gui.actions import ACTIONS, MENUS
from captioner_app.gui.picture_view import PictureView
from captioner_app.gui.widgets import ReadOnlyText, Row, WrappingList, button, fit_to_screen, label, scrolling

TITLE = "Captioner"


class Window(QMainWindow):
    triggered = Signal(str)  # an action's name
    dropped = Signal(QMimeData)
    confirmed = Signal()  # Enter, or the download button
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle(TITLE)
        self.setWindowIcon(QIcon(str(folders.asset("icon.svg"))))
        self.setAcceptDrops(True)
        self.commands: dict[str, QAction] = {}
        for title, actions in MENUS.items():
            menu = self.menuBar().addMenu(title)
            for action in actions:
                command = self.commands[action.name] = menu.addAction(action.label)
                command.triggered.connect(lambda _=False, name=action.name: self.triggered.emit(name))
        self.commands["self_voicing"].setCheckable(True)

        self.description = ReadOnlyText("Description")
        self.download = button("Download the model", self.confirmed.emit)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setAccessibleName("Progress")
        self.history = WrappingList()
        self.picture = PictureView()
        self.status = label()
        self._lay_out()
        self._enlarge_description()
        self.download.hide()
        self.progress.hide()
        self.description.setFocus()

    def _lay_out(self) -> None:
        buttons = [button(a.button, self.commands[a.name].trigger) for a in ACTIONS.values() if a.button]
        panes = QGridLayout()
        panes.setSpacing(10)
        for column, (text, pane) in enumerate([("Picture", self.picture), ("This run", self.history)]):
            panes.addWidget(label(text, pane), 0, column)
            panes.addWidget(pane, 1, column)
            panes.setColumnStretch(column, 3 - column)
        panes.setRowStretch(1, 1)
        page = QVBoxLayout()
        page.setContentsMargins(16, 12, 16, 12)
        page.setSpacing(10)
        page.addWidget(label("Description", self.description))
        page.addWidget(self.description, 1)
        page.addWidget(self.download, 0, Qt.AlignmentFlag.AlignLeft)
        page.addLayout(Row(*buttons))
        page.addLayout(panes, 3)
        page.addWidget(self.progress)
        page.addWidget(self.status)
        self.setCentralWidget(scrolling(page))
        order = [self.description, self.download, *buttons, self.picture.canvas, self.history]
        for first, second in itertools.pairwise(order):
            self.setTabOrder(first, second)

    def _enlarge_description(self) -> None:
        font = QFont(QApplication.font())
        font.setPointSizeF(font.pointSizeF() * 1.4)
        self.description.document().setDefaultFont(font)

    def fit(self) -> None:
        self._enlarge_description()
        if not self.isMaximized():
            fit_to_screen(self, 130, 44)

    def set_keys(self, keys: Mapping[str, str]) -> None:
        for name, key in keys.items():
            twin = ["Ctrl++"] if key == "Ctrl+=" and "Ctrl++" not in keys.values() else []
            self.commands[name].setShortcuts([QKeySequence(one) for one in (key, *twin) if one])

    def name_picture(self, name: str) -> None:
        self.picture.canvas.setAccessibleDescription(name)

    def come_forward(self) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.raise_()
        self.activateWindow()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange and self.centralWidget():
            self._enlarge_description()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.confirmed.emit()
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        # Always a copy: after a move, the source program would delete its file.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    dragMoveEvent = dragEnterEvent  # type: ignore[assignment]

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.dropped.emit(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit()
