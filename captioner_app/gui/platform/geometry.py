"""Converts a rectangle in a display's own pixels to Qt's scaled coordinates."""

from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QGuiApplication


def from_native(frame: QRect) -> QRect:
    """Qt scales each screen about its own top left corner."""
    for screen in QGuiApplication.screens():
        corner, ratio = screen.geometry().topLeft(), screen.devicePixelRatio()
        if QRect(corner, screen.size() * ratio).contains(frame.center()):
            inside = QRectF(frame.translated(-corner))
            return QRectF(inside.topLeft() / ratio, inside.size() / ratio).toRect().translated(corner)
    return frame
