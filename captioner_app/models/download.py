"""Fetches and checks a model's files. This is the only code that uses the network."""

import errno
import hashlib
import logging
import threading
from pathlib import Path
from typing import Any

from captioner_app import messages
from captioner_app.errors import CaptionerError
from captioner_app.models.catalogue import Recipe, RemoteFile
from captioner_app.progress import Report, spoken_size


def is_intact(file: RemoteFile, folder: Path) -> bool:
    path = folder / file.name
    if not path.is_file() or path.stat().st_size != file.size:
        return False
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest() == file.sha256


def download(recipe: Recipe, folder: Path, report: Report) -> None:
    stage = messages.DOWNLOADING.format(name=recipe.name, size=spoken_size(recipe.download_size))
    report(stage, 0)
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    earlier = received = 0  # bytes of finished files, and of all

    class Counter(tqdm):  # type: ignore[type-arg]
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), disable=True)

        def update(self, n: float | None = 1) -> None:
            nonlocal received
            self.n += int(n or 0)
            received = max(received, earlier + int(self.n))  # the storage client has two bars a file
            report(stage, min(1, received / recipe.download_size))

    Counter.set_lock(threading.RLock())  # the usual one is a system semaphore, which a kill would leak
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # its retries are not news
    for file in recipe.files:
        try:
            hf_hub_download(recipe.repository, file.name, local_dir=folder, token=False, tqdm_class=Counter)
        except Exception as error:  # the hub, its HTTP client and its storage client each have their own
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise
            raise CaptionerError(messages.DOWNLOAD_FAILED.format(repository=recipe.repository)) from error
        earlier += file.size
    report(messages.CHECKING, 0)
    for file in recipe.files:
        if not is_intact(file, folder):
            raise CaptionerError(messages.DOWNLOAD_DAMAGED.format(file=file.name))
