"""Plain lines for a terminal, a screen reader or another program."""

import json
import sys
from collections.abc import Mapping


def plain(text: str) -> str:
    """One line, with nothing that a terminal would obey: a file's name can hold escape codes."""
    return "".join(character if character.isprintable() else " " for character in text)


def say(text: str) -> None:
    print(plain(text), flush=True)


def complain(text: str) -> None:
    if sys.stderr:
        print(plain(text), file=sys.stderr, flush=True)


def record(fields: Mapping[str, object]) -> None:
    print(json.dumps(fields), flush=True)
