"""`captioner models`"""

import argparse
from pathlib import Path

from captioner_app import messages, settings
from captioner_app.cli.output import record, say
from captioner_app.models import store
from captioner_app.models.catalogue import DEFAULT, RECIPES
from captioner_app.progress import TerminalProgress, spoken_size


def run(options: argparse.Namespace) -> int:
    current = settings.load()[0].model or DEFAULT.name
    name = options.target
    if options.action == "list":
        _list(current, options.json)
        return 0
    if options.action == "add":
        name = store.add(Path(name), options.name, TerminalProgress())
        done = messages.MODEL_ADDED
    elif options.action == "use":
        if name not in RECIPES:
            folder = store.open_bundle(name, [], TerminalProgress()).folder  # fails if it is no model
            name = name if name in store.names() else str(folder.absolute())
        settings.update(model="" if name == DEFAULT.name else name)
        done = messages.MODEL_CHOSEN
    else:
        store.remove(name, TerminalProgress())
        if name == current:
            settings.update(model="")
        done = messages.MODEL_REMOVED
    if options.json:
        record({"name": name})
    else:
        say(done.format(name=name))
    return 0


def _list(current: str, as_json: bool) -> None:
    for name in dict.fromkeys([*store.names(), current]):
        missing = store.pending_download(name)
        if as_json:
            record({"name": name, "ready": not missing, "in_use": name == current})
            continue
        state = messages.MODEL_READY
        if missing:
            state = messages.MODEL_NOT_DOWNLOADED.format(size=spoken_size(missing.download_size))
        say(f"{name}: {state}" + (f", {messages.MODEL_IN_USE}" if name == current else ""))
