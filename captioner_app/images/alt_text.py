"""Finds the alt text that a person gave a picture."""

import contextlib
from pathlib import Path

from captioner_app.images import xmp
from captioner_app.images.picture import Picture

_LONGEST = 2_000  # characters


def authors_words(picture: Picture, path: Path | None) -> str:
    """From the file itself or its XMP sidecar. Text that a machine wrote is nobody's, and gives ""."""
    packets = [picture.xmp]
    for sidecar in (path.with_name(f"{path.name}.xmp"), path.with_suffix(".xmp")) if path else ():
        with contextlib.suppress(OSError):
            packets += [sidecar.read_bytes()] if sidecar.is_file() else []
    for packet in filter(None, packets):
        with contextlib.suppress(ValueError):
            if (text := xmp.read(packet)).by_person:
                both = text.extended if text.short in text.extended else f"{text.short} {text.extended}"
                return " ".join(both.split())[:_LONGEST]
    return ""
