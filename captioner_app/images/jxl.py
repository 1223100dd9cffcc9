"""Reads a JPEG XL header. The Pillow plug-in decodes before it tells the size, and hides animation."""

import os
from dataclasses import dataclass
from typing import BinaryIO

_CODESTREAM = b"\xff\x0a"
_CONTAINER = b"\0\0\0\x0cJXL \r\n\x87\n"
_RATIOS = (1, 12 / 10, 4 / 3, 3 / 2, 16 / 9, 5 / 4, 2)
# A number is two bits that choose an (offset, bits) pair, then that many bits.
_SIDE = ((1, 9), (1, 13), (1, 18), (1, 30))
_PREVIEW_SIDE = ((1, 6), (65, 8), (321, 10), (1345, 12))
_PREVIEW_EIGHTHS = ((16, 0), (32, 0), (1, 5), (33, 9))


@dataclass(frozen=True)
class Header:
    width: int
    height: int
    animated: bool


class _Bits:
    def __init__(self, data: bytes) -> None:
        self._rest = int.from_bytes(data, "little")

    def take(self, count: int) -> int:
        self._rest, value = divmod(self._rest, 1 << count)
        return value

    def number(self, choices: tuple[tuple[int, int], ...]) -> int:
        offset, count = choices[self.take(2)]
        return offset + self.take(count)

    def size(self, preview: bool = False) -> tuple[int, int]:
        in_eighths = self.take(1)

        def side() -> int:
            if not in_eighths:
                return self.number(_PREVIEW_SIDE if preview else _SIDE)
            return 8 * (self.number(_PREVIEW_EIGHTHS) if preview else 1 + self.take(5))

        height = side()
        ratio = self.take(3)
        return (int(height * _RATIOS[ratio - 1]) if ratio else side()), height


def read_header(stream: BinaryIO) -> Header | None:
    """None if this is not JPEG XL."""
    if stream.read(len(_CONTAINER)) == _CONTAINER:
        _seek_codestream(stream)
    else:
        stream.seek(0)
    start = stream.read(48)
    if not start.startswith(_CODESTREAM):
        return None
    bits = _Bits(start[2:])
    width, height = bits.size()
    if bits.take(1) or not bits.take(1):  # all defaults, or no extra fields
        return Header(width, height, animated=False)
    bits.take(3)  # orientation
    for preview in (False, True):  # the intended display size, then the preview's
        if bits.take(1):
            bits.size(preview)
    return Header(width, height, animated=bool(bits.take(1)))


def _seek_codestream(stream: BinaryIO) -> None:
    while len(box := stream.read(8)) == 8:
        length, kind = int.from_bytes(box[:4]) - 8, box[4:]
        if length == -7:  # a size of 1 means that a 64-bit size follows
            length = int.from_bytes(stream.read(8)) - 16
        if kind in (b"jxlc", b"jxlp"):
            stream.read(4 if kind == b"jxlp" else 0)  # the part's number
            return
        stream.seek(max(length, 0), os.SEEK_CUR)
