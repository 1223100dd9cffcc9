"""Colours, text size and the focus ring."""

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent, QPalette, QPen
from PySide6.QtWidgets import QApplication, QFocusFrame, QMenu, QMenuBar, QWidget

from captioner_app.settings import Settings

# window, fields, text, accent
PALETTES = {
    "light": ("#f4f4f2", "#ffffff", "#1b1b1b", "#0a58ad"),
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
        application.focusChanged.connect(_move_ring)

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


class FocusRing(QFocusFrame):
    """A ring in the text's colour, which every theme keeps distinct from the background."""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(QPen(self.palette().color(QPalette.ColorRole.WindowText), 8))
            painter.drawRect(self.rect())


def _move_ring(old: QWidget | None, new: QWidget | None) -> None:
    for former in old.window().findChildren(FocusRing) if old else ():
        former.setWidget(None)  # type: ignore[arg-type]
    if new is None or isinstance(new, QMenu | QMenuBar) or new.window().windowType() == Qt.WindowType.Popup:
        return
    area = (viewport := new.parentWidget()) and viewport.parentWidget()
    ring = next((r for r in new.window().findChildren(FocusRing) if r.window() is new.window()), None)
    (ring or FocusRing(new.window())).setWidget(area if area and area.focusProxy() is new else new)
