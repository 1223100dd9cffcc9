"""macOS, through the PyObjC that pyttsx3 brings. Keys that work everywhere come from the Shortcuts app."""

import os

import Quartz
from PySide6.QtCore import QRect

Hotkeys = None


def front_window() -> QRect | None:
    options = Quartz.kCGWindowListOptionOnScreenOnly | Quartz.kCGWindowListExcludeDesktopElements
    for window in Quartz.CGWindowListCopyWindowInfo(options, Quartz.kCGNullWindowID):  # front to back
        if window["kCGWindowLayer"] == 0 and window["kCGWindowOwnerPID"] != os.getpid():
            return QRect(*(int(window["kCGWindowBounds"][part]) for part in ("X", "Y", "Width", "Height")))
    return None
