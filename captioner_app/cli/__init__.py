"""The `captioner` command. Each subcommand imports only what it needs, so most run with no display."""

import importlib
import io
import multiprocessing
import os
import sys
from collections.abc import Sequence

from captioner_app.cli.arguments import parse
from captioner_app.cli.output import complain
from captioner_app.errors import explain


def main(arguments: Sequence[str] | None = None) -> int:
    multiprocessing.freeze_support()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    options = parse(sys.argv[1:] if arguments is None else arguments)
    try:
        command = importlib.import_module(f"{__name__}.{options.command}")
        return int(command.run(options))
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # whoever read the results has heard enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        complain(explain(error))
        return 1
