"""Puts an XMP packet into a copy of a picture, and has Pillow prove that nothing else in it changed."""

import hashlib
import io
from collections.abc import Callable

from PIL import Image, ImageSequence

from captioner_app.batch.containers import SPLICERS


class Unsafe(Exception):
    """This file cannot be changed without risk to it."""


def embedded(content: bytes, change: Callable[[bytes], bytes | None]) -> bytes | None:
    """A checked copy whose XMP is `change(its XMP)`, or None if that returns None."""
    try:
        with Image.open(io.BytesIO(content), formats=list(SPLICERS)) as image:
            kind, size = image.format or "", image.size
        if kind not in SPLICERS or b"jumdc2pa" in content:  # any change would void a signed record of origin
            raise Unsafe
        old, appearance = _inspect(content)
    except Exception as error:  # each decoder fails in its own way
        raise Unsafe from error
    try:
        packet = change(old)
    except ValueError as error:
        raise Unsafe from error
    if packet is None:
        return None
    try:
        copy = SPLICERS[kind](content, packet, size)
        intact = _inspect(copy) == (packet, appearance)
    except Exception as error:
        raise Unsafe from error
    if not intact:
        raise Unsafe
    return copy


def _inspect(content: bytes) -> tuple[bytes, object]:
    """The XMP packet; then every frame's pixels and all other metadata."""
    digest = hashlib.sha256()
    with Image.open(io.BytesIO(content), formats=list(SPLICERS)) as image:
        packet = image.info.get("xmp")
        tags = {tag: repr(value) for tag, value in image.getexif().items() if tag != 700}
        for frame in ImageSequence.Iterator(image):
            digest.update(frame.tobytes())
            digest.update(repr((frame.mode, frame.size, frame.getpalette())).encode())
        packet = packet or image.info.get("xmp") or b""  # a PNG may keep it after the pixels
        notes = {key: repr(value) for key, value in image.info.items() if "xmp" not in key}
    return bytes(packet), (digest.digest(), tags, notes)
