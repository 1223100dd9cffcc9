"""Brings every bit depth, colour space and kind of transparency to opaque 8-bit sRGB."""

import functools
import io

import numpy as np
from PIL import Image, ImageChops, ImageCms, ImageFilter

_BACKGROUNDS = (255, 0, 128)  # grey levels, in order of preference
_CONTRAST = 48  # an outline closer than this to the background is lost


def eight_bit(image: Image.Image) -> Image.Image:
    """The picture in a mode that can be resized: L, LA, RGB, RGBA, CMYK or LAB."""
    if image.mode.startswith("I") or image.mode == "F":
        return _deep_grey(image)
    grey = image.mode in ("1", "L", "LA", "La")
    if image.has_transparency_data:
        mode = "LA" if grey else "RGBA"
    else:
        mode = image.mode if image.mode in ("CMYK", "LAB") else "L" if grey else "RGB"
    return image if image.mode == mode else image.convert(mode)


def _deep_grey(image: Image.Image) -> Image.Image:
    """Pillow would clip these at 255, and make nearly all of them white."""
    samples = np.asarray(image)
    values = np.nan_to_num(samples.astype(np.float32), copy=False, posinf=0, neginf=0)
    low, high = min(0.0, float(values.min())), float(values.max())
    if image.format == "PNG":
        high = 65535
    else:  # instruments store fewer bits than the file has room for
        high = next((top for top in (1, 255, 1023, 4095, 16383, 65535) if high <= top), high)
    values -= low
    values *= 255 / (high - low)
    result = Image.fromarray(np.rint(values, out=values).astype(np.uint8))
    if "transparency" in image.info:
        result.putalpha(Image.fromarray(samples != image.info["transparency"]))
    return result


def opaque_srgb(image: Image.Image) -> tuple[Image.Image, bool]:
    """Return the picture as RGB, and whether it was wholly transparent."""
    if image.mode not in ("LA", "RGBA"):
        return _srgb(image, image.info.get("icc_profile")), False
    colours = _srgb(image.convert(image.mode[:-1]), image.info.get("icc_profile"))
    alpha = image.getchannel("A")
    least, most = np.asarray(alpha).min(), np.asarray(alpha).max()
    if least == 255:
        return colours, False
    background = Image.new("RGB", image.size, (_background(colours, alpha),) * 3)
    return Image.composite(colours, background, alpha), bool(most == 0)


def _srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    transform = _transform(profile, image.mode) if profile else None
    return transform.apply(image) if transform else image.convert("RGB")


@functools.lru_cache(maxsize=8)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a damaged or mismatched profile, which viewers ignore too."""
    srgb = ImageCms.createProfile("sRGB")
    try:  # the transform's own cache is not thread-safe
        return ImageCms.buildTransform(io.BytesIO(profile), srgb, mode, "RGB", flags=ImageCms.Flags.NOCACHE)
    except ImageCms.PyCMSError:
        return None


def _background(colours: Image.Image, alpha: Image.Image) -> int:
    """The first grey level against which the drawing's outline shows, or else the one that hides least."""
    outline = ImageChops.subtract(alpha, alpha.filter(ImageFilter.BoxBlur(1)))
    weights = np.asarray(outline if outline.getbbox() else alpha).ravel()
    levels = np.bincount(np.asarray(colours.convert("L")).ravel(), weights, minlength=256)

    def hidden(level: int) -> float:
        share = levels[max(0, level - _CONTRAST) : level + _CONTRAST].sum() / max(levels.sum(), 1)
        return max(float(share), 0.02)

    return min(_BACKGROUNDS, key=hidden)
