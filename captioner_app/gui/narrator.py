"""Self-voicing: speaks focus, menus, dialogs and typing, for a user with no screen reader.

After each event it looks at where the user is, and says what differs from the last look.
"""

import re
from dataclasses import dataclass, replace

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QAccessible, QAction, QKeyEvent, QKeySequence, QTextCursor
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QFileDialog,
    QFileSystemModel,
    QLineEdit,
    QMenu,
    QMenuBar,
    QMessageBox,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)
from shiboken6 import getCppPointer

from captioner_app import messages
from captioner_app.speech.announcer import Announcer

_TRIGGERS = {
    QEvent.Type.KeyPress,
    QEvent.Type.KeyRelease,
    QEvent.Type.FocusIn,
    QEvent.Type.MouseButtonRelease,
    QEvent.Type.WindowActivate,
}


@dataclass(frozen=True)
class _Place:
    window: str = ""
    control: int = 0
    name: str = ""  # with its role
    value: str = ""
    text: str | None = None  # for controls with a caret
    caret: int = 0
    line: str = ""
    count: int = 0  # of a list's rows; that it grows is no news

    @property
    def whole_value(self) -> str:
        return messages.OUT_OF.format(text=self.value, count=self.count) if self.count else self.value


class Narrator(QObject):
    def __init__(self, announcer: Announcer) -> None:
        super().__init__()
        self._announcer = announcer
        self._last = _Place()
        self._key = 0
        self._by_word = False
        self._count_at_key = -1
        self._look_soon = QTimer(self, singleShot=True, interval=15)
        self._look_soon.timeout.connect(self._look)

    def set_enabled(self, enabled: bool) -> None:
        application = QApplication.instance()
        if application and enabled:
            application.installEventFilter(self)
        elif application:
            application.removeEventFilter(self)
            self._look_soon.stop()
            self._last = _Place()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind in (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress) and isinstance(event, QKeyEvent):
            self._key = event.key()
            self._by_word = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
            self._count_at_key = self._announcer.count
        if kind in _TRIGGERS and not self._look_soon.isActive():
            self._look_soon.start()
        return False

    def _look(self) -> None:
        now = _place()
        if now is None:
            return
        words, self._last = self._difference(self._last, now), now
        if words and self._announcer.reader() is None:
            # Cut off only what was being said before the key, never the key's own answer.
            self._announcer.say(words, interrupt=self._announcer.count == self._count_at_key)
        self._key = 0

    def _difference(self, old: _Place, new: _Place) -> str:
        if (old.window, old.control, old.name) != (new.window, new.control, new.name):
            parts = (new.window if new.window != old.window else "", new.name, new.whole_value)
            return " ".join(_stopped(part) for part in parts if part)
        if new.text is None or old.text is None or (self._key in _VERTICAL and not new.line):
            return new.whole_value if new.value != old.value else ""
        if new.text != old.text:
            return _edit(old.text, new.text) if self._key and not new.line else ""
        if self._key in _VERTICAL:
            return new.line.strip() or messages.EMPTY
        if new.caret == old.caret or not self._key:
            return ""
        word = re.match(r"\S+", new.text[new.caret :])
        return word[0] if self._by_word and word else _character(new.text[new.caret : new.caret + 1])


_VERTICAL = {Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown}


def _stopped(text: str) -> str:
    text = text.strip().removesuffix("…").removesuffix(":")
    return text if text.endswith((".", "!", "?")) else f"{text}."


def _character(character: str) -> str:
    return messages.CHARACTERS.get(character, character)


def _edit(old: str, new: str) -> str:
    """What was typed or pasted, or else what was deleted."""
    start = next(
        (i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new))
    )
    old, new = old[start:], new[start:]
    while old and new and old[-1] == new[-1]:
        old, new = old[:-1], new[:-1]
    return _character(new) if new else messages.DELETED.format(text=_character(old))


def _title(window: QWidget) -> str:
    if isinstance(window, QMessageBox):
        return f"{window.windowTitle()}. {window.text()}"
    if isinstance(window, QFileDialog):
        return messages.IN_FOLDER.format(title=window.windowTitle(), name=window.directory().dirName())
    return window.windowTitle()


def _name(widget: QWidget) -> str:
    if isinstance(widget, QMenu):
        return widget.title().replace("&", "")
    interface = QAccessible.queryAccessibleInterface(widget)
    name = widget.accessibleName() or (interface.text(QAccessible.Text.Name) if interface else "")
    return "" if isinstance(widget, QComboBox) and name == widget.currentText() else name.rstrip(":")


def _place() -> _Place | None:
    popup = QApplication.activePopupWidget()
    widget = popup if isinstance(popup, QMenu) else QApplication.focusWidget()
    window = QApplication.activeWindow()
    if widget is None or window is None:
        return None
    role, value = _role_and_value(widget)
    name = ", ".join(part for part in (_name(widget), role and messages.ROLES[role]) if part)
    place = _Place(_title(window), getCppPointer(widget)[0], name, value)
    if isinstance(widget, QAbstractItemView) and widget.currentIndex().isValid():
        return replace(place, count=widget.model().rowCount(widget.rootIndex()))
    if isinstance(widget, QPlainTextEdit):
        cursor, text = widget.textCursor(), widget.toPlainText()
        before = text.encode("utf-16-le", "surrogatepass")[: 2 * cursor.position()]  # Qt counts in UTF-16
        caret, paragraph = len(before.decode("utf-16-le", "surrogatepass")), cursor.block().text()
        cursor.select(QTextCursor.SelectionType.LineUnderCursor)
        return replace(place, value=paragraph, text=text, caret=caret, line=cursor.selectedText() or " ")
    field = widget.findChild(QLineEdit) if isinstance(widget, QSpinBox) else widget
    if isinstance(field, QLineEdit):
        return replace(
            place, value=field.text() or messages.EMPTY, text=field.text(), caret=field.cursorPosition()
        )
    return place


def _role_and_value(widget: QWidget) -> tuple[str, str]:
    match widget:
        case QMenu() | QMenuBar():
            action = widget.activeAction()
            return "menu", _menu_item(action) if action else ""
        case QAbstractButton() if widget.isCheckable():
            return "check box", messages.CHECKED if widget.isChecked() else messages.NOT_CHECKED
        case QAbstractButton():
            return "button", ""
        case QComboBox():
            return "choice", widget.currentText()
        case QAbstractItemView():
            return "list", _item(widget)
        case QLineEdit():
            return "edit", ""
        case QSpinBox():
            return "number", ""
        case QPlainTextEdit():
            return "text", ""
    return "", widget.accessibleDescription()


def _menu_item(action: QAction) -> str:
    state = (messages.CHECKED if action.isChecked() else messages.NOT_CHECKED) if action.isCheckable() else ""
    key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    key = (
        re.sub(r"(?<=\+)\W$", lambda mark: _character(mark[0]), key)
        .replace("Ctrl", "Control")
        .replace("+", " ")
    )
    return ", ".join(part for part in (action.text().replace("&", "").removesuffix("…"), state, key) if part)


def _item(view: QAbstractItemView) -> str:
    model, index = view.model(), view.currentIndex()
    if not index.isValid():
        return "" if model.rowCount(view.rootIndex()) else messages.EMPTY
    text = str(index.data()).removesuffix(".")
    if isinstance(model, QFileSystemModel) and model.isDir(index):
        text = messages.FOLDER.format(name=text)
    return messages.ITEM.format(text=text, place=index.row() + 1)
