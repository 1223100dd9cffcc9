"""Gives a new copy of a file the owner, permissions, dates and tags of the old one."""

import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path


def copy_attributes(original: Path, status: os.stat_result, copy: Path) -> None:
    """`status` is from before the original was read."""
    if sys.platform == "win32":
        import win32file

        with copy.open("r+b") as stream:
            created = datetime.fromtimestamp(getattr(status, "st_birthtime", status.st_ctime), UTC)
            win32file.SetFileTime(win32file._get_osfhandle(stream.fileno()), created, None, None, True)
    elif (copy.stat().st_uid, copy.stat().st_gid) != (status.st_uid, status.st_gid):
        os.chown(copy, status.st_uid, status.st_gid)
    if sys.platform == "darwin":
        # Python does not copy Finder's tags here. An earlier date of change pulls the date of creation back.
        content = copy.read_bytes()
        subprocess.run(["/bin/cp", "-p", original, copy], check=True)
        copy.write_bytes(content)
        os.utime(copy, (status.st_birthtime, status.st_birthtime))
    shutil.copystat(original, copy)
    os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))
