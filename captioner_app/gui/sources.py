"""Finds the pictures in what was dropped or pasted."""

import os
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QBuffer, QMimeData, QUrl
from PySide6.QtGui import QImage

from captioner_app import messages
from captioner_app.errors import CaptionerError
from captioner_app.images.formats import SUFFIXES

_MOST_TEXT = 100_000  # characters; more is a document, not a list of paths


@dataclass(frozen=True)
class Subject:
    name: str
    source: Path | bytes
    captured: bool = False  # taken from the screen


def of_path(path: Path) -> Subject:
    return Subject(path.name or str(path), path.absolute())


def encoded(image: QImage) -> bytes:
    """The picture as a file that takes no time to write."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    image.save(buffer, "PNG" if image.hasAlphaChannel() else "BMP", 100)  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def subjects(data: QMimeData | None, name: str, otherwise: str) -> list[Subject]:
    """Files, else picture data (called `name`), else paths as text. Fails with `otherwise`."""
    if data is None:
        raise CaptionerError(otherwise)
    if files := [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]:
        return [of_path(file) for file in files]
    offered = [kind for kind in data.formats() if kind.startswith("image/")]
    for kind in sorted(offered, key=lambda kind: kind != "image/png"):
        if kind.removeprefix("image/").removesuffix("+xml") in SUFFIXES and (raw := data.data(kind)):
            return [Subject(name, bytes(raw.data()))]
    if data.hasImage() and not (image := QImage(data.imageData())).isNull():
        return [Subject(name, encoded(image))]
    text = data.text().strip()
    if text.lower().startswith(("http://", "https://")):
        raise CaptionerError(messages.WEB_ADDRESS)
    paths = [_as_path(line) for line in text.splitlines() if line.strip()] if len(text) < _MOST_TEXT else []
    if not paths or None in paths:
        raise CaptionerError(otherwise)  # never the text itself, which could be a password
    return [of_path(path) for path in paths if path]


def _as_path(line: str) -> Path | None:
    text = line.strip().strip("\"'")
    path = Path(QUrl(text).toLocalFile() if text.startswith("file:") else os.path.expanduser(text))  # noqa: PTH111
    if not path.is_absolute():
        return None
    return path if path.suffix[1:].lower() in SUFFIXES or os.path.exists(path) else None  # noqa: PTH110
