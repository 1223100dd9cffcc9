"""Plays samples on the default audio device, and stops at once when asked."""

import array
import math
import os

from PySide6.QtCore import QIODevice, QLoggingCategory, QObject, QTimer, Signal
from PySide6.QtMultimedia import QAudioFormat, QAudioSink, QMediaDevices, QtAudio

from captioner_app.speech.synthesis import Sound

_BUFFER_SECONDS = 0.25
_TICK_MS = 25
_DRAIN_TICKS = 12  # the device still holds sound when our own buffer is empty

# Qt and PipeWire write remarks to the terminal that a screen reader would read out.
QLoggingCategory.setFilterRules("qt.multimedia.*=false\nqt.accessibility.*=false")
os.environ.setdefault("PIPEWIRE_DEBUG", "0")


def output_device() -> str:
    """The name of the default audio device, or "" if there is none."""
    return QMediaDevices.defaultAudioOutput().description()


def soft_tone() -> Sound:
    rate, length = 22_050, 3_300
    wave = (math.sin(math.tau * 520 * n / rate) * math.sin(math.pi * n / length) ** 2 for n in range(length))
    return Sound(array.array("h", (round(2500 * level) for level in wave)).tobytes(), rate)


class Player(QObject):
    """Holds the device only while it plays, so each message goes to the device that is the default now."""

    finished = Signal()
    failed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.volume = 1.0
        self._sink: QAudioSink | None = None
        self._device: QIODevice | None = None
        self._pending = bytearray()
        self._empty_ticks = 0
        self._timer = QTimer(self, interval=_TICK_MS)
        self._timer.timeout.connect(self._feed)

    @property
    def playing(self) -> bool:
        return self._sink is not None

    def play(self, sound: Sound) -> None:
        """Play `sound` after whatever is playing."""
        if self._sink is not None and self._sink.format().sampleRate() != sound.rate:
            self.stop()
        if self._sink is None:
            device = QMediaDevices.defaultAudioOutput()
            if device.isNull():
                self.failed.emit()
                return
            form = QAudioFormat()
            form.setSampleRate(sound.rate)
            form.setChannelCount(1)
            form.setSampleFormat(QAudioFormat.SampleFormat.Int16)
            self._sink = QAudioSink(device, form, self)
            self._sink.setBufferSize(2 * int(sound.rate * _BUFFER_SECONDS))
            self._sink.setVolume(self.volume)
            self._device = self._sink.start()
            self._timer.start()
        self._pending += sound.samples
        self._feed()

    def stop(self) -> None:
        self._timer.stop()
        self._pending.clear()
        sink, self._sink, self._device = self._sink, None, None
        if sink is not None:
            sink.reset()
            sink.deleteLater()

    def _feed(self) -> None:
        if self._sink is None or self._device is None or self._sink.state() == QtAudio.State.StoppedState:
            self.stop()
            self.failed.emit()
        elif self._pending:
            self._empty_ticks = 0
            written = self._device.write(bytes(self._pending[: self._sink.bytesFree() // 2 * 2]))
            del self._pending[: max(written, 0)]
        elif self._sink.state() == QtAudio.State.IdleState:
            self._empty_ticks += 1
            if self._empty_ticks >= _DRAIN_TICKS:
                self.stop()
                self.finished.emit()
