"""Tries the voice and the audio device in silence, for `captioner doctor`."""

import contextlib
import queue

from PySide6.QtCore import QCoreApplication

from captioner_app import messages
from captioner_app.child import Child
from captioner_app.settings import Settings
from captioner_app.speech import synthesis
from captioner_app.speech.player import output_device

_PATIENCE_SECONDS = 15


def voice(settings: Settings) -> tuple[bool, str]:
    answers: queue.SimpleQueue[object] = queue.SimpleQueue()
    child = Child(synthesis.__name__, lambda _, message: answers.put(message))
    child.send(synthesis.Utterance("Test", settings.voice, settings.rate))
    try:
        with contextlib.suppress(queue.Empty):
            started = answers.get(timeout=_PATIENCE_SECONDS)
            if not isinstance(started, synthesis.Started):
                return False, messages.NO_VOICE
            if isinstance(answers.get(timeout=_PATIENCE_SECONDS), synthesis.Sound):
                return True, started.voices.get(settings.voice, messages.SYSTEM_VOICE)
        return False, messages.VOICE_BROKEN
    finally:
        child.kill()


def audio() -> tuple[bool, str]:
    _application = QCoreApplication.instance() or QCoreApplication([])
    name = output_device()
    return bool(name), name or messages.NO_AUDIO
