"""Finds the alt text that a person gave a picture."""

import contextlib
from pathlib import Path

from captioner_app.images import xmp
from captioner_app.images.picture import Picture

_LONGEST = 2_000  # characters


def _persons(packet: bytes) -> str:
    """Text that a machine wrote is nobody's, and gives ""."""
    with contextlib.suppress(ValueError):
        if packet and (text := xmp.read(packet)).by_person:
            both = text.extended if text.short in text.extended else f"{text.short} {text.extended}"
            return " ".join(both.split())[:_LONGEST]
    return ""


def sidecar_words(path: Path) -> str:
    for sidecar in (path.with_name(f"{path.name}.xmp"), path.with_suffix(".xmp")):
        with contextlib.suppress(OSError):
            if sidecar.is_file() and (words := _persons(sidecar.read_bytes())):
                return words
    return ""


def authors_words(picture: Picture, path: Path | None) -> str:
    """From the file itself, or else its XMP sidecar."""
    return _persons(picture.xmp) or (sidecar_words(path) if path else "")
