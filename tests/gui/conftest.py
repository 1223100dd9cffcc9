import pytest
from PySide6.QtWidgets import QApplication

from captioner_app.gui.controller import Controller
from captioner_app.gui.handover import Request
from captioner_app.settings import Settings
from captioner_app.speech import readers
from captioner_app.speech.voice import Voice


@pytest.fixture
def app(qapp, qtbot, ready_home, monkeypatch):
    """The real window and worker, off screen. `said` holds what the voice was given."""
    said = []
    monkeypatch.setattr(readers, "running", lambda: None)
    monkeypatch.setattr(Voice, "_start", lambda self: None)
    monkeypatch.setattr(Voice, "say", lambda self, text: said.append(text))
    controller = Controller(qapp, Request())
    controller.said = said
    controller.hear = lambda words: qtbot.waitUntil(
        lambda: any(words in text for text in said), timeout=60_000
    )
    yield controller
    controller.close()
    controller._theme.apply(Settings())
    for window in QApplication.topLevelWidgets():
        window.close()
    controller.window.deleteLater()
