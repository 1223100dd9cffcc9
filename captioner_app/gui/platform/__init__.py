"""What Qt cannot do by itself: find other programs' windows, and hear keys pressed in them.

Each module has `front_window()`, the frame of the foremost window that is not ours, in Qt's
coordinates; and `Hotkeys`, or None where the desktop has none to offer.
"""

import importlib
from types import ModuleType

from PySide6.QtGui import QGuiApplication


def current() -> ModuleType | None:
    name = {"xcb": "x11", "windows": "windows", "cocoa": "macos"}.get(QGuiApplication.platformName())
    return importlib.import_module(f"{__name__}.{name}") if name else None
