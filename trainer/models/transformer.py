"""GPT-2 with cross-attention, GPT-2 with a picture prefix, and CPTR's decoder."""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from trainer import config
from trainer.models.attention import Block, Pair
from trainer.models.decoder import Decoder, State

POSITIONS = 1024
_HIDDEN = -1e4  # added to the score of a place that may not be seen; it fits in 16 bits


def _sinusoids(width: int) -> Tensor:
    angles = torch.arange(POSITIONS)[:, None] * 10_000 ** (-torch.arange(0, width, 2) / width)
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)


def _pair(state: State, name: str) -> Pair | None:
    return (state[f"{name}.key"], state[f"{name}.value"]) if f"{name}.key" in state else None


class TransformerDecoder(Decoder):
    def __init__(self, options: config.Decoder, feature_width: int) -> None:
        super().__init__()
        self._options = options
        width, gpt2 = options.width, options.kind != "transformer"
        self._prefixed = options.kind == "gpt2-prefix"
        self.bridge = (
            nn.Linear(feature_width, width) if self._prefixed or feature_width != width else nn.Identity()
        )
        self.words = nn.Embedding(options.vocabulary, width)
        self.blocks = nn.ModuleList(Block(options) for _ in range(options.layers))
        self.norm = nn.LayerNorm(width) if gpt2 else nn.Identity()
        self.head = None if gpt2 else nn.Linear(width, options.vocabulary)  # GPT-2 reuses its embeddings
        self.dropout = nn.Dropout(options.dropout)
        if gpt2:
            self.places = nn.Parameter(0.01 * torch.randn(POSITIONS, width))
            nn.init.normal_(self.words.weight, std=0.02)
        else:
            self.register_buffer("places", _sinusoids(width))

    def condition(self, features: Tensor) -> State:
        if self._prefixed:
            grid = round((features.shape[1] - 1) ** 0.5)
            patches = features[:, 1:].mT.reshape(features.shape[0], -1, grid, grid)
            pooled = functional.avg_pool2d(patches, max(1, grid // self._options.prefix_grid))
            return {"prefix": self.bridge(torch.cat([features[:, :1], pooled.flatten(2).mT], dim=1))}
        features = self.bridge(features)
        state = {}
        for number, block in enumerate(cast(list[Block], self.blocks)):
            if block.cross is not None:
                state[f"context.{number}.key"], state[f"context.{number}.value"] = block.cross.context(
                    features
                )
        return state

    def empty_past(self, like: Tensor, length: int = 0) -> State:
        heads = self._options.heads
        shape = (len(like), heads, length, self._options.width // heads)
        names = (f"past.{number}.{part}" for number in range(len(self.blocks)) for part in ("key", "value"))
        return {name: like.new_zeros(shape) for name in names}

    def _run(self, x: Tensor, positions: Tensor, visible: Tensor, state: State) -> tuple[Tensor, State]:
        x = self.dropout(x + functional.embedding(positions, self.places))
        bias = torch.where(visible, 0.0, _HIDDEN)
        present = {}
        for number, block in enumerate(self.blocks):
            x, pair = block(x, bias, _pair(state, f"past.{number}"), _pair(state, f"context.{number}"))
            present[f"past.{number}.key"], present[f"past.{number}.value"] = pair
        return x, present

    def _embedded(self, tokens: Tensor, state: State) -> Tensor:
        words: Tensor = self.words(tokens)
        return torch.cat([state["prefix"], words], dim=1) if self._prefixed else words

    def forward(self, features: Tensor, tokens: Tensor, positions: Tensor) -> Tensor:
        state = self.condition(features)
        x = self._embedded(tokens, state)
        lead = x.shape[1] - tokens.shape[1]
        opening = torch.arange(lead, device=x.device).expand(len(x), -1)
        visible = packed_visibility(positions, lead)
        hidden, _ = self._run(x, torch.cat([opening, positions + lead], dim=1), visible, state)
        return cast(Tensor, self.norm(hidden[:, lead:]))

    def step(self, tokens: Tensor, state: State) -> tuple[Tensor, State]:
        x = self._embedded(tokens, state)
        before = state["past.0.key"].shape[2]
        places = torch.arange(before + x.shape[1], device=x.device)
        new = torch.arange(x.shape[1], device=x.device) + before
        hidden, present = self._run(x, new, places <= new[:, None], state)
        return self.norm(hidden[:, -1]), present

    def logits(self, hidden: Tensor) -> Tensor:
        return (
            functional.linear(hidden, self.words.weight)
            if self.head is None
            else cast(Tensor, self.head(hidden))
        )


def packed_visibility(positions: Tensor, lead: int) -> Tensor:
    """[batch, 1, length, length]: a place sees the `lead` shared places, and its own caption so far."""
    caption = functional.pad((positions == 0).cumsum(dim=1), (lead, 0))  # the shared places are caption 0
    same = (caption[:, :, None] == caption[:, None, :]) | (caption[:, None, :] == 0)
    return same.tril()[:, None]
