"""The one place that decides who speaks a message: the screen reader or the built-in voice."""

import time

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QGuiApplication

from captioner_app.settings import Settings
from captioner_app.speech import readers
from captioner_app.speech.player import Player, soft_tone
from captioner_app.speech.voice import Voice
from captioner_app.text import plain

_LOOK_AGAIN_SECONDS = 1.0
_SETTLE_MS = 350  # a reader drops what it is saying when focus moves, so messages wait for that to pass
_RETURN_MS = 1_200  # for the focus to come back from a dialog
_APPEAR_MS = 2_500  # and at the start, for the window to take the focus
_UNKNOWN_READER = readers.Reader("", hears_announcements=True)


class Announcer(QObject):
    voice_failed = Signal(str)

    def __init__(self, application: QGuiApplication, settings: Settings) -> None:
        super().__init__()
        self.voice = Voice(settings, self)
        self.voice.failed.connect(self.voice_failed)
        self.count = 0  # of messages so far
        self._tone = Player(self)
        self._found: readers.Reader | None = None
        self._looked = -_LOOK_AGAIN_SECONDS
        self._held: list[str] = []
        self._had_focus = False
        self._settling = QTimer(self, singleShot=True)
        self._settling.timeout.connect(self._release)
        self._settling.start(_APPEAR_MS)
        application.focusObjectChanged.connect(self._focus_moved)

    def apply(self, settings: Settings) -> None:
        self.voice.settings = settings

    def reader(self) -> readers.Reader | None:
        """The screen reader that should speak, if any."""
        output = self.voice.settings.output
        if output == "voice":
            return None
        if time.monotonic() - self._looked >= _LOOK_AGAIN_SECONDS:
            self._found, self._looked = readers.running(), time.monotonic()
        if output == "screen-reader":
            return readers.Reader("", True, self._found.backend) if self._found else _UNKNOWN_READER
        return self._found

    def say(self, text: str, interrupt: bool = True) -> None:
        self.count += 1
        if interrupt:
            self.stop()
        if self.reader() is None:
            self.voice.say(text)
            return
        self._held.append(text)
        if not self._settling.isActive():
            self._release()

    def stop(self) -> None:
        """Silence our own voice. A screen reader stops by itself on any key."""
        self._held.clear()
        self.voice.stop()
        self._tone.stop()

    def sound_busy(self) -> None:
        if not self.voice.speaking:
            self._tone.volume = self.voice.settings.volume / 100
            self._tone.play(soft_tone())

    def close(self) -> None:
        self.stop()
        self._settling.stop()
        self.voice.close()

    def _focus_moved(self, focus: QObject | None) -> None:
        self._had_focus = focus is not None
        self._settling.start(_SETTLE_MS if focus else _RETURN_MS)

    def _release(self) -> None:
        window = QGuiApplication.focusWindow()
        has_focus = window and window.isVisible() and QGuiApplication.focusObject()
        if self._had_focus and not has_focus:  # a dialog has just closed
            self._focus_moved(None)
            return
        text, self._held = " ".join(self._held), []
        if text and not self._tell_reader(plain(text)):
            self.voice.say(text)

    def _tell_reader(self, text: str) -> bool:
        reader = self.reader()
        if reader is None:
            return False
        if readers.tell_directly(reader, text):
            return True
        focus = QGuiApplication.focusObject()
        if focus is None or not reader.hears_announcements:
            return False
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(focus, text))
        return True
