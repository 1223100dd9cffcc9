"""Packs all of a picture's captions into one row, so the picture is handled once for all of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

IGNORED = -100


@dataclass(frozen=True)
class Packed:
    """Each is [pictures, length]."""

    tokens: Tensor
    positions: Tensor  # 0 where a caption starts, and in the padding
    targets: Tensor  # the next token, or IGNORED
    weights: Tensor  # of each target in the loss


def pack(
    pictures: Sequence[Sequence[list[int]]],
    start: int,
    device: torch.device,
    weights: Sequence[Sequence[float]] | None = None,
) -> Packed:
    """For each caption of each picture, `pictures` has the tokens to predict and `weights` a number."""
    weights = weights or [[1.0] * len(captions) for captions in pictures]

    def table(rows: list[list[int]] | list[list[float]], padding: int) -> Tensor:
        return pad_sequence([torch.tensor(row) for row in rows], True, padding).to(device)

    return Packed(
        tokens=table([[t for caption in one for t in (start, *caption[:-1])] for one in pictures], start),
        positions=table([[p for caption in one for p in range(len(caption))] for one in pictures], 0),
        targets=table([[t for caption in one for t in caption] for one in pictures], IGNORED),
        weights=table(
            [
                [w for c, w in zip(*one, strict=True) for _ in c]
                for one in zip(pictures, weights, strict=True)
            ],
            0,
        ),
    )
