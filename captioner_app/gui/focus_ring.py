"""A ring around the control that has the focus, in the text's colour, whatever the theme or style."""

from PySide6.QtCore import QEvent, QMargins, QObject, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPalette, QPen
from PySide6.QtWidgets import QFocusFrame, QMenu, QMenuBar, QWidget

RING_ON_AREA = "ringOnArea"  # a property of a control that is larger than the scroll area that shows it
_WIDTH = 3  # pixels


class FocusRing(QFocusFrame):
    """Qt hides a focus frame from screen readers. This one places itself, as styles draw theirs thin."""

    def __init__(self, control: QWidget) -> None:
        super().__init__(control.parentWidget())
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setGeometry(control.geometry() + QMargins(*[_WIDTH] * 4))
        self.stackUnder(control)
        control.installEventFilter(self)
        self.show()

    def eventFilter(self, control: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Move, QEvent.Type.Resize) and isinstance(control, QWidget):
            self.setGeometry(control.geometry() + QMargins(*[_WIDTH] * 4))
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(QPen(self.palette().color(QPalette.ColorRole.WindowText), 2 * _WIDTH))
            painter.drawRect(self.rect())


def follow_focus(old: QWidget | None, new: QWidget | None) -> None:
    for ring in {ring for one in (old, new) if one for ring in one.window().findChildren(FocusRing)}:
        ring.hide()
        ring.deleteLater()
    if new is None or new.isWindow() or isinstance(new, QMenu | QMenuBar):
        return
    if new.window().windowType() != Qt.WindowType.Popup:
        area = (viewport := new.parentWidget()) and viewport.parentWidget()
        FocusRing(area if area and new.property(RING_ON_AREA) else new)
