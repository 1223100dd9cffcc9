"""Shows the picture. Keys zoom it; arrow keys, scroll bars or a drag move it."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage, QPixmap, QResizeEvent, QTransform
from PySide6.QtWidgets import QGraphicsScene, QGraphicsView

ZOOMS = (100, 150, 200, 300, 400, 600, 800, 1200, 1600)  # percent of the size that fits


class PictureView(QGraphicsView):
    def __init__(self) -> None:
        super().__init__()
        self.zoom = ZOOMS[0]
        self.setScene(QGraphicsScene(self))
        self._item = self.scene().addPixmap(QPixmap())
        self._item.setTransformationMode(Qt.TransformationMode.SmoothTransformation)
        self.setDragMode(QGraphicsView.DragMode.ScrollHandDrag)
        self.setResizeAnchor(QGraphicsView.ViewportAnchor.AnchorViewCenter)
        self.setInteractive(False)
        self.setAcceptDrops(False)
        self.setAccessibleName("Picture")

    @property
    def empty(self) -> bool:
        return self._item.pixmap().isNull()

    def sizeHint(self) -> QSize:
        return QSize(200, 150)

    def clear(self) -> None:
        self._item.setPixmap(QPixmap())
        self.set_zoom(ZOOMS[0])

    def show_pixels(self, width: int, height: int, rgb: bytes) -> None:
        """A more detailed copy of the same picture keeps the zoom and the place."""
        self._item.setPixmap(
            QPixmap.fromImage(QImage(rgb, width, height, 3 * width, QImage.Format.Format_RGB888))
        )
        self._item.setScale(1000 / width)
        self.setSceneRect(self._item.sceneBoundingRect())
        self.set_zoom(self.zoom)

    def set_zoom(self, percent: int) -> None:
        self.zoom = percent
        room, area = self.maximumViewportSize(), self.sceneRect()
        if not area.isEmpty():
            scale = (
                min((room.width() - 4) / area.width(), (room.height() - 4) / area.height()) * percent / 100
            )
            self.setTransform(QTransform.fromScale(scale, scale))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.set_zoom(self.zoom)
