"""Renames Hugging Face GPT-2 weights to those of our decoder."""

import re

from torch import Tensor

_NAMES = {
    "wte": "words",
    "ln_f": "norm",
    "ln_1": "attention_norm",
    "attn.c_attn": "attention.qkv",
    "attn.c_proj": "attention.out",
    "ln_cross_attn": "cross.norm",
    "crossattention.q_attn": "cross.query",
    "crossattention.c_attn": "cross.kv",
    "crossattention.c_proj": "cross.out",
    "ln_2": "feed_norm",
    "mlp.c_fc": "feed.0",
    "mlp.c_proj": "feed.2",
}
_KEY = re.compile(r"(?:h\.(\d+)\.)?(.+)\.(weight|bias)")


def renamed(state: dict[str, Tensor]) -> dict[str, Tensor]:
    """`state` is a `GPT2Model`'s, whose dense layers are stored as [inputs, outputs]."""
    ours = {"places": state["wpe.weight"]}
    for key, tensor in state.items():
        parts = _KEY.fullmatch(key)
        if parts and parts[2] in _NAMES:
            block, name, kind = parts.groups()
            prefix = "" if block is None else f"blocks.{block}."
            ours[f"{prefix}{_NAMES[name]}.{kind}"] = tensor.T if prefix and tensor.ndim == 2 else tensor
    return ours
