import contextlib
import functools
import json
import os
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms

from captioner_app.batch import embedding, jobs, journal
from captioner_app.images import xmp
from captioner_app.images.picture import open_picture
from tests.images.test_xmp import EDITORS
from tests.samples import COFFEE, encoded, photo

FIELDS = {"AltTextAccessibility", "ExtDescrAccessibility", "MachineWritten"}
LAYOUT = {"XMPToolkit", "WebP_Flags"}  # how the file is laid out, not what it says


def exiftool(path):
    line = ["exiftool", "-json", "-a", "-G1", "-n", "--System:all", "--ExifTool:all", path]
    (tags,) = json.loads(subprocess.run(line, capture_output=True, check=True).stdout)
    return {name: value for name, value in tags.items() if name.rpartition(":")[2] not in LAYOUT}


def alt_text(path):
    return xmp.read(path.read_bytes() if path.suffix == ".xmp" else open_picture(path).xmp)


@pytest.mark.skipif(not shutil.which("exiftool"), reason="ExifTool is not installed")
@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif"])
def test_exiftool_reads_the_fields_back_and_all_else_is_as_it_was(batch, tmp_path, suffix):
    path = tmp_path / "one" / f"Zoë.{suffix}"
    path.parent.mkdir()
    photo().save(path, icc_profile=ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    tags = ["-Artist=Zoë", "-GPSLatitude=51.5", "-DateTimeOriginal=2019:05:01 10:00:00", "-XMP:Rating=4"]
    tags += ["-XMP:Subject=pets", "-XMP:Subject=home", "-XMP:Description=Ours", "-IPTC:City=Leeds"]
    tags += ["-XMP:RegionInfo={RegionList=[{Name=Chelsea,Type=Pet,Area={X=0.5,Y=0.5,W=0.2,H=0.2}}]}"]
    subprocess.run(["exiftool", "-q", "-q", "-overwrite_original", *tags, path], check=True)
    path.chmod(0o640)
    os.utime(path, (1e9, 1e9))
    before, pixels, mode = exiftool(path), photo(path).tobytes(), path.stat().st_mode
    tally = batch(top=path.parent, embed=True)
    assert (tally.done, tally.beside) == (1, 0)
    after = exiftool(path)
    assert after["XMP-iptcCore:AltTextAccessibility"].startswith("Machine-written: ")
    assert "cat" in after["XMP-iptcCore:ExtDescrAccessibility"]
    assert {name: value for name, value in after.items() if name.rpartition(":")[2] not in FIELDS} == before
    assert (photo(path).tobytes(), path.stat().st_mtime, path.stat().st_mode) == (pixels, 1e9, mode)
    assert (batch(top=path.parent, embed=True).skipped, batch.encoded) == (1, 1)


def test_what_cannot_be_changed_safely_gets_a_sidecar(batch, folder):
    photo().save(folder / "a.gif")
    photo().save(folder / "stereo.jpg", "MPO", save_all=True, append_images=[photo()])
    os.link(folder / "1.png", folder.parent / "twin.png")
    (folder / "2.png").chmod(0o444)
    (folder / "10.png").rename(folder.parent / "outside.png")
    (folder / "10.png").symlink_to(folder.parent / "outside.png")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert batch(embed=True).beside == 5
    assert all(path.read_bytes() == content for path, content in before.items())
    assert all(alt_text(path.with_name(f"{path.name}.xmp")).by_machine for path in before)


@pytest.mark.parametrize(
    ("kind", "mode", "options"),
    [
        ("JPEG", "CMYK", {"progressive": True}),
        ("PNG", "P", {}),
        ("PNG", "RGBA", {"save_all": True}),
        ("WEBP", "RGB", {}),
        ("WEBP", "RGBA", {"lossless": True}),
        ("WEBP", "RGBA", {"save_all": True}),
        ("TIFF", "RGB", {"save_all": True, "compression": "tiff_lzw"}),
        ("TIFF", "I;16B", {}),
    ],
)
@given(words=st.text("ab ", min_size=1).map(lambda text: f"<{text}>"))
def test_any_layout_takes_text_twice_over(kind, mode, options, words):
    image = photo().resize((33, 21)).convert("L").convert(mode)
    if mode == "RGBA":
        image.putalpha(99)
    content = encoded(
        image, kind, append_images=[image.rotate(180)] if "save_all" in options else [], **options
    )
    for text in (xmp.AltText("First"), xmp.AltText(words)):
        content = embedding.embedded(content, functools.partial(xmp.with_alt_text, text=text))
        assert xmp.read(open_picture(content).xmp) == text


def test_a_copy_that_fails_its_check_never_replaces_the_original(batch, folder, monkeypatch):
    monkeypatch.setitem(
        embedding.SPLICERS, "PNG", lambda _, xmp, size: encoded(Image.new("RGB", size), "PNG")
    )
    assert batch(embed=True).beside == 3
    assert (folder / "2.png").read_bytes() == COFFEE.read_bytes()


def test_sidecars_do_not_collide_follow_their_picture_and_come_back(batch, folder):
    photo(COFFEE).save(folder / "1.jpg")
    batch(sidecar="txt")
    assert "cat" in (folder / "1.png.txt").read_text() and "cup" in (folder / "1.jpg.txt").read_text()
    shutil.copyfile(COFFEE, folder / "1.png")
    (folder / "2.png.txt").unlink()
    batch(sidecar="txt")
    assert (folder / "1.png.txt").read_text() == (folder / "2.png.txt").read_text()


def test_peoples_words_stay_until_overwrite(batch, folder):
    batch(sidecar="txt")
    (folder / "1.png.txt").write_bytes("Zoë".encode("utf-16"))
    (folder / "2.png.xmp").write_bytes(EDITORS)
    photo().save(folder / "told.jpg", xmp=EDITORS)
    shutil.copyfile(COFFEE, folder / "1.png")
    theirs = {name: (folder / name).read_bytes() for name in ("1.png.txt", "2.png.xmp", "told.jpg")}
    assert (batch(sidecar="txt").kept, batch(sidecar="xmp", embed=True).kept) == (1, 2)
    assert {name: (folder / name).read_bytes() for name in theirs} == theirs
    batch(sidecar="txt", overwrite=True)
    batch(sidecar="xmp", embed=True, overwrite=True)
    assert "cup" in (folder / "1.png.txt").read_text()
    assert alt_text(folder / "told.jpg").by_machine and alt_text(folder / "2.png.xmp").by_machine
    assert b'history_end="7"' in (folder / "2.png.xmp").read_bytes()


def test_a_sidecar_that_is_a_link_is_not_written_through(batch, folder):
    (folder.parent / "diary").write_text("Private")
    (folder / "1.png.txt").symlink_to(folder.parent / "diary")
    tally = batch(sidecar="txt", overwrite=True)
    assert (tally.done, tally.failed, (folder.parent / "diary").read_text()) == (2, 1, "Private")


def change(path, **columns):
    with contextlib.closing(journal.Journal()) as opened:
        opened.update(bytes(path), **columns)


def test_a_correction_travels_as_a_persons_and_is_then_protected(batch, folder):
    batch(embed=True)
    for words in ("Chelsea.", "Our cat Chelsea " * 30):
        change(folder / "1.png", correction=words.strip())
        batch(embed=True, out="all.jsonl")
    written = alt_text(folder / "1.png")
    assert (written.extended, written.by_person, len(written.short) <= 250) == (words.strip(), True, True)
    jobs.clear_journal()
    assert batch(embed=True, out="new.jsonl").kept == 1
    assert alt_text(folder / "1.png") == written


def test_a_warning_travels_into_every_output(batch, folder):
    Image.new("RGB", (9, 9)).save(folder / "black.png")
    batch()
    change(folder / "1.png", warnings="unsure")
    batch(sidecar="txt", embed=True)
    batch(sidecar="xmp", embed=True, out="page.html")
    texts = [(folder / "1.png.txt").read_text(), (folder / "page.html").read_text(encoding="utf-8")]
    texts += [
        text
        for name in ("1.png", "1.png.xmp")
        for text in vars(alt_text(folder / name)).values()
        if text is not True
    ]
    assert all("I may be wrong." in text for text in texts)
    assert batch.rows()["1.png"]["warnings"] == "unsure"
    assert "completely black" in alt_text(folder / "black.png").short
