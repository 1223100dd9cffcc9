"""The settings while the window runs."""

import msgspec
from PySide6.QtCore import QObject, Signal

from captioner_app import settings
from captioner_app.errors import CaptionerError
from captioner_app.gui import keymap


class Preferences(QObject):
    changed = Signal(object)  # with the settings as they were before
    failed = Signal(str)

    def __init__(self, model: str | None, device: str | None) -> None:
        super().__init__()
        self.now, fault = settings.load()
        self.keys, key_fault = keymap.resolve(self.now.keys)
        self.fault = f"{fault} {key_fault}".strip()
        self.override(model, device)

    def override(self, model: str | None, device: str | None) -> None:
        """Apply the command line's choices, for this run only."""
        self._apply({"model": model or self.now.model, "device": device or self.now.device})

    def _apply(self, wishes: dict[str, object]) -> dict[str, object]:
        before = self.now
        changes = {name: value for name, value in wishes.items() if value != getattr(before, name)}
        if changes:
            self.now = msgspec.structs.replace(before, **changes)
            self.keys, _ = keymap.resolve(self.now.keys)
            self.changed.emit(before)
        return changes

    def change(self, **wishes: object) -> bool:
        """Apply and store the settings that differ. False if they apply but could not be stored."""
        changes = self._apply(wishes)
        try:
            if changes:
                settings.update(**changes)
        except CaptionerError as error:
            self.failed.emit(str(error))
            return False
        return True

    def fill(self, message: str) -> str:
        """Put the user's own keys into a message that names actions in braces."""
        return message.format_map(keymap.as_shown(self.keys))
