"""Which way a message takes for each reader. These are stand-ins; tests/desktop has a real Orca."""

import sys
import types

import pytest

from captioner_app.settings import Settings
from captioner_app.speech import announcer as module
from captioner_app.speech import readers

NVDA, JAWS, NARRATOR, VOICEOVER = readers._BY_PROCESS.values()
ORCA, OLD_ORCA = readers.Reader("Orca", True), readers.Reader("Orca", False)


@pytest.mark.parametrize(
    ("reader", "output", "active", "prism_works", "way"),
    [
        (None, "auto", True, True, "voice"),
        (ORCA, "auto", True, True, "announcement"),
        (ORCA, "auto", False, True, "voice"),
        (OLD_ORCA, "auto", True, True, "voice"),
        (NARRATOR, "auto", True, True, "announcement"),
        (NARRATOR, "auto", False, True, "voice"),
        (NVDA, "auto", False, True, "NVDA"),
        (JAWS, "auto", True, True, "JAWS"),
        (VOICEOVER, "auto", True, True, "announcement"),
        (VOICEOVER, "auto", False, True, "voice"),
        (NVDA, "auto", True, False, "announcement"),
        (NVDA, "auto", False, False, "voice"),
        (NVDA, "voice", True, True, "voice"),
        (None, "screen-reader", True, True, "announcement"),
        (OLD_ORCA, "screen-reader", True, True, "announcement"),
    ],
)
def test_exactly_one_voice_speaks(reader, output, active, prism_works, way, qapp, qtbot, monkeypatch):
    ways = []

    def create(name):
        if not prism_works:
            raise RuntimeError("the backend is not available")
        return types.SimpleNamespace(output=lambda text: ways.append(name))

    names = {one.backend: one.backend for one in readers._BY_PROCESS.values()}
    monkeypatch.setitem(sys.modules, "prism", types.SimpleNamespace(BackendId=names))
    monkeypatch.setattr(readers, "_prism", lambda: types.SimpleNamespace(create=create))
    monkeypatch.setattr(readers, "running", lambda: reader)
    monkeypatch.setattr(module, "_APPEAR_MS", 1)
    monkeypatch.setattr(module.QGuiApplication, "focusObject", lambda: qapp if active else None)
    monkeypatch.setattr(module.QAccessible, "updateAccessibility", lambda event: ways.append("announcement"))
    monkeypatch.setattr(module.Voice, "_start", lambda self: None)
    monkeypatch.setattr(module.Voice, "say", lambda self, text: ways.append("voice"))
    announcer = module.Announcer(qapp, Settings(output=output))
    announcer.say("A cat.")
    qtbot.waitUntil(lambda: bool(ways))
    announcer.close()
    assert ways == [way]
