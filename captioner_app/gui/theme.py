"""Colours and text size."""

from PySide6.QtCore import QObject
from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication

from captioner_app.gui.focus_ring import follow_focus
from captioner_app.settings import Settings

# window, fields, text, accent
PALETTES = {
    "light": ("#f4f4f2", "#ffffff", "#1b1b1b", "#084c96"),
    "dark": ("#24262b", "#17181c", "#f0f0f0", "#8fc1ff"),
    "white-on-black": ("#000000", "#000000", "#ffffff", "#00ffff"),
    "yellow-on-black": ("#000000", "#000000", "#ffff00", "#00ffff"),
    "black-on-white": ("#ffffff", "#ffffff", "#000000", "#0000c0"),
}
# Fusion shades its outlines from the background, so they would vanish on pure black.
_OUTLINES = """
QPushButton, QLineEdit, QPlainTextEdit, QListView, PictureView, QMenu, QProgressBar
    {{ border: 1px solid {text}; border-radius: 3px; background: {base}; }}
QPushButton {{ padding: 0.3em 0.8em; background: {window}; }}
QPushButton:pressed, QMenu::item:selected {{ background: {accent}; color: {base}; }}
QComboBox, QSpinBox {{ border: 1px solid {text}; padding: 0.2em; }}
QCheckBox::indicator {{ border: 2px solid {text}; width: 0.8em; height: 0.8em; }}
QCheckBox::indicator:checked, QProgressBar::chunk {{ background: {accent}; }}
QScrollBar {{ background: {base}; }}
QScrollBar::handle {{ background: {text}; min-width: 24px; min-height: 24px; }}
"""


def _palette(window: str, base: str, text: str, accent: str) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(window))
    roles = {
        (role.Window, role.Button, role.AlternateBase): window,
        (role.Base, role.HighlightedText, role.ToolTipBase): base,
        (role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.PlaceholderText): text,
        (role.Highlight, role.Accent, role.Link): accent,
    }
    for group, colour in roles.items():
        for one in group:
            palette.setColor(one, QColor(colour))
    return palette


class Theme(QObject):
    def __init__(self, application: QApplication) -> None:
        super().__init__()
        self._application = application
        self._system_style = application.style().objectName()
        self._system_size = application.font().pointSizeF()
        self._applied: tuple[str, int] = ("system", 100)
        application.focusChanged.connect(follow_focus)

    def apply(self, settings: Settings) -> None:
        """At their usual values nothing is set, so that Qt follows the system as it changes."""
        if (settings.theme, settings.text_zoom) == self._applied:
            return
        self._applied = (settings.theme, settings.text_zoom)
        application, colours = self._application, PALETTES.get(settings.theme)
        application.setStyleSheet("")
        application.setStyle("Fusion" if colours else self._system_style)  # native styles ignore palettes
        application.setPalette(_palette(*colours) if colours else QPalette())
        font = QFont(application.font())
        font.setPointSizeF(self._system_size * settings.text_zoom / 100)
        application.setFont(font)
        if colours:
            window, base, text, accent = colours
            application.setStyleSheet(_OUTLINES.format(window=window, base=base, text=text, accent=accent))
        for widget in application.allWidgets():  # a style sheet cuts them off from the application's font
            widget.setFont(font)
