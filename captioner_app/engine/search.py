"""Chooses the tokens: greedily for many inputs at once, or by beam search for one."""

import math
from collections.abc import Container
from dataclasses import dataclass, field

import numpy as np

from captioner_app.cancel import Cancellation
from captioner_app.engine.network import Array, Decoding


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
        logits = _checked(decoding.step(tokens, cancellation))
        tokens = logits.argmax(axis=1)[:, None]
        for row, token in zip(rows, tokens[:, 0].tolist(), strict=True):
            row.finished = row.finished or token in stops
            if not row.finished:
                row.tokens.append(token)
        live = [index for index, row in enumerate(rows) if not row.finished]
        if not live:
            break
        # Dropping rows copies the cache, which pays only when many are done.
        if len(live) <= len(rows) // 3:
            decoding.keep(live)
            rows, tokens = [rows[index] for index in live], tokens[live]
    return results


def beam(
    decoding: Decoding,
    width: int,
    prompt: list[int],
    limit: int,
    stops: Container[int],
    cancellation: Cancellation,
) -> Hypothesis:
    """Follow `width` rival texts for one input, and return the one whose tokens are likeliest on average."""
    texts: list[list[int]] = [[]]
    scores = np.zeros(1)
    tokens = np.array([prompt], np.int64)
    ended: list[tuple[float, list[int]]] = []
    for length in range(1, limit + 1):
        logits = _checked(decoding.step(tokens, cancellation))
        logits -= logits.max(axis=1, keepdims=True)
        totals = (logits + (scores - np.log(np.exp(logits).sum(axis=1)))[:, None]).ravel()
        count = min(2 * width, len(totals))
        best = np.argpartition(totals, -count)[-count:]
        going_on: list[tuple[int, int, float]] = []
        for rank, index in enumerate(best[np.argsort(-totals[best])].tolist()):
            parent, token = divmod(index, logits.shape[1])
            if token in stops:
                ended += [(totals[index] / length, texts[parent])] if rank < width else []
            elif len(going_on) < width:
                going_on.append((parent, token, totals[index]))
        if len(ended) >= width or not going_on:
            break
        parents, chosen, sums = zip(*going_on, strict=True)
        texts = [[*texts[parent], token] for parent, token in zip(parents, chosen, strict=True)]
        scores, tokens = np.array(sums), np.array(chosen, np.int64)[:, None]
        decoding.keep(parents, same_input=len(parents) == len(logits))
    return Hypothesis(max(ended)[1], finished=True) if ended else Hypothesis(texts[0])


def _checked(logits: Array) -> Array:
    if not math.isfinite(logits.max()):
        raise FloatingPointError("the decoder's logits are not finite")
    return logits
