import io
import shutil

import psutil
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QUrl
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QScrollArea

from captioner_app import settings
from captioner_app.batch.options import Options
from captioner_app.errors import CaptionerError
from captioner_app.gui import sources, theme
from captioner_app.gui.actions import ACTIONS
from captioner_app.gui.focus_ring import FocusRing
from captioner_app.gui.handover import Request
from captioner_app.images import xmp
from tests.samples import CAT, COFFEE, MOTORCYCLE, album, photo


def give(app, *paths):
    app.said.clear()
    app.serve(Request([bytes(path) for path in paths]))


def test_every_action_has_a_handler(app):
    assert app.handlers.keys() == ACTIONS.keys()


def test_the_newest_request_wins(app):
    for path in (CAT, COFFEE, CAT, MOTORCYCLE):
        give(app, path)
    app.hear("motorcycle")
    assert len(app.said) == 1
    assert [entry.name for entry in app.describing.history.entries] == [MOTORCYCLE.name]
    assert app.window.description.toPlainText() == app.said[0]
    assert not app.window.picture.empty


def test_several_pictures_are_named_in_turn_and_a_bad_one_does_not_stop_them(app, tmp_path):
    give(app, CAT, tmp_path / "<b>gone.png", COFFEE)
    app.hear("coffee.png: ")
    assert app.said[0].startswith("chelsea.png: ")
    assert app.said[1].startswith("<b>gone.png was not found")


def test_escape_cancels_and_no_late_caption_follows(app, qtbot):
    give(app, COFFEE)
    app.hear("cup")
    give(app, CAT)
    app.act("stop")
    qtbot.wait(1500)
    assert app.said == []
    assert app.window.description.toPlainText() == "Stopped before chelsea.png was described."


def test_a_picture_that_changed_is_described_anew(app, tmp_path):
    for source, subject in ((CAT, "cat"), (MOTORCYCLE, "motorcycle")):
        shutil.copyfile(source, tmp_path / "same.png")
        give(app, tmp_path / "same.png")
        app.hear(subject)
    assert "cat" not in app.window.description.toPlainText()


def test_quick_steps_add_up(app, tmp_path):
    give(app, album(tmp_path) / "1.png")
    app.act("next")
    app.act("next")
    app.hear("10.png, 3 of 3")
    assert ["motorcycle" in text for text in app.said] == [True]


def test_a_crash_of_the_worker_costs_only_time(app, qtbot):
    qtbot.waitUntil(lambda: app.worker.loaded is not None, timeout=60_000)
    give(app, CAT)
    psutil.Process(app.worker.pid).kill()
    app.hear("cat")
    assert len(app.said) == 1


def test_a_model_that_cannot_load_is_explained_and_the_picture_waits(app):
    app.preferences.change(model="mistyped")
    give(app, CAT)
    app.hear("There is no model called mistyped")
    app.preferences.change(model="")
    app.hear("cat")
    assert "cat" in app.window.description.toPlainText()


@pytest.mark.parametrize("by_machine", [False, True])
def test_only_a_persons_alt_text_is_read_as_the_authors(app, tmp_path, by_machine):
    photo().save(
        tmp_path / "a.jpg", xmp=xmp.with_alt_text(b"", xmp.AltText("Chelsea at home", "", by_machine))
    )
    give(app, tmp_path / "a.jpg")
    app.hear("cat")
    assert ("The author's alt text: Chelsea at home" in app.said[0]) != by_machine


def test_a_picture_goes_ahead_of_a_folder(app, qtbot, tmp_path):
    for number in range(20):
        photo(COFFEE).rotate(number).save(tmp_path / f"{number}.jpg")
    app.folder_job.start(Options(tmp_path, tmp_path / "captions.csv"))
    qtbot.waitUntil(lambda: "0 of 20" in app.presenter.status, timeout=60_000)
    give(app, CAT)
    app.hear("20 done, 0 skipped, 0 failed")
    assert "cat" in app.said[0]


def test_nothing_about_a_picture_is_stored(app, home):
    give(app, CAT)
    app.hear("cat")
    assert sorted(path.name for path in home.rglob("*") if path.is_file() and path.stat().st_size) == [
        "settings.json"
    ]
    assert "chelsea" not in settings.path().read_text()


@pytest.mark.parametrize("name", ["system", *theme.PALETTES])
def test_text_at_300_percent_is_never_clipped_and_the_focus_shows(app, qtbot, name):
    app.preferences.change(text_zoom=300, theme=name)
    for action in (None, "settings", "keys", "help", "clear_journal"):
        if action:
            app.act(action)
        qtbot.wait(50)
        window = QApplication.activeModalWidget() or app.window
        assert window.height() <= window.screen().size().height()
        for control in window.findChildren(QAbstractButton) + window.findChildren(QLabel):
            if control.isVisible() and control.text():
                wraps = isinstance(control, QLabel)
                needed = control.heightForWidth(control.width()) if wraps else control.sizeHint().height()
                assert control.font().pointSizeF() >= 27
                assert control.height() >= needed and (wraps or control.width() >= control.sizeHint().width())
        assert window.findChild(QScrollArea).horizontalScrollBar().maximum() == 0
        (ring,) = (ring for ring in window.findChildren(FocusRing) if ring.isVisible())
        drawn = window.grab().toImage().pixelColor(ring.mapTo(window, ring.rect().topLeft()))
        assert drawn == window.palette().windowText().color()
        if action:
            window.close()


@pytest.mark.parametrize("name", theme.PALETTES)
def test_every_theme_has_a_contrast_of_7_for_text_and_selection(name):
    def luminance(colour):
        linear = [
            v / 12.92 if v <= 0.04045 else ((v + 0.055) / 1.055) ** 2.4 for v in QColor(colour).getRgbF()[:3]
        ]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    window, base, text, accent = map(luminance, theme.PALETTES[name])
    assert all(max(a, b) / min(a, b) >= 7 for a, b in ((text, window), (text, base), (accent, base)))


def offered(text="", urls=(), image=None):
    data = QMimeData()
    data.setText(text)
    data.setUrls([QUrl(url) for url in urls]) if urls else None
    data.setImageData(image) if image else None
    return [subject.source for subject in sources.subjects(data, "Pasted", "Nothing.")]


@pytest.mark.parametrize("form", ["{}", '"{}"', "  '{}'\r\n", CAT.as_uri()])
def test_a_path_is_found_however_it_was_copied(qapp, form):
    assert offered(form.format(CAT)) == [CAT]


def test_a_browsers_picture_is_used_and_its_address_is_not(qapp):
    (content,) = offered(urls=["https://example.org/cat.png"], image=QImage(str(CAT)))
    with Image.open(io.BytesIO(content)) as image:
        assert image.convert("RGB").tobytes() == photo().tobytes()
    with pytest.raises(CaptionerError, match="stays offline"):
        offered("https://example.org/cat.png")


@pytest.mark.parametrize("secret", ["hunter2", "/hunter2", "a\0b", ""])
def test_other_text_on_the_clipboard_is_never_spoken(qapp, secret):
    with pytest.raises(CaptionerError, match=r"^Nothing\.$"):
        offered(secret)
