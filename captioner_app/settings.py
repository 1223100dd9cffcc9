"""The user's settings: one versioned JSON file, in which nothing that we cannot read is lost."""

import hashlib
import json
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from filelock import FileLock

from captioner_app import atomic, folders, messages
from captioner_app.errors import writing

VERSION = 1
RATES = (80, 450)  # words a minute
ZOOMS = (100, 300)  # percent

Device = Literal["auto", "cpu", "gpu"]
Output = Literal["auto", "screen-reader", "voice"]
Theme = Literal["system", "light", "dark", "white-on-black", "yellow-on-black", "black-on-white"]


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    model: str = ""  # empty for the default
    device: Device = "auto"
    output: Output = "auto"
    self_voicing: bool = False
    voice: str = ""  # empty for the system's
    rate: Annotated[int, msgspec.Meta(ge=RATES[0], le=RATES[1])] = 180
    volume: Annotated[int, msgspec.Meta(ge=10, le=100)] = 100
    theme: Theme = "system"
    text_zoom: Annotated[int, msgspec.Meta(ge=ZOOMS[0], le=ZOOMS[1])] = 100
    global_keys: bool = False
    keys: dict[str, str] = {}  # action -> key, where it differs from the usual one
    greeted: bool = False


def path() -> Path:
    return folders.config() / "settings.json"


def _stored() -> tuple[dict[str, Any] | None, bytes]:
    """The file's fields, or None if it is damaged, and its bytes."""
    try:
        content = path().read_bytes()
    except FileNotFoundError:
        return {}, b""
    try:
        fields = json.loads(content)
    except (ValueError, RecursionError):
        return None, content
    return (fields if isinstance(fields, dict) else None), content


def load() -> tuple[Settings, str]:
    """Return the settings, and a sentence about whatever could not be used. Never fails."""
    try:
        fields, _ = _stored()
    except OSError as error:
        return Settings(), messages.SETTINGS_UNREADABLE.format(reason=error.strerror)
    if fields is None:
        return Settings(), messages.SETTINGS_DAMAGED.format(place=path().parent)
    invalid = [name for name, value in fields.items() if not _valid(name, value)]
    usable = {name: value for name, value in fields.items() if name not in invalid}
    fault = messages.SETTINGS_INVALID.format(names=", ".join(invalid)) if invalid else ""
    return msgspec.convert(usable, Settings, strict=False), fault


def _valid(name: str, value: object) -> bool:
    try:
        msgspec.convert({name: value}, Settings, strict=False)
    except (msgspec.ValidationError, UnicodeError):
        return False
    return True


def update(**changes: object) -> None:
    """Store these settings. Other fields stay, a newer release's too; a damaged file is copied aside."""
    with writing(path()):
        path().parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path().with_suffix(".lock")):
            fields, content = _stored()
            if fields is None:
                mark = hashlib.sha256(content).hexdigest()[:8]
                with atomic.file(path().with_name(f"settings-damaged-{mark}.json")) as draft:
                    draft.write_bytes(content)
            with atomic.file(path()) as draft:
                text = json.dumps({"version": VERSION, **(fields or {}), **changes}, indent=2)
                draft.write_text(text + "\n", encoding="utf-8")
