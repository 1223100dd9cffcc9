"""Loaded into the app's processes by the desktop tests: notes each text that the real voice is given."""

import json
import os
import sys
import time

if "--multiprocessing-fork" in sys.orig_argv:
    from pyttsx3.engine import Engine

    render = Engine.save_to_file

    def save_to_file(self, text, filename, name=None):
        with open(os.environ["VOICE_TRANSCRIPT"], "a") as transcript:  # noqa: PTH123
            print(json.dumps([time.time(), text]), file=transcript)
        render(self, text, filename, name)

    Engine.save_to_file = save_to_file
