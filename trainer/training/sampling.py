"""Draws captions in torch, for self-critical training. Everything else decodes in the app's engine."""

import torch
from torch import Tensor

from trainer.models.decoder import Decoder


def sample(
    decoder: Decoder, features: Tensor, count: int, boundary: int, limit: int
) -> list[list[list[int]]]:
    """`count` captions for each picture, each with its closing `boundary` if it reached one."""
    state = decoder.condition(features)
    state = {
        k: v if k.startswith("context.") else v.repeat_interleave(count, dim=0) for k, v in state.items()
    }
    rows = len(features) * count
    state |= decoder.empty_past(next(iter(state.values())).new_empty(rows))
    tokens = torch.full((rows, 1), boundary, device=features.device)
    ended = torch.zeros(rows, dtype=torch.bool, device=features.device)
    drawn: list[Tensor] = []
    while len(drawn) < limit and not ended.all():
        hidden, past = decoder.step(tokens, state)
        state |= past
        if "prefix" in state:
            state["prefix"] = state["prefix"][:, :0]
        totals = decoder.logits(hidden).float().softmax(dim=-1).cumsum(dim=-1)
        tokens = torch.searchsorted(totals, torch.rand(rows, 1, device=totals.device) * totals[:, -1:])
        ended |= tokens[:, 0] == boundary
        drawn.append(tokens)
    texts = [
        row[: row.index(boundary) + 1] if boundary in row else row for row in torch.cat(drawn, dim=1).tolist()
    ]
    return [texts[start : start + count] for start in range(0, rows, count)]
