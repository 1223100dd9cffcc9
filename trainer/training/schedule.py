"""What happens at each step: which pictures, how large a rate, and whether a phase ends."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from trainer.config import Train
from trainer.training.run import Validation


@dataclass(frozen=True)
class Phase:
    self_critical: bool
    steps: int
    peak_rate: float
    warmup: int

    def rate(self, step: int) -> float:
        """A linear rise, then half a cosine down to a twentieth."""
        warmup = min(self.warmup, self.steps // 5)
        if step < warmup:
            return self.peak_rate * (step + 1) / warmup
        done = (step - warmup) / (self.steps - warmup)
        return self.peak_rate * (0.05 + 0.95 * (1 + math.cos(math.pi * done)) / 2)


def steps_an_epoch(pictures: int, batch: int) -> int:
    return math.ceil(pictures / batch)


def phases(options: Train, pictures: int) -> list[Phase]:
    epoch = steps_an_epoch(pictures, options.batch)
    return [
        Phase(False, options.epochs * epoch, options.learning_rate, options.warmup_steps),
        Phase(True, options.self_critical_epochs * epoch, options.self_critical_rate, options.warmup_steps),
    ]


@functools.lru_cache(maxsize=1)
def _order(pictures: int, seed: int, epoch: int) -> NDArray[np.int64]:
    return np.random.default_rng([seed, epoch]).permutation(pictures)


def batch_at(step: int, pictures: int, batch: int, seed: int) -> list[int]:
    """It depends on the step's number alone, so any process finds it, and after a restart too."""
    epoch, index = divmod(step, steps_an_epoch(pictures, batch))
    return [int(one) for one in _order(pictures, seed, epoch)[index * batch : (index + 1) * batch]]


def has_stalled(validations: Sequence[Validation], since: int, patience: int) -> bool:
    """Whether the last `patience` validations after step `since` all failed to improve."""
    marks = [(one.cider, -one.loss) for one in validations if one.scheduled and one.step > since]
    return 0 < patience < len(marks) and max(marks[-patience:]) <= max(marks[:-patience])
