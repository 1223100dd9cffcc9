"""Another program's window: it shows a picture, and can be dragged from or put it on the clipboard.

Usage: other_program.py PICTURE file|pixels
"""

import sys

from PySide6.QtCore import QMimeData, Qt, QUrl
from PySide6.QtGui import QDrag, QImage, QPixmap
from PySide6.QtWidgets import QApplication, QLabel


def offer():
    data = QMimeData()
    if sys.argv[2] == "file":
        data.setUrls([QUrl.fromLocalFile(sys.argv[1])])
    else:
        data.setImageData(QImage(sys.argv[1]))
    return data


class Source(QLabel):
    def mouseMoveEvent(self, event):
        drag = QDrag(self)
        drag.setMimeData(offer())
        drag.exec(Qt.DropAction.CopyAction)

    def keyPressEvent(self, event):
        if event.key() == Qt.Key.Key_C:
            QApplication.clipboard().setMimeData(offer())


application = QApplication([])
window = Source(scaledContents=True)
window.setPixmap(QPixmap(sys.argv[1]))
window.setWindowTitle("Other program")
window.setFixedSize(360, 240)
window.show()
application.exec()
