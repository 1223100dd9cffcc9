"""Reads text files and tables as people and spreadsheets save them."""

import csv
import io
import locale
import sys
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import chardet

from captioner_app import messages
from captioner_app.errors import CaptionerError

# A few accented letters cannot tell one old code page from another, so only this computer's is a candidate.
_LEGACY = {"win32": locale.getencoding(), "darwin": "mac-roman"}.get(sys.platform, "cp1252")
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", _LEGACY)
_SEPARATORS = ",;\t|"
_TITLE_LINES = 50


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]  # by column name, stripped; every column of the header is here
    surplus: bool  # it has more cells than the header, as when a caption's comma is not quoted
    titles: dict[str, str]  # each column's name as it was typed

    def added(self, known: Collection[str]) -> dict[str, str]:
        """The cells of all other columns, by their titles."""
        return {self.titles[name]: cell for name, cell in self.cells.items() if name not in known}


def read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
        found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
        return data.decode(found["encoding"] or "utf-8")
    except OSError as error:
        raise CaptionerError(
            messages.FILE_UNREADABLE.format(name=path.name, reason=error.strerror)
        ) from error
    except UnicodeError as error:
        raise CaptionerError(messages.UNKNOWN_ENCODING.format(name=path.name)) from error


def read_table(path: Path, required: Mapping[str, Collection[str]]) -> Iterator[Row]:
    """The rows below the first line that names every `required` column by one of its spellings."""
    stream = io.StringIO(read_text(path), newline=None)
    spellings = {spelling: name for name, known in required.items() for spelling in known}
    for number, line in zip(range(1, _TITLE_LINES), iter(stream.readline, ""), strict=False):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True), [])
            titles = ["_".join(cell.casefold().split()) for cell in cells]
            header = [spellings.get(title, title) for title in titles]
            if all(name in header for name in required):
                if twice := [name for name in required if header.count(name) > 1]:
                    raise CaptionerError(messages.COLUMN_TWICE.format(name=path.name, column=twice[0]))
                return _rows(path, stream, separator, _named(header, cells), number)
    raise CaptionerError(messages.NO_HEADER.format(name=path.name, columns=" and ".join(required)))


def _named(header: list[str], typed: list[str]) -> dict[str, str]:
    """Each column's name and title, up to the last that has one. No two share a name."""
    last = max(index for index, name in enumerate(header) if name)
    titles: dict[str, str] = {}
    for number, (name, title) in enumerate(zip(header[: last + 1], typed, strict=False), 1):
        unique = name and name not in titles
        titles[name if unique else str(number)] = title.strip() if unique else f"column {number}"
    return titles


def _rows(
    path: Path, stream: io.StringIO, separator: str, titles: dict[str, str], offset: int
) -> Iterator[Row]:
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=True)
    width = len(titles)
    line = offset + 1
    try:
        for raw in reader:
            if len(raw) == 1 and raw[0].count(separator) >= width - 1:  # a spreadsheet held it in one cell
                raw = next(csv.reader(raw, delimiter=separator))
            cells = [cell.strip() for cell in raw] + [""] * (width - len(raw))
            if any(cells):
                yield Row(line, dict(zip(titles, cells, strict=False)), any(cells[width:]), titles)
            line = offset + reader.line_num + 1
    except csv.Error as error:
        raise CaptionerError(messages.BAD_QUOTES.format(name=path.name, line=line)) from error
