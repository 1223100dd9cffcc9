"""The voice process: pyttsx3 renders each utterance to samples, and the parent plays them.

pyttsx3 can play by itself, but then takes seconds to stop and hides a missing audio device.
"""

import sys
import tempfile
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Utterance:
    text: str
    voice: str
    rate: int


@dataclass(frozen=True)
class Sound:
    samples: bytes  # mono, signed 16-bit
    rate: int


@dataclass(frozen=True)
class Started:
    voices: dict[str, str]  # identifier -> name


@dataclass(frozen=True)
class Unavailable:
    reason: str


def serve(receive: Callable[[], Utterance], send: Callable[[object], None]) -> None:
    try:
        synthesiser = _Synthesiser()
        send(Started(synthesiser.voices))
    except Exception as error:  # each platform's driver fails in its own way
        send(Unavailable(str(error)))
        return
    while True:
        send(synthesiser.render(receive()))


class _Synthesiser:
    def __init__(self) -> None:
        import pyttsx3
        import soundfile  # reads the WAV of eSpeak and SAPI, and the AIFF of macOS

        self._read = soundfile.read
        self._engine: Any = pyttsx3.init()
        self.voices = {str(voice.id): str(voice.name) for voice in self._engine.getProperty("voices")}
        self._usual_voice = self._engine.getProperty("voice")
        self._setting = ("", 0)
        self._finished = threading.Event()
        if sys.platform == "win32":
            # SAPI saves at once, as soon as the queue is open, and sends no event when it has.
            self._engine.startLoop(False)
            self._engine.iterate()
        else:
            self._engine.connect("finished-utterance", self._finish)

    def _finish(self, **_: object) -> None:
        if sys.platform == "darwin":
            self._engine.endLoop()
        self._finished.set()

    def render(self, utterance: Utterance) -> Sound:
        if self._setting != (utterance.voice, utterance.rate):
            if utterance.voice != self._setting[0]:
                known = utterance.voice in self.voices
                self._engine.setProperty("voice", utterance.voice if known else self._usual_voice)
            self._engine.setProperty("rate", utterance.rate)
            self._setting = (utterance.voice, utterance.rate)
        with tempfile.TemporaryDirectory(prefix="captioner-") as folder:
            path = Path(folder) / ("speech.aiff" if sys.platform == "darwin" else "speech.wav")
            self._finished.clear()
            self._engine.save_to_file(utterance.text, str(path))
            if sys.platform == "darwin":
                self._engine.startLoop()  # `runAndWait` would cut every utterance but the first short
            elif sys.platform != "win32":
                self._engine.runAndWait()  # which can return before the file exists
                self._finished.wait()
            samples, rate = self._read(path, dtype="int16", always_2d=True)
        return Sound(samples[:, 0].tobytes(), rate)
