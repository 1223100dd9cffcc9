"""Reports of long work, and their form in a terminal."""

import sys
from collections.abc import Callable
from typing import Any

from captioner_app import messages

Report = Callable[[str, float], None]  # what is being done, and the share of it that is finished


def spoken_size(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


class TerminalProgress:
    """Names each stage on standard error, with a bar in a terminal and a line a tenth elsewhere."""

    def __init__(self) -> None:
        self._stage = ""
        self._percent = 0
        self._bar: Any = None

    def __call__(self, stage: str, share: float) -> None:
        if sys.stderr is None:  # a windowed program
            return
        if stage != self._stage:
            self.close()
            self._stage, self._percent = stage, 0
            print(stage, file=sys.stderr, flush=True)
        percent = int(share * 100)
        if sys.stderr.isatty():
            self._draw(percent)
        elif percent // 10 > self._percent // 10:
            print(messages.PERCENT.format(percent=percent), file=sys.stderr, flush=True)
        self._percent = percent

    def _draw(self, percent: int) -> None:
        from tqdm import tqdm

        if percent == self._percent:
            return
        if self._bar is None:
            # A screen reader speaks every redraw, so there are few.
            layout = "{percentage:3.0f}% |{bar:30}| {remaining} left"
            self._bar = tqdm(total=100, bar_format=layout, mininterval=2, ascii=" #")
        self._bar.update(percent - self._bar.n)
        if percent >= 100:
            self.close()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None
