"""Windows, through user32 and the desktop window manager."""

import ctypes
import os
import sys
from collections.abc import Callable, Mapping
from ctypes import wintypes
from typing import Any

from PySide6.QtCore import QAbstractNativeEventFilter, QCoreApplication, QRect

from captioner_app.gui.platform.geometry import from_native

assert sys.platform == "win32"

_USER32 = ctypes.WinDLL("user32")
_DWM = ctypes.WinDLL("dwmapi")
_USER32.GetForegroundWindow.restype = _USER32.GetWindow.restype = wintypes.HWND

_GW_HWNDNEXT = 2
_DWMWA_EXTENDED_FRAME_BOUNDS = 9
_DWMWA_CLOAKED = 14
_WM_HOTKEY = 0x0312
_MOD_NOREPEAT = 0x4000
_VK_F1 = 0x70
_MODIFIERS = {"Alt": 1, "Ctrl": 2, "Shift": 4, "Meta": 8}


def front_window() -> QRect | None:
    number = _USER32.GetForegroundWindow()
    while number:
        window = wintypes.HWND(number)
        owner, cloaked, frame = wintypes.DWORD(), wintypes.DWORD(), wintypes.RECT()
        _USER32.GetWindowThreadProcessId(window, ctypes.byref(owner))
        for attribute, value in ((_DWMWA_CLOAKED, cloaked), (_DWMWA_EXTENDED_FRAME_BOUNDS, frame)):
            _DWM.DwmGetWindowAttribute(window, attribute, ctypes.byref(value), ctypes.sizeof(value))
        shown = _USER32.IsWindowVisible(window) and not _USER32.IsIconic(window) and not cloaked.value
        if shown and owner.value != os.getpid() and _USER32.GetWindowTextLengthW(window):
            return from_native(
                QRect(frame.left, frame.top, frame.right - frame.left, frame.bottom - frame.top)
            )
        number = _USER32.GetWindow(window, _GW_HWNDNEXT)
    return None


class Hotkeys(QAbstractNativeEventFilter):
    def __init__(self, keys: Mapping[str, str], pressed: Callable[[str], None]) -> None:
        super().__init__()
        self.refused: list[str] = []
        self._pressed = pressed
        self._names = dict(enumerate(keys, 1))
        for number, name in self._names.items():
            *held, last = keys[name].split("+")
            code = ord(last) if len(last) == 1 else _VK_F1 + int(last[1:]) - 1
            mask = _MOD_NOREPEAT + sum(_MODIFIERS[modifier] for modifier in held)
            if not _USER32.RegisterHotKey(None, number, mask, code):
                self.refused.append(keys[name])
        if application := QCoreApplication.instance():
            application.installNativeEventFilter(self)

    def close(self) -> None:
        for number in self._names:
            _USER32.UnregisterHotKey(None, number)
        if application := QCoreApplication.instance():
            application.removeNativeEventFilter(self)

    def nativeEventFilter(self, kind: Any, address: Any) -> bool:
        message = wintypes.MSG.from_address(int(address))
        if message.message != _WM_HOTKEY or message.wParam not in self._names:
            return False
        self._pressed(self._names[message.wParam])
        return True
