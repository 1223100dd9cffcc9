"""The decoding loop."""

import math
from collections.abc import Container
from dataclasses import dataclass, field

import numpy as np

from captioner_app.cancel import Cancellation
from captioner_app.engine.network import Decoding


@dataclass
class Hypothesis:
    tokens: list[int] = field(default_factory=list)
    finished: bool = False  # False if it ran into the length limit


def greedy(
    decoding: Decoding,
    count: int,
    prompt: list[int],
    limit: int,
    stops: Container[int],
    cancellation: Cancellation,
) -> list[Hypothesis]:
    """Write up to `limit` tokens for each of `count` sequences, each time the likeliest."""
    results = [Hypothesis() for _ in range(count)]
    rows = results
    tokens = np.tile(np.array(prompt, np.int64), (count, 1))
    for _ in range(limit):
        logits = decoding.step(tokens, cancellation)
        if not math.isfinite(logits.max()):
            raise FloatingPointError("the decoder's logits are not finite")
        tokens = logits.argmax(axis=1)[:, None]
        for row, token in zip(rows, tokens[:, 0].tolist(), strict=True):
            row.finished = row.finished or token in stops
            if not row.finished:
                row.tokens.append(token)
        live = [index for index, row in enumerate(rows) if not row.finished]
        if not live:
            break
        # Dropping rows copies the cache, which pays only when many are done.
        if len(live) <= len(rows) // 2:
            decoding.keep(live)
            rows, tokens = [rows[index] for index in live], tokens[live]
    return results
