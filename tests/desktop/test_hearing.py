"""A real X session, the real model, and real sound."""

import os
import random
import stat
import time

import psutil
import pytest

from tests.desktop.desk import COMMAND, until
from tests.desktop.listening import likeness
from tests.hub import serving
from tests.samples import CAT, COFFEE, MOTORCYCLE

pytestmark = pytest.mark.desktop


@pytest.mark.parametrize("offered", ["file", "pixels"])
def test_a_dragged_picture_is_heard(desk, launch, ready_home, captioner, offered):
    caption = captioner.describe(CAT).caption
    app = launch(greeted=True)
    _, other = desk.other_program(CAT, offered)
    since = time.time()
    desk.drag(other, app.window)
    app.voice.expect(caption)
    desk.recording.wait_for_quiet()
    heard = desk.recording.samples(since)
    assert "cat" in caption
    assert app.shown() == caption
    assert likeness(heard, caption) > 0.9
    assert likeness(heard, "A red motorcycle is parked in a garage.") < 0.75


def test_the_command_speaks(desk, ready_home):
    since = time.time()
    caption = desk.run(COMMAND, "describe", COFFEE, "--speak", env={"CAPTIONER_HOME": str(ready_home)})
    assert likeness(desk.recording.samples(since), caption) > 0.9


def test_escape_silences_a_long_message(desk, launch, ready_home):
    app = launch(rate=80)
    until(lambda: desk.recording.sounds(app.started))
    desk.press("Escape")
    time.sleep(1)
    since = time.time()
    time.sleep(1.5)
    assert desk.recording.sounds(since) == []


def test_with_no_audio_the_caption_shows_with_the_reason(desk, launch, ready_home):
    app = launch(CAT, env={"PULSE_SERVER": f"unix:{desk.folder}/none"}, greeted=True)
    until(lambda: "cat" in app.shown())
    until(lambda: any("no working audio device" in node["name"] for node in desk.tree()))


def test_the_first_run_asks_first_speaks_its_progress_and_keeps_the_picture(desk, launch, model_home):
    with serving(model_home) as hub:
        app = launch(env={"HF_ENDPOINT": hub.address}, rate=450)
        app.voice.expect("Welcome.*press F9.*download its model.*1.0 GB.*Press Enter")
        desk.put_on_clipboard(CAT)
        desk.press("ctrl+v")
        app.voice.expect("chelsea.png will be described when the model is ready")
        assert hub.requests == []
        hub.fault = "gone"
        desk.press("Return")
        app.voice.expect("could not be downloaded.*captioner models add.*Press Enter to try again")
        hub.fault = "slow"
        desk.press("Return")
        app.voice.expect(r"Downloading the model.*?\d+ percent", 60)
        assert any(node["role"] == "progress bar" for node in desk.tree())
        hub.fault = ""
        app.voice.expect("Preparing the model.*The model is ready.*cat", 120)


def test_slow_work_makes_a_soft_sound_and_no_words(desk, launch, ready_home):
    app = launch(CAT, greeted=True)
    app.voice.expect("cat")
    desk.recording.wait_for_quiet()
    app.voice.skip()
    worker = app.child_with("onnxruntime")
    worker.suspend()
    desk.put_on_clipboard(COFFEE)
    since = time.time()
    desk.press("ctrl+v")
    until(lambda: desk.recording.sounds(since))
    assert app.voice.unheard() == ""
    worker.resume()
    app.voice.expect("cup")


def test_another_program_keeps_the_focus_while_it_is_described(desk, launch, ready_home):
    app = launch(greeted=True, global_keys=True)
    desk.run("xdotool", "windowmove", app.window, "100", "60")
    _, other = desk.other_program(MOTORCYCLE, "pixels", at=(300, 200))
    desk.press("c")
    for ask in (
        lambda: app.command("--clipboard"),
        lambda: app.command("--window"),
        lambda: desk.press("ctrl+alt+shift+w"),
    ):
        ask()
        app.voice.expect("motorcycle")
        assert desk.active_title() == "Other program"
    sockets = [path.stat() for path in desk.folder.glob("captioner-*") if path.is_socket()]
    assert {(stat.S_IMODE(socket.st_mode) & 0o077, socket.st_uid) for socket in sockets} == {(0, os.getuid())}
    desk.activate(app.window)  # which now covers the other program
    app.command("--window")
    app.voice.expect("motorcycle")
    assert desk.active_title() == "Captioner"
    desk.run("xdotool", "windowminimize", "--sync", other)
    time.sleep(0.5)
    app.command("--screen")  # with our window left out, only the black desktop remains
    app.voice.expect("screen curtain")
    assert desk.screenshot().getbbox()


def test_a_capture_starts_the_app_without_taking_the_focus(desk, launch, ready_home):
    desk.other_program(COFFEE)
    app = launch("--window", wait=False)
    app.voice.expect("cup")
    assert desk.active_title() == "Other program"
    app.command(CAT)
    app.voice.expect("cat")
    desk.wait_for_window("Captioner")


def test_a_damaged_settings_file_is_told_of_and_kept(launch, ready_home):
    (ready_home / "config").mkdir()
    (ready_home / "config/settings.json").write_text('{"rate": 3')
    launch(CAT).voice.expect("settings file is damaged.*cat")
    assert '{"rate": 3' in [path.read_text() for path in (ready_home / "config").iterdir()]


def test_killing_the_window_leaves_no_process(launch, ready_home):
    app = launch(CAT, greeted=True)
    app.voice.expect("cat")
    family = app.family()
    app.process.kill()
    app.process.wait()
    until(lambda: not running(family))


def running(processes):
    return [p for p in processes if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]


def test_200_rapid_actions_end_with_the_right_caption(desk, launch, ready_home, photos, captioner):
    app = launch(photos / "2.png", greeted=True)
    app.voice.expect("cup")
    _, other = desk.other_program(photos / "1.png")
    desk.put_on_clipboard(COFFEE.read_bytes(), "image/png")
    keys = ["ctrl+v", "ctrl+n", "ctrl+p", "Escape", "ctrl+r", "F4", "F5", "F7", "F8", "Tab", "ctrl+t", "drop"]
    choose, memory = random.Random(0), []
    for _ in range(4):
        desk.activate(app.window)
        for key in choose.choices(keys, k=50):
            if key == "drop":
                desk.drag(other, app.window, pause=0.02)
                desk.activate(app.window)
            else:
                desk.press(key)
            time.sleep(choose.choice([0, 0, 0, 0.2]))
        app.voice.skip()
        app.command(photos / "10.png")
        app.voice.expect("motorcycle")
        time.sleep(1.5)
        assert app.shown() == captioner.describe(photos / "10.png").caption
        memory.append(app.memory() // 10**6)
    print("megabytes after each 50 actions:", memory)
    assert memory[-1] < 1.05 * memory[0]
    assert not any("went wrong" in text or "unexpectedly" in text for _, text in app.utterances())
    family = app.family()
    desk.press("ctrl+q")
    assert app.process.wait(20) == 0
    until(lambda: not running(family))
    assert app.errors.read_text() == ""
