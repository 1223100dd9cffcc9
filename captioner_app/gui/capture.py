"""Captures the screen or the active window, with our own windows left out and the focus left alone."""

from PySide6.QtCore import QObject, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QWindow

from captioner_app import messages
from captioner_app.gui import platform
from captioner_app.gui.sources import Subject, encoded

_REDRAW_MS = 250  # for the programs behind us to paint what we covered


def _veil(window: QWindow, veiled: bool) -> None:
    """Hiding the window would move the focus."""
    window.setOpacity(0 if veiled else 1)
    if cut_out := getattr(platform.current(), "cut_out", None):
        cut_out(window.winId(), veiled)


class Capture(QObject):
    taken = Signal(object)
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._veiled: list[QWindow] = []
        self._frame: QRect | None = None
        self._name = ""
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._grab)

    def take(self, whole_screen: bool) -> None:
        desktop = platform.current()
        if desktop is None:
            self.failed.emit(messages.CANNOT_CAPTURE)
            return
        front = desktop.front_window()
        if front is None and not whole_screen:
            self.failed.emit(messages.NO_ACTIVE_WINDOW)
            return
        screen = (front and QGuiApplication.screenAt(front.center())) or QGuiApplication.primaryScreen()
        self._screen = screen
        self._frame = screen.geometry() if whole_screen else front.intersected(screen.geometry())
        self._name = messages.SCREEN if whole_screen else messages.ACTIVE_WINDOW
        for window in QGuiApplication.topLevelWindows():
            shown = window.isVisible() and window.windowState() != Qt.WindowState.WindowMinimized
            if shown and window not in self._veiled and window.frameGeometry().intersects(self._frame):
                _veil(window, True)
                self._veiled.append(window)
        self._timer.start(_REDRAW_MS if self._veiled else 0)

    def cancel(self) -> None:
        self._timer.stop()
        for window in QGuiApplication.topLevelWindows():
            if window in self._veiled:
                _veil(window, False)
        self._veiled.clear()

    def _grab(self) -> None:
        area = (self._frame or QRect()).translated(-self._screen.geometry().topLeft())
        image = self._screen.grabWindow(0, area.x(), area.y(), area.width(), area.height()).toImage()
        self.cancel()
        if image.isNull():
            self.failed.emit(messages.CANNOT_CAPTURE)
        else:
            self.taken.emit(Subject(self._name, encoded(image), captured=True))
