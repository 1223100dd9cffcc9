"""Recognises a picture with nothing in it. The model would invent people for it."""

import colorsys
from collections import Counter

import numpy as np
from PIL import Image, ImageFilter, ImageStat

from captioner_app import messages
from captioner_app.images.picture import Picture

_FAINT = 6  # grey levels: compression alone makes steps of this size
_NOISE = 5  # grey levels: the most grain that a sensor adds once the picture is shrunk
_HUES = {  # where each ends, in degrees
    15: "red",
    45: "orange",
    70: "yellow",
    165: "green",
    195: "turquoise",
    260: "blue",
    310: "purple",
    345: "pink",
    360: "red",
}


def describe_blank(picture: Picture) -> str:
    """The sentence for an empty picture, or "" if it shows something."""
    if picture.clear:
        return messages.BLANK_CLEAR
    fine = picture.image.resize((256, 256), Image.Resampling.BOX)
    coarse = fine.reduce(8)
    # The fine view finds one line of small type; the coarse one finds soft shapes under grain.
    if _has_edges(coarse, grain=0) or _has_edges(fine, grain=_NOISE):
        return ""
    statistics = ImageStat.Stat(coarse)
    colour = colour_name(*statistics.mean)
    flat = all(high - low <= _FAINT for low, high in statistics.extrema)
    if colour == "black" and (not flat or max(statistics.mean) > 3):
        return messages.BLANK_DARK
    if flat:
        return messages.BLANK_COLOUR.format(colour=colour)
    cells = np.asarray(coarse.reduce(8)).reshape(-1, 3).tolist()
    common = [name for name, _ in Counter(colour_name(*cell) for cell in cells).most_common(4)]
    if len({name.removeprefix("dark ") for name in common}) > 2:
        return messages.BLANK_BLEND.format(colours=", ".join(common[:-1]), last=common[-1])
    return messages.BLANK_HAZE.format(colour=" and ".join(common[:2]))


def _has_edges(image: Image.Image, grain: float) -> bool:
    """Whether some places stand out from their surroundings by more than up to `grain` explains."""
    around = np.asarray(image.filter(ImageFilter.BoxBlur(1)), np.int16)
    steps = np.abs(np.asarray(image) - around)[1:-1, 1:-1].max(axis=2)
    spread = min(float(np.median(steps)), grain)
    return int((steps > _FAINT + 4 * spread).sum()) > 2  # one or two are a hot pixel


def colour_name(red: float, green: float, blue: float) -> str:
    hue, saturation, value = colorsys.rgb_to_hsv(red / 255, green / 255, blue / 255)
    if value < 0.13:
        return "black"
    if saturation < 0.12:
        return "white" if value > 0.92 else "grey"
    name = next(name for end, name in _HUES.items() if hue * 360 <= end)
    if name == "orange" and value < 0.65:
        return "brown"
    if name == "red" and saturation < 0.45 and value > 0.7:
        return "pink"
    return f"dark {name}" if value < 0.45 else name
