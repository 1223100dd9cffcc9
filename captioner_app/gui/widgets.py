"""Controls that every window here builds on, made to work with readers and with large text."""

import itertools
import sys
from collections.abc import Callable

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QAccessible, QAccessibleTextSelectionEvent, QShowEvent
from PySide6.QtWidgets import (
    QDialog,
    QFrame,
    QLabel,
    QLayout,
    QLayoutItem,
    QListWidget,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

_DIALOG_COLUMNS = 84


class ReadOnlyText(QPlainTextEdit):
    """Text with a caret, so that arrow keys and a braille display can walk it."""

    def __init__(self, name: str, text: str = "") -> None:
        super().__init__(text)
        self.setAccessibleName(name)
        self.setReadOnly(True)
        flag = Qt.TextInteractionFlag
        self.setTextInteractionFlags(flag.TextSelectableByKeyboard | flag.TextSelectableByMouse)
        self.setTabChangesFocus(True)
        self.setAcceptDrops(False)
        self.setUndoRedoEnabled(False)
        self.document().setDocumentMargin(10)
        if sys.platform == "win32":
            self.cursorPositionChanged.connect(self._report_caret)

    def _report_caret(self) -> None:
        """Qt tells UI Automation of a moving caret only in editable text, and readers need it here."""
        cursor = self.textCursor()
        QAccessible.updateAccessibility(
            QAccessibleTextSelectionEvent(self, cursor.anchor(), cursor.position())
        )

    def minimumSizeHint(self) -> QSize:
        return QSize(160, 3 * self.fontMetrics().lineSpacing() + 24)


class WrappingList(QListWidget):
    """Long rows wrap, so nothing is cut off at any text size."""

    def __init__(self) -> None:
        super().__init__()
        self.setWordWrap(True)
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setSpacing(3)


def label(text: str = "", buddy: QWidget | None = None) -> QLabel:
    """A label that wraps, and never reads a file's name as markup."""
    result = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
    if buddy:
        result.setBuddy(buddy)
        buddy.setAccessibleName(text)
    return result


def button(text: str, clicked: Callable[[], object]) -> QPushButton:
    result = QPushButton(text, autoDefault=True)  # Enter presses it, as Space does
    result.clicked.connect(lambda: clicked())
    return result


def scrolling(layout: QLayout) -> QScrollArea:
    """Whatever does not fit can be scrolled to, and Tab scrolls by itself."""
    content = QWidget()
    content.setLayout(layout)
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


class Row(QLayout):
    """Controls side by side, wrapping like words."""

    _GAP = 10

    def __init__(self, *widgets: QWidget) -> None:
        super().__init__()
        self._items: list[QLayoutItem] = []
        self.setContentsMargins(0, 0, 0, 0)
        for widget in widgets:
            self.addWidget(widget)

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:
        return self._items[index] if 0 <= index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:
        return self._items.pop(index) if 0 <= index < len(self._items) else None

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        return max((place.bottom() + 1 for place in self._places(width)), default=0)

    def expandingDirections(self) -> Qt.Orientation:
        return Qt.Orientation(0)

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def minimumSize(self) -> QSize:
        size = QSize(0, 0)
        for item in self._items:
            size = size.expandedTo(item.sizeHint())
        return size

    def setGeometry(self, area: QRect) -> None:
        super().setGeometry(area)
        for item, place in zip(self._items, self._places(area.width()), strict=True):
            item.setGeometry(place.translated(area.topLeft()))

    def _places(self, width: int) -> list[QRect]:
        places, x, y = [], 0, 0
        for size in (item.sizeHint() for item in self._items):
            if x and x + size.width() > width:
                x, y = 0, y + size.height() + self._GAP
            places.append(QRect(x, y, size.width(), size.height()))
            x += size.width() + self._GAP if size.width() else 0
        return places


def fit_to_screen(window: QWidget, columns: int, lines: int) -> None:
    """Size a window in characters, so that it grows with the text, but never past the screen."""
    metrics = window.fontMetrics()
    wish = QSize(columns * metrics.averageCharWidth(), lines * metrics.lineSpacing())
    window.resize(wish.boundedTo(window.screen().availableSize() * 0.9))


class Dialog(QDialog):
    """Labelled controls above a row of buttons. Escape closes it, and focus returns to where it was."""

    def __init__(self, parent: QWidget, title: str, lines: int = 0) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowModality(Qt.WindowModality.ApplicationModal)
        self.form = QVBoxLayout()
        self.form.setSpacing(8)
        self._frame = QVBoxLayout(self)
        self._frame.setContentsMargins(6, 6, 6, 6)
        self._area = scrolling(self.form)
        self._frame.addWidget(self._area)
        self._controls: list[QWidget] = []
        self._lines = lines

    def add(self, text: str, control: QWidget) -> None:
        """Add a control under the label `text`, or by itself if it has its own name."""
        if text:
            self.form.addWidget(label(text, control))
        self.form.addWidget(control)
        self._controls.append(control)

    def add_buttons(self, *buttons: QPushButton) -> None:
        """The first is what Enter presses."""
        row = Row(*buttons)
        self.form.addSpacing(8)
        self.form.addLayout(row)
        buttons[0].setDefault(True)
        self._controls += buttons

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        for first, second in itertools.pairwise(self._controls):
            self.setTabOrder(first, second)
        self._controls[0].setFocus(Qt.FocusReason.TabFocusReason)

    def present(self) -> None:
        metrics = self.fontMetrics()
        needed = (
            self.form.heightForWidth(_DIALOG_COLUMNS * metrics.averageCharWidth()) // metrics.lineSpacing()
        )
        fit_to_screen(self, _DIALOG_COLUMNS, max(self._lines, needed + 2))
        # `open` would make a sheet on macOS, and `exec` a nested event loop.
        self.show()
        self.activateWindow()
