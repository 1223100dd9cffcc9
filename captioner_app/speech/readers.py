"""Finds the screen reader that is running, and knows how each can be given a message.

Qt's `QAccessible.isActive()` and Windows' screen-reader flag are both set with no reader running,
so neither is used: trusting them would leave a user in silence.
"""

import contextlib
import ctypes
import functools
import os
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

_OLDEST_ORCA = 46  # older releases ignore Qt's announcements


@dataclass(frozen=True)
class Reader:
    name: str
    # Whether it speaks an accessibility announcement from the active window. None does from another.
    hears_announcements: bool
    # prismatoid's backend, which reaches it from any window, in speech and braille.
    backend: str = ""


_BY_PROCESS = {
    "nvda.exe": Reader("NVDA", True, "NVDA"),
    "jfw.exe": Reader("JAWS", True, "JAWS"),
    "narrator.exe": Reader("Narrator", True),
    # From a plain Python process prismatoid can only post the same announcement that Qt does.
    "voiceover": Reader("VoiceOver", True),
}


def running() -> Reader | None:
    for process in psutil.process_iter(["name"]):
        name = (process.info["name"] or "").lower()
        with contextlib.suppress(psutil.Error):
            if name in ("orca", *_BY_PROCESS) and _serves_us(process):
                return _BY_PROCESS.get(name) or _orca(process)
    return None


def _serves_us(process: psutil.Process) -> bool:
    """Another user's reader, or a stopped one, would never speak for us."""
    if process.status() in (psutil.STATUS_ZOMBIE, psutil.STATUS_STOPPED):
        return False
    if sys.platform == "win32":  # readers run elevated, so their user cannot be asked for
        ours, theirs = ctypes.c_ulong(), ctypes.c_ulong()
        session_of = ctypes.windll.kernel32.ProcessIdToSessionId
        session_of(os.getpid(), ctypes.byref(ours))
        return bool(session_of(process.pid, ctypes.byref(theirs))) and ours.value == theirs.value
    else:  # noqa: RET505  (mypy skips only a whole branch)
        return process.uids().real == os.getuid()


@functools.lru_cache(maxsize=1)
def _orca(process: psutil.Process) -> Reader:
    """Reads the installed release's number; `orca --version` takes half a second and can crash."""
    prefix = Path(shutil.which("orca") or "/usr/bin/orca").resolve().parents[1]
    sources = prefix.glob("lib*/python3*/*-packages/orca/orca_platform.py")
    found = (re.search(rb"^version\b[^=]*=\W*(\d+)", source.read_bytes(), re.MULTILINE) for source in sources)
    return Reader("Orca", any(int(version[1]) >= _OLDEST_ORCA for version in found if version))


@functools.cache
def _prism() -> Any:
    import prism

    return prism.Context()


def tell_directly(reader: Reader, text: str) -> bool:
    """Speak and braille through the reader's own interface. False if it has none, or it failed."""
    if not reader.backend:
        return False
    try:
        import prism

        # Made anew each time, since a backend stays bound to the reader that was running then.
        _prism().create(prism.BackendId[reader.backend]).output(text)
    except Exception:  # whatever failed, the caller has another way
        return False
    return True
