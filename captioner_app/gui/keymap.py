"""Which key does what, and which keys a user may choose."""

import re
import sys
from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence

from captioner_app import messages
from captioner_app.errors import CaptionerError
from captioner_app.gui.actions import ACTIONS, MENUS

# Insert, Caps Lock and the number pad are readers' own keys. Ctrl+Alt with arrows walks tables,
# Ctrl+Alt+N starts NVDA, Ctrl+Meta+Enter Narrator, Meta+Alt+S Orca; Meta+Alt is VoiceOver's pair on a Mac.
_READERS = re.compile(
    r"(.*\+)?(Ins|CapsLock|NumLock|ScrollLock)|.*Num\+.*|Meta\+(Ctrl\+)?Alt\+.*|Meta\+Ctrl\+(Return|Enter|N)"
    r"|Ctrl\+Alt\+(N|Left|Right|Up|Down|Home|End|PgUp|PgDown)"
    + (r"|Ctrl\+F5" if sys.platform == "darwin" else "")
)
_MENU_LETTERS = "".join(menu[menu.index("&") + 1].upper() for menu in MENUS)
_NAVIGATION = re.compile(
    r"(Shift\+)?(.|Space|Return|Enter|Backspace|Del|F10|Menu)|(.*\+)?(Tab|Backtab)|Ctrl\+A|Alt\+(F4|Space)"
    rf"|(Ctrl\+)?(Shift\+)?(Left|Right|Up|Down|Home|End|PgUp|PgDown)|Alt\+[{_MENU_LETTERS}]"
)
_NO_KEYS = (Qt.Key.Key_unknown, Qt.Key.Key_Control, Qt.Key.Key_Shift, Qt.Key.Key_Alt, Qt.Key.Key_Meta)
_GLOBAL = re.compile(r"(\w+\+)*([A-Z0-9]|F[0-9]+)")


def checked(name: str, typed: str, keys: Mapping[str, str]) -> str:
    """The usual spelling of `typed` as the key for action `name`, or an error that says why not."""
    if not typed.strip():
        return ""
    spelled = re.sub(r"(?i)control", "Ctrl", re.sub(r"\s*\+\s*", "+", typed.strip()))
    sequence = QKeySequence(spelled)
    if sequence.count() != 1 or sequence[0].key() in _NO_KEYS:  # type: ignore[index]
        raise CaptionerError(messages.KEY_UNKNOWN.format(key=typed))
    key = sequence.toString()
    if _READERS.fullmatch(key):
        raise CaptionerError(messages.KEY_OF_READER.format(key=key))
    if _NAVIGATION.fullmatch(key):
        raise CaptionerError(messages.KEY_NEEDED.format(key=key))
    if ACTIONS[name].everywhere and not _GLOBAL.fullmatch(key):
        raise CaptionerError(messages.KEY_NOT_GLOBAL.format(key=key))
    for other, taken in keys.items():
        if taken == key and other != name:
            raise CaptionerError(messages.KEY_TAKEN.format(key=key, action=ACTIONS[other].title))
    return key


def resolve(chosen: Mapping[str, str]) -> tuple[dict[str, str], str]:
    """Every action's key, and a sentence about a choice that cannot be used. Choices beat usual keys."""
    keys: dict[str, str] = {}
    fault = ""
    for name in ACTIONS:
        if name in chosen:
            try:
                keys[name] = checked(name, chosen[name], keys)
            except CaptionerError as error:
                fault = messages.KEYS_IGNORED.format(reason=error)
    taken = set(keys.values())
    usual = {name: "" if action.key in taken else action.key for name, action in ACTIONS.items()}
    return usual | keys, fault


def as_shown(keys: Mapping[str, str]) -> dict[str, str]:
    """Qt's Ctrl is a Mac's Command key, and its Meta is that keyboard's Control."""
    if sys.platform != "darwin":
        return dict(keys)
    else:  # noqa: RET505  (mypy skips only a whole branch)
        names = {"Ctrl": "Command", "Alt": "Option", "Meta": "Control"}
        return {name: re.sub("|".join(names), lambda m: names[m[0]], key) for name, key in keys.items()}
