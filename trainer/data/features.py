"""Keeps a frozen encoder's features on disk, one file a picture, each made when it is first needed."""

import contextlib
import os
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from captioner_app.errors import writing
from trainer.data.dataset import Example


class FeatureCache:
    def __init__(self, folder: Path, compute: Callable[[Sequence[Example]], Tensor]) -> None:
        """`folder` must be named after everything that the features depend on, the pictures apart."""
        self._folder = folder
        self._compute = compute

    def __call__(self, examples: Sequence[Example]) -> Tensor:
        """Rounded to 16 bits whether fresh or stored, so a resumed run sees the same numbers."""
        found = {}
        for example in examples:
            with contextlib.suppress(OSError, ValueError, EOFError):  # not made yet, or cut short
                found[example.digest] = np.load(self._folder / f"{example.digest}.npy")
        if missing := [example for example in examples if example.digest not in found]:
            with torch.no_grad():
                fresh = self._compute(missing).half().cpu().numpy()
            with writing(self._folder):
                self._folder.mkdir(parents=True, exist_ok=True)
                for example, features in zip(missing, fresh, strict=True):
                    found[example.digest] = features
                    draft = self._folder / f"{os.getpid()}.part.npy"
                    np.save(draft, features)
                    draft.replace(self._folder / f"{example.digest}.npy")
        return torch.from_numpy(np.stack([found[example.digest] for example in examples])).float()
