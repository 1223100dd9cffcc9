"""Asks for files and folders: in the system's dialog, or in Qt's own when we must speak it ourselves."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QDir, Qt
from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from captioner_app.images.formats import SUFFIXES

_PICTURES = f"Pictures ({' '.join(f'*.{suffix}' for suffix in sorted(SUFFIXES))});;All files (*)"


class Chooser:
    def __init__(self, self_voicing: Callable[[], bool]) -> None:
        self._self_voicing = self_voicing
        self._folder = QDir.homePath()

    def pictures(self, parent: QWidget, chosen: Callable[[list[Path]], None]) -> None:
        dialog = self._dialog(parent, "Open a picture", _PICTURES, chosen)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
        self._show(dialog)

    def folder(self, parent: QWidget, title: str, chosen: Callable[[Path], None]) -> None:
        dialog = self._dialog(parent, title, "", lambda paths: chosen(paths[0]))
        dialog.setFileMode(QFileDialog.FileMode.Directory)
        self._show(dialog)

    def new_file(
        self, parent: QWidget, title: str, name: str, kinds: str, chosen: Callable[[Path], None]
    ) -> None:
        dialog = self._dialog(parent, title, kinds, lambda paths: chosen(paths[0]))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(name).suffix)
        dialog.filterSelected.connect(
            lambda kind: dialog.setDefaultSuffix(kind.rpartition("*")[2].rstrip(")"))
        )
        dialog.selectFile(name)
        self._show(dialog)

    def _dialog(
        self, parent: QWidget, title: str, kinds: str, chosen: Callable[[list[Path]], None]
    ) -> QFileDialog:
        dialog = QFileDialog(parent, title, self._folder, kinds)
        dialog.setOption(QFileDialog.Option.DontUseNativeDialog, self._self_voicing())
        dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowModality(Qt.WindowModality.ApplicationModal)

        def accept() -> None:
            self._folder = dialog.directory().path()
            chosen([Path(name) for name in dialog.selectedFiles()])

        dialog.accepted.connect(accept)
        return dialog

    def _show(self, dialog: QFileDialog) -> None:
        dialog.setViewMode(QFileDialog.ViewMode.List)  # readers are silent in Qt's tree view
        dialog.show()
        # The completer's pop-up would take the focus from under a reader.
        if field := dialog.findChild(QLineEdit, "fileNameEdit"):
            field.setCompleter(None)  # type: ignore[arg-type]
