import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFilter

from captioner_app.images.blank import describe_blank
from captioner_app.images.picture import open_picture
from tests.samples import SUBJECTS, encoded, photo


def verdict(image, kind="PNG"):
    return describe_blank(open_picture(encoded(image, kind)))


@pytest.mark.parametrize("colour", ["black", "white", "grey", "red", "green", "blue", "yellow"])
def test_one_colour_is_named(colour):
    assert verdict(Image.new("RGB", (300, 200), colour), "JPEG") == f"The picture is completely {colour}."


@given(st.tuples(*[st.integers(0, 255)] * 3), st.integers(1, 900), st.integers(1, 900))
def test_any_one_colour_at_any_size_is_blank(colour, width, height):
    assert describe_blank(open_picture(Image.new("RGB", (width, height), colour)))


def test_a_clear_picture_is_called_that_whatever_hides_under_it():
    hidden = photo().convert("RGBA")
    hidden.putalpha(0)
    assert verdict(hidden) == "The picture is completely transparent."


@pytest.mark.parametrize(("glow", "grain"), [((6, 5, 7), 3), ((14, 10, 10), 9), ((170, 30, 15), 5)])
def test_a_covered_lens_is_recognised_through_its_grain(glow, grain):
    y, x = np.mgrid[-1:1:960j, -1:1:1280j]
    light = np.exp(-((x - 0.3) ** 2 + y**2))[..., None] * glow
    noisy = light + np.random.default_rng(0).normal(0, grain, light.shape)
    assert "lens" in verdict(Image.fromarray(noisy.clip(0, 255).astype(np.uint8)), "JPEG")


@pytest.mark.parametrize(("paper", "ink"), [("white", "black"), ("black", "white"), ("white", "#999")])
def test_one_small_word_on_a_large_screen_is_not_blank(paper, ink):
    screen = Image.new("RGB", (3840, 2160), paper)
    ImageDraw.Draw(screen).text((900, 700), "Restart", ink, font_size=24)
    assert verdict(screen) == ""


@pytest.mark.parametrize("path", SUBJECTS, ids=lambda path: path.stem)
def test_dim_pale_and_soft_photos_are_not_blank(path):
    image = photo(path)
    for changed in (
        image.point(lambda v: v // 5),
        image.point(lambda v: 200 + v // 5),
        image.filter(ImageFilter.GaussianBlur(4)),
    ):
        assert verdict(changed) == ""
