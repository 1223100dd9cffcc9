"""Splices an XMP packet into a JPEG, PNG, WebP or TIFF file, and copies every other byte as it is.

Exiv2 is not used because it writes all metadata anew, which changed the EXIF of PNG and WebP files.
Each function raises ValueError or struct.error for a file that it does not fully understand.
"""

import struct
import zlib
from collections.abc import Callable

_JPEG_XMP = b"http://ns.adobe.com/xap/1.0/\0"
_PNG_XMP = b"XML:com.adobe.xmp\0"
_TIFF_XMP = 700


def _spliced(parts: list[bytes], is_xmp: Callable[[bytes], bool], new: bytes, usual_place: int) -> bytes:
    found = [index for index, part in enumerate(parts) if is_xmp(part)]
    if len(found) > 1:
        raise ValueError("there are several XMP packets")
    place = found[0] if found else usual_place
    return b"".join([*parts[:place], new, *parts[place + len(found) :]])


def _jpeg(content: bytes, packet: bytes, size: tuple[int, int]) -> bytes:
    parts, at = [], 2
    while (marker := struct.unpack_from(">H", content, at)[0]) != 0xFFDA:  # where the picture's data starts
        if not 0xFFC0 <= marker < 0xFFFF:
            raise ValueError("there are stray bytes between segments")
        parts.append(content[at : at + 2 + struct.unpack_from(">H", content, at + 2)[0]])
        at += len(parts[-1])
    if any(part[1] == 0xE2 and part[4:8] == b"MPF\0" for part in parts):
        raise ValueError("further pictures, such as a gain map, are indexed by size")
    new = struct.pack(">HH", 0xFFE1, 2 + len(_JPEG_XMP) + len(packet)) + _JPEG_XMP + packet
    after_exif = next(index for index, part in enumerate(parts) if part[1] not in (0xE0, 0xE1))
    return (
        content[:2]
        + _spliced(parts, lambda part: part[4:].startswith(_JPEG_XMP), new, after_exif)
        + content[at:]
    )


def _png(content: bytes, packet: bytes, size: tuple[int, int]) -> bytes:
    parts: list[bytes] = []
    at = 8
    while not parts or parts[-1][4:8] != b"IEND":
        parts.append(content[at : at + 12 + struct.unpack_from(">I", content, at)[0]])
        at += len(parts[-1])
    if any(part[8:28].lower() == b"raw profile type xmp" for part in parts):
        raise ValueError("it has XMP in an older form")
    body = b"iTXt" + _PNG_XMP + bytes(4) + packet
    new = struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
    return content[:8] + _spliced(parts, lambda part: part[8:].startswith(_PNG_XMP), new, 1) + content[at:]


def _webp(content: bytes, packet: bytes, size: tuple[int, int]) -> bytes:
    def chunk(name: bytes, body: bytes) -> bytes:
        return name + struct.pack("<I", len(body)) + body + bytes(len(body) % 2)

    parts, at, end = [], 12, 8 + struct.unpack_from("<I", content, 4)[0]
    while at < end:
        length = struct.unpack_from("<I", content, at + 4)[0]
        parts.append(content[at : at + 8 + length + length % 2])
        at += len(parts[-1])
    if not parts[0].startswith(b"VP8X"):  # only the extended form can hold metadata
        alpha = parts[0][12] & 0x10 if parts[0].startswith(b"VP8L") else 0
        sides = b"".join((side - 1).to_bytes(3, "little") for side in size)
        parts.insert(0, chunk(b"VP8X", bytes([alpha, 0, 0, 0]) + sides))
    parts[0] = parts[0][:8] + bytes([parts[0][8] | 0x04]) + parts[0][9:]
    chunks = _spliced(parts, lambda part: part.startswith(b"XMP "), chunk(b"XMP ", packet), len(parts))
    return chunk(b"RIFF", b"WEBP" + chunks) + content[at:]


def _tiff(content: bytes, packet: bytes, size: tuple[int, int]) -> bytes:
    """A new first directory goes at the end, so that nothing that an offset points to moves."""
    order = "<" if content.startswith(b"II") else ">"
    version, at = struct.unpack_from(f"{order}HI", content, 2)
    if version != 42 or content[8:10] == b"CR":
        raise ValueError("this is BigTIFF, or a camera's raw file")
    end = at + 2 + 12 * struct.unpack_from(f"{order}H", content, at)[0]
    entries = {
        struct.unpack_from(f"{order}H", content, a)[0]: content[a : a + 12] for a in range(at + 2, end, 12)
    }
    body = content + bytes(len(content) % 2)
    entries[_TIFF_XMP] = struct.pack(f"{order}HHII", _TIFF_XMP, 1, len(packet), len(body))
    body += packet + bytes(len(packet) % 2)
    directory = struct.pack(f"{order}H", len(entries)) + b"".join(entries[tag] for tag in sorted(entries))
    return body[:4] + struct.pack(f"{order}I", len(body)) + body[8:] + directory + content[end : end + 4]


SPLICERS = {"JPEG": _jpeg, "PNG": _png, "WEBP": _webp, "TIFF": _tiff}
