"""`captioner describe`"""

import argparse
import contextlib
import dataclasses
import functools
import glob
import sys
from pathlib import Path

from captioner_app import messages
from captioner_app.cancel import Cancellation
from captioner_app.cli.output import complain, record, say
from captioner_app.cli.shared import load_model, load_settings
from captioner_app.describe.spoken import spoken
from captioner_app.errors import CaptionerError, PictureError
from captioner_app.images.picture import MAX_BYTES, open_picture


def _expanded(images: list[str]) -> list[str]:
    """Windows' shells leave *.jpg to the program."""
    if sys.platform != "win32":
        return images
    else:  # noqa: RET505  (mypy skips only a whole branch)
        return [n for one in images for n in ([] if Path(one).exists() else sorted(glob.glob(one))) or [one]]  # noqa: PTH207


def run(options: argparse.Namespace) -> int:
    chosen = load_settings()
    images = _expanded(options.images)
    model = functools.cache(lambda: load_model(options, chosen))  # a mistyped name starts no download
    status = 0
    with contextlib.ExitStack() as stack:
        voice = None
        if options.speak:
            from captioner_app.speech.voice import BlockingVoice

            voice = stack.enter_context(contextlib.closing(BlockingVoice(chosen)))
        for image in images:
            try:
                picture = open_picture(sys.stdin.buffer.read(MAX_BYTES + 1) if image == "-" else image)
            except PictureError as error:
                status, line = 1, str(error)
                complain(line)
                if options.json:
                    record({"path": image, "error": line})
            else:
                (result,) = model().caption([model().prepare(picture, image)], Cancellation())
                line = spoken(result)
                line = messages.NAMED.format(name=image, text=line) if len(images) > 1 else line
                if options.json:
                    record(dataclasses.asdict(result))
                else:
                    say(line)
            try:
                if voice:
                    voice.say(line)
            except CaptionerError as error:
                status, voice = 1, None
                complain(str(error))
    return status
