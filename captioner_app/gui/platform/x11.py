"""X11, through python-xlib."""

import contextlib
import os
from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QRect, QSocketNotifier
from Xlib import XK, X, display, error
from Xlib.ext import shape

from captioner_app.gui.platform.geometry import from_native

_MODIFIERS = {"Ctrl": X.ControlMask, "Alt": X.Mod1Mask, "Shift": X.ShiftMask, "Meta": X.Mod4Mask}
_LOCKS = (0, X.LockMask, X.Mod2Mask, X.LockMask | X.Mod2Mask)  # Caps Lock and Num Lock count as modifiers


def front_window() -> QRect | None:
    with contextlib.closing(display.Display()) as connection:
        root = connection.screen().root

        def numbers(window: Any, name: str) -> list[int]:
            found = window.get_full_property(connection.intern_atom(name), X.AnyPropertyType)
            return list(found.value) if found else []

        furniture = {connection.intern_atom(f"_NET_WM_WINDOW_TYPE_{kind}") for kind in ("DOCK", "DESKTOP")}
        for number in (
            numbers(root, "_NET_ACTIVE_WINDOW")[:1] + numbers(root, "_NET_CLIENT_LIST_STACKING")[::-1]
        ):
            window = connection.create_resource_object("window", number)
            with contextlib.suppress(error.XError):  # it has just closed
                if (
                    numbers(window, "_NET_WM_PID") != [os.getpid()]
                    and window.get_attributes().map_state == X.IsViewable
                    and not furniture.intersection(numbers(window, "_NET_WM_WINDOW_TYPE"))
                ):
                    size, corner = window.get_geometry(), root.translate_coords(window, 0, 0)
                    return from_native(QRect(corner.x, corner.y, size.width, size.height))
    return None


def cut_out(number: int, gone: bool) -> None:
    """Give a window and its frame no shape, or their own again. Opacity needs a compositor; this does not."""
    with contextlib.closing(display.Display()) as connection, contextlib.suppress(error.XError):
        frame = connection.create_resource_object("window", number)
        while (family := frame.query_tree()).parent != family.root:
            frame = family.parent
        if gone:
            frame.shape_rectangles(shape.SO.Set, shape.SK.Bounding, X.Unsorted, 0, 0, [])
        else:
            frame.shape_mask(shape.SO.Set, shape.SK.Bounding, 0, 0, X.NONE)
        connection.sync()


class Hotkeys:
    def __init__(self, keys: Mapping[str, str], pressed: Callable[[str], None]) -> None:
        self.refused: list[str] = []
        self._pressed = pressed
        self._connection = display.Display()
        self._names: dict[tuple[int, int], str] = {}
        for name, key in keys.items():
            *held, last = key.split("+")
            code = self._connection.keysym_to_keycode(XK.string_to_keysym(last))
            mask = sum(_MODIFIERS[modifier] for modifier in held)
            taken = error.CatchError(error.BadAccess)
            for locks in _LOCKS if code else ():  # code 0 would mean every key
                root = self._connection.screen().root
                root.grab_key(code, mask | locks, False, X.GrabModeAsync, X.GrabModeAsync, onerror=taken)
            self._connection.sync()
            if taken.get_error() or not code:
                self.refused.append(key)
            self._names[code, mask] = name
        self._notifier = QSocketNotifier(self._connection.fileno(), QSocketNotifier.Type.Read)
        self._notifier.activated.connect(self._read)

    def close(self) -> None:
        self._notifier.setEnabled(False)
        self._connection.close()

    def _read(self) -> None:
        while self._connection.pending_events():
            event = self._connection.next_event()
            if event.type == X.KeyPress:
                name = self._names.get((event.detail, event.state & sum(_MODIFIERS.values())))
                if name:
                    self._pressed(name)
