"""Stopping work from another thread."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Cancelled(Exception):
    """The work was stopped on request."""


class Cancellation:
    """Handed to long work, which calls `checkpoint` between its steps.

    `give_way` runs at each checkpoint and may block, which is how urgent work overtakes this work.
    """

    def __init__(self, give_way: Callable[[], None] = lambda: None) -> None:
        self.cancelled = False
        self._give_way = give_way
        self._interrupts: list[Callable[[], None]] = []

    def cancel(self) -> None:
        self.cancelled = True
        for interrupt in self._interrupts.copy():
            interrupt()

    def checkpoint(self) -> None:
        if not self.cancelled:
            self._give_way()
        if self.cancelled:
            raise Cancelled

    @contextmanager
    def step(self, interrupt: Callable[[], None]) -> Iterator[None]:
        """Run one step that `interrupt` can break off. Whatever it then raises becomes `Cancelled`."""
        self._interrupts.append(interrupt)
        try:
            self.checkpoint()
            yield
        except Exception:
            if self.cancelled:
                raise Cancelled from None
            raise
        finally:
            self._interrupts.remove(interrupt)
