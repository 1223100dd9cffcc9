"""Lets a second start hand its request to the running app, through a channel that only this user reaches."""

import hashlib
import os
import sys
import time
from pathlib import Path

import msgspec
from PySide6.QtCore import QLockFile, QObject, QStandardPaths, Signal
from PySide6.QtNetwork import QLocalServer, QLocalSocket

from captioner_app import folders, messages
from captioner_app.errors import CaptionerError

_PATIENCE_SECONDS = 8
_LONGEST = 8_000_000  # bytes


class Request(msgspec.Struct, frozen=True):
    paths: list[bytes] = []  # absolute, in the file system's own encoding
    capture: str = ""  # "clipboard", "screen" or "window"
    model: str | None = None
    device: str | None = None


def _address() -> Path:
    """One for each user, set of settings and display. Qt makes sure that the folder is private."""
    owner = repr((folders.config(), os.environ.get("WAYLAND_DISPLAY") or os.environ.get("DISPLAY")))
    folder = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.RuntimeLocation))
    if sys.platform != "linux":  # elsewhere that is the home folder, and the temporary one is the user's own
        folder = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.TempLocation))
    return folder / f"captioner-{hashlib.sha256(owner.encode()).hexdigest()[:12]}"


class Channel(QObject):
    requested = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        address = _address()
        self._name = address.name if sys.platform == "win32" else str(address)  # there it names a pipe
        self._lock = QLockFile(f"{address}.lock")
        self._lock.setStaleLockTime(0)  # stale only when its process has gone
        self._server = QLocalServer(self)
        self._server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
        self._server.newConnection.connect(self._accept)

    def hand_over(self, request: Request) -> bool:
        """True if a running app took `request`. If there is none, this process starts to listen."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not self._lock.tryLock(0):
            if self._lock.error() != QLockFile.LockError.LockFailedError:
                return False  # with nowhere to lock, it is better to run alone than not at all
            socket = QLocalSocket()
            socket.connectToServer(self._name)
            if socket.waitForConnected(200):
                socket.write(msgspec.json.encode(request) + b"\n")
                if socket.waitForReadyRead(_PATIENCE_SECONDS * 1000):
                    return True
            if time.monotonic() > deadline:
                raise CaptionerError(messages.NOT_ANSWERING)
            time.sleep(0.05)
        QLocalServer.removeServer(self._name)
        self._server.listen(self._name)
        return False

    def close(self) -> None:
        self._server.close()
        self._lock.unlock()

    def _accept(self) -> None:
        while socket := self._server.nextPendingConnection():
            socket.disconnected.connect(socket.deleteLater)
            socket.readyRead.connect(lambda socket=socket: self._read(socket))
            self._read(socket)

    def _read(self, socket: QLocalSocket) -> None:
        if not socket.canReadLine():
            if socket.bytesAvailable() > _LONGEST:
                socket.abort()
            return
        try:
            request = msgspec.json.decode(socket.readLine().data(), type=Request)
        except msgspec.DecodeError:
            socket.abort()
            return
        socket.write(b"\n")
        socket.flush()
        self.requested.emit(request)
