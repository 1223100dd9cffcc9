import contextlib
import os
import struct
import sys
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageDraw

from captioner_app.errors import PictureError
from captioner_app.images.blank import describe_blank
from captioner_app.images.picture import open_picture
from tests.samples import COFFEE, difference, encoded, photo

KINDS = ["JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "ICO", "HEIF", "AVIF", "JXL", "PDF"]
SMALL = photo().resize((96, 64))
# What a camera stores for each EXIF orientation, given the upright picture.
STORED = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.swapaxes(0, 1),
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).swapaxes(0, 1),
    8: lambda a: np.rot90(a, -1),
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_picture_is_known_by_its_content(kind, tmp_path):
    (tmp_path / "notes.txt").write_bytes(encoded(photo(), kind))
    picture = open_picture(tmp_path / "notes.txt")
    assert (picture.image.mode, picture.more) == ("RGB", "")
    assert difference(picture.image, photo()) < 4


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
def test_it_is_turned_exactly_once(kind, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    stored = Image.fromarray(STORED[orientation](np.asarray(SMALL)))
    image = open_picture(encoded(stored, kind, exif=exif.tobytes())).image
    assert image.size == SMALL.size
    assert difference(image, SMALL) < 5


def test_a_callers_image_is_left_as_it_was():
    image = photo().convert("P")
    before = image.tobytes(), dict(image.info)
    assert difference(open_picture(image).image, photo()) < 5
    assert (image.tobytes(), image.info) == before


def test_a_colour_profile_is_applied():
    srgb, lab = ImageCms.createProfile("sRGB"), ImageCms.createProfile("LAB")
    stored = ImageCms.profileToProfile(SMALL, srgb, lab, outputMode="LAB")
    assert difference(open_picture(encoded(stored, "TIFF")).image, SMALL) < 2
    # The same numbers mean other colours once red and blue change places in the profile.
    swapped = ImageCms.ImageCmsProfile(srgb).tobytes()
    swapped = swapped.replace(b"rXYZ", b"tmp!").replace(b"bXYZ", b"rXYZ").replace(b"tmp!", b"bXYZ")
    stored = Image.merge("RGB", SMALL.split()[::-1])
    assert difference(open_picture(encoded(stored, "PNG", icc_profile=swapped)).image, SMALL) < 2
    assert difference(open_picture(encoded(SMALL, "PNG", icc_profile=b"damaged")).image, SMALL) == 0


def test_cmyk_and_deep_grey_keep_their_tones():
    assert difference(open_picture(encoded(SMALL.convert("CMYK"), "JPEG")).image, SMALL) < 4
    grey = np.asarray(SMALL.convert("L"))
    for values, kind in (
        (grey * np.uint16(257), "PNG"),
        (grey * np.uint16(16), "TIFF"),
        (grey / np.float32(255), "TIFF"),
    ):
        assert (
            difference(open_picture(encoded(Image.fromarray(values), kind)).image, SMALL.convert("L")) < 1.5
        )


@pytest.mark.parametrize("inks", [["black"], ["white"], ["black", "white"], ["yellow"]])
def test_a_drawing_on_a_clear_background_stays_visible(inks):
    drawing = Image.new("RGBA", (200, 100))
    for index, ink in enumerate(inks):
        ImageDraw.Draw(drawing).ellipse((10 + 100 * index, 10, 90 + 100 * index, 90), fill=ink)
    grey = open_picture(encoded(drawing, "PNG")).image.convert("L")
    assert all(abs(grey.getpixel((50 + 100 * n, 50)) - grey.getpixel((0, 0))) > 100 for n in range(len(inks)))


@pytest.mark.parametrize(
    ("kind", "sentence"),
    [
        ("GIF", "This is the first of 3 frames."),
        ("WEBP", "This is the first of 3 frames."),
        ("TIFF", "This is page 1 of 3."),
        ("PDF", "This is page 1 of 3."),
        ("HEIF", "This is one of 3 pictures in the file."),
    ],
)
def test_other_frames_and_pages_are_mentioned(kind, sentence):
    others = [photo(COFFEE).resize(SMALL.size), SMALL.rotate(180)]
    picture = open_picture(encoded(SMALL, kind, save_all=True, append_images=others))
    assert picture.more == sentence
    assert difference(picture.image, SMALL) < 6


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("namespace", ['xmlns="http://www.w3.org/2000/svg"', ""])
def test_svg_text_is_drawn_even_in_a_missing_font(encoding, namespace):
    text = '<text y="200" font-size="90" font-family="Nil">Zoë</text>'
    svg = f'<svg {namespace} width="20cm" height="10cm">{text}</svg>'
    picture = open_picture(svg.encode(encoding))
    assert picture.image.size == (1024, 512)
    assert describe_blank(picture) == ""


def test_an_svg_cannot_pull_in_another_file():
    svg = f'<svg width="9" height="9"><image width="9" height="9" href="{COFFEE}"/></svg>'
    assert open_picture(svg.encode()).clear


def test_a_large_jpeg_is_decoded_small():
    assert open_picture(encoded(photo().resize((8000, 6000)), "JPEG")).image.size == (1000, 750)


def _png_header(width, height):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
        + chunk(b"IDAT")
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is an empty file"),
        (b"plain words", "not a kind of picture"),
        (b"<html><svg/></html>", "not a kind of picture"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not a kind of picture"),
        (encoded(photo(), "JPEG")[:3000], "is damaged and cannot be opened"),
        (b"%PDF-1.7 and no more", "is damaged and cannot be opened"),
        (_png_header(20_000, 15_001), "limit of 300 megapixels"),
        (_png_header(90_000, 90_000), "limit of 300 megapixels"),
        (
            b"\xff\x0a" + ((2 << 1) | (29_999 << 3) | (1 << 21)).to_bytes(9, "little"),
            "limit of 300 megapixels",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_a_sentence_with_its_name(content, cause, tmp_path):
    (tmp_path / "holiday.jpg").write_bytes(content)
    with pytest.raises(PictureError, match=f"^holiday.jpg .*{cause}"):
        open_picture(tmp_path / "holiday.jpg")


def test_what_is_no_usable_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.jpg").open("wb") as stream:
        stream.truncate(2**30 + 1)
    causes = {"huge.jpg": "limit of 1 gigabyte", "gone.jpg": "was not found", ".": "is a folder"}
    if sys.platform != "win32":
        os.mkfifo(tmp_path / "pipe.jpg")
        causes["pipe.jpg"] = "not a kind of picture"
    for name, cause in causes.items():
        with pytest.raises(PictureError, match=cause):
            open_picture(tmp_path / name)


@given(st.sampled_from([encoded(SMALL, kind) for kind in KINDS]), st.data())
def test_damage_gives_a_picture_or_our_error(content, data):
    damaged = bytearray(content[: data.draw(st.integers(len(content) // 2, len(content)))])
    damaged[data.draw(st.integers(0, len(damaged) - 1))] ^= data.draw(st.integers(1, 255))
    with contextlib.suppress(PictureError):
        assert open_picture(bytes(damaged)).image.mode == "RGB"
