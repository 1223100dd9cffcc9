import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtMultimedia import QAudioDevice

from captioner_app import messages
from captioner_app.settings import Settings
from captioner_app.speech import player
from captioner_app.speech.text import utterances
from captioner_app.speech.voice import Voice


@given(st.text(st.characters(exclude_categories=[]) | st.sampled_from("[<\0\x01\n. ")))
def test_no_text_can_command_the_voice(text):
    for piece in utterances(text * 9):
        assert piece.strip() and piece.isprintable() and len(piece) <= 240
        assert "<" not in piece and "[[" not in piece


def test_text_is_spoken_a_sentence_at_a_time():
    assert utterances("Mr. Li pays 3.50. Then he goes!\nEnd") == ["Mr. Li pays 3.50. Then he goes!", "End"]
    assert utterances("A cat sits. A dog runs.") == ["A cat sits.", "A dog runs."]


@pytest.fixture
def voice(qtbot, monkeypatch):
    """The real voice process, with its sound collected in place of being played."""
    heard = []
    monkeypatch.setattr(
        player.Player, "play", lambda self, sound: heard.append(len(sound.samples) / 2 / sound.rate)
    )
    made = Voice(Settings())
    made.heard = heard
    qtbot.waitUntil(lambda: bool(made.voices), timeout=30_000)
    yield made
    made.close()


def test_every_sentence_is_rendered_at_the_chosen_rate(voice, qtbot):
    voice.say("A cat sits on the mat. " * 3)
    qtbot.waitUntil(lambda: len(voice.heard) == 3)
    voice.settings = Settings(rate=400, voice="one that was uninstalled")
    voice.say("A cat sits on the mat.")
    qtbot.waitUntil(lambda: len(voice.heard) == 4)
    assert 0.8 < voice.heard[2] < 3
    assert voice.heard[3] < 0.7 * voice.heard[2]


def test_a_new_voice_process_always_starts_at_the_chosen_rate(voice, qtbot):
    for count in range(1, 9):
        voice.close()
        voice.say("A cat sits on the mat.")
        qtbot.waitUntil(lambda count=count: len(voice.heard) == count, timeout=30_000)
    assert max(voice.heard) < 1.02 * min(voice.heard)


def test_what_was_stopped_is_never_played(voice, qtbot):
    voice.say(
        "This long sentence is being rendered at the moment when it is stopped. And this one is waiting."
    )
    voice.stop()
    voice.say("Hi.")
    qtbot.waitUntil(lambda: not voice.speaking)
    assert len(voice.heard) == 1
    assert voice.heard[0] < 1.5


@pytest.mark.parametrize("harm", ["kill", "suspend"])
def test_a_dead_or_hung_voice_is_replaced_and_the_message_is_not_lost(voice, qtbot, harm):
    old = voice.pid
    getattr(psutil.Process(old), harm)()
    voice.say("Still here.")
    qtbot.waitUntil(lambda: len(voice.heard) == 1, timeout=30_000)
    assert not psutil.pid_exists(old)


def test_with_no_audio_device_the_reason_is_given(qtbot, monkeypatch):
    monkeypatch.setattr(player.QMediaDevices, "defaultAudioOutput", QAudioDevice)
    voice = Voice(Settings())
    with qtbot.waitSignal(voice.failed, timeout=30_000) as failure:
        voice.say("Anyone there?")
    voice.close()
    assert failure.args == [messages.NO_AUDIO]
