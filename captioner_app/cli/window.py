"""`captioner [PATH...]`"""

import argparse
import os
from pathlib import Path


def run(options: argparse.Namespace) -> int:
    from captioner_app.gui import app
    from captioner_app.gui.handover import Request

    # The app that serves this may have another working folder.
    paths = [os.fsencode(Path(path).absolute()) for path in options.paths]
    model = options.model
    if model and Path(model).is_dir():
        model = str(Path(model).absolute())
    return app.run(Request(paths, options.capture or "", model, options.device))
