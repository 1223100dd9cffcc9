"""Learns the embeddings of a SmolVLM's caption prompt, with all of its weights frozen."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import torch
import transformers
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from captioner_app import atomic
from captioner_app.cancel import Cancellation
from captioner_app.describe import wording
from captioner_app.engine import preprocess
from captioner_app.engine.model import Model
from captioner_app.images.picture import open_picture
from captioner_app.models import smolvlm, store
from captioner_app.models.bundle import TOKENIZER
from captioner_app.models.catalogue import Recipe
from captioner_app.progress import TerminalProgress
from trainer.data.dataset import Example
from trainer.data.features import FeatureCache
from trainer.data.packing import IGNORED, pack
from trainer.data.splits import Splits
from trainer.drawn.anchors import draw_anchors
from trainer.metrics.scores import score
from trainer.models.hub import pretrained
from trainer.models.transformer import packed_visibility
from trainer.training import schedule
from trainer.training.learner import fastest_precision

_VALIDATIONS = 4  # in a run
_DRAWN_SHARE = 0.35


@dataclass(frozen=True)
class Tuning:
    epochs: int
    max_steps: int | None
    learning_rate: float
    batch: int = 4
    seed: int = 0


class PromptTuner:
    """Pictures are encoded, and captions decoded, by the app's engine. torch only computes the gradient."""

    def __init__(self, recipe: Recipe, cache: Path) -> None:
        self._recipe = recipe
        bundle = store.open_bundle(recipe.name, ["int8"], TerminalProgress())
        self._engine = Model(bundle, ["cpu"])
        self._tokenizer = Tokenizer.from_file(str(bundle.folder / TOKENIZER))
        self._prefixes = FeatureCache(cache / f"{recipe.name}-{recipe.side}", self._encode)
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        kind = torch.bfloat16 if fastest_precision() == "bf16" else torch.float32
        whole = pretrained(transformers.AutoModelForImageTextToText, recipe.repository, dtype=kind)
        whole.requires_grad_(False).to(self._device)
        self._language: Any = whole.model.text_model
        self._head: Any = whole.lm_head
        # The prompt's last token stays a real one, and starts each caption.
        *start, self._last = self._tokenizer.encode(smolvlm.plain_prompt(), add_special_tokens=False).ids
        self.prompt: Tensor = self._language.embed_tokens.weight[start].float().requires_grad_()

    def _encode(self, examples: Sequence[Example]) -> Tensor:
        how = self._engine.manifest.preprocessing
        pixels = (preprocess.pixels([open_picture(one.path).image], how) for one in examples)
        return torch.from_numpy(
            np.concatenate([self._engine.encode(p, Cancellation())["prefix"] for p in pixels])
        )

    def _tokens(self, caption: str) -> list[int]:
        text = f" {wording.sentence(caption, finished=True)}"
        return [
            *self._tokenizer.encode(text, add_special_tokens=False).ids,
            self._engine.manifest.stop_tokens[0],
        ]

    def loss(self, examples: Sequence[Example]) -> Tensor:
        packed = pack([[self._tokens(c) for c in one.captions] for one in examples], self._last, self._device)
        words = self._language.embed_tokens(packed.tokens)
        with torch.no_grad():  # the picture comes before the prompt, so no gradient reaches it
            prefix = self._prefixes(examples).to(words)
            cache = self._language(inputs_embeds=prefix, use_cache=True).past_key_values
        seen, lead = prefix.shape[1], prefix.shape[1] + len(self.prompt)
        opening = torch.arange(seen, lead, device=self._device).expand(len(examples), -1)
        hidden = self._language(
            inputs_embeds=torch.cat([self.prompt.to(words).expand(len(examples), -1, -1), words], dim=1),
            position_ids=torch.cat([opening, packed.positions + lead], dim=1),
            attention_mask=packed_visibility(packed.positions, lead)[:, :, seen:],
            cache=cache,
        ).last_hidden_state[:, len(self.prompt) :]
        real = packed.targets != IGNORED
        return functional.cross_entropy(self._head(hidden[real]).float(), packed.targets[real])

    def cider(self, examples: Sequence[Example]) -> float:
        prompt, captions = self.prompt.detach().cpu().numpy(), []
        for start in range(0, len(examples), 16):
            prefixes = self._prefixes(examples[start : start + 16]).numpy()
            features = [{"prefix": np.concatenate([one, prompt])[None]} for one in prefixes]
            captions += [one.text for one in self._engine.generate(features, [self._last], Cancellation())]
        return score(captions, [one.captions for one in examples])["cider"]

    def tune(self, splits: Splits, options: Tuning, scratch: Path) -> float:
        """Leave `prompt` at its best on validation, and return its CIDEr on the validation photos."""
        steps = options.max_steps or options.epochs * schedule.steps_an_epoch(
            len(splits["train"]), options.batch
        )
        drawn = round(steps * options.batch * _DRAWN_SHARE)
        photos, held_out = splits["train"][: steps * options.batch - drawn], splits["val"][:500]
        train = photos + draw_anchors(photos, min(drawn, len(photos)), scratch, options.seed)
        held_out_drawn = draw_anchors(held_out, len(held_out) // 3 + 2, scratch, options.seed + 1)
        phase = schedule.Phase(False, steps, options.learning_rate, warmup=20)
        optimizer = torch.optim.Adam([self.prompt])
        best, kept = (-1.0, 0.0), self.prompt.detach().clone()
        for step in tqdm(
            range(steps), "Tuning", unit="step", ascii=True, mininterval=2 if sys.stderr.isatty() else 60
        ):
            optimizer.param_groups[0]["lr"] = phase.rate(step)
            chosen = schedule.batch_at(step, len(train), options.batch, options.seed)
            self.loss([train[index] for index in chosen]).backward()  # type: ignore[no-untyped-call]
            torch.nn.utils.clip_grad_norm_([self.prompt], 1.0)
            optimizer.step()
            optimizer.zero_grad()
            if (step + 1) * _VALIDATIONS // steps > step * _VALIDATIONS // steps:
                cider, on_drawn = self.cider(held_out), self.cider(held_out_drawn)
                figures = f"{100 * cider:.1f} on photos, {100 * on_drawn:.0f} on drawings"
                tqdm.write(f"Step {step + 1}: validation CIDEr {figures}.", sys.stderr)
                # A drawing has one caption, and scores 10 for matching it; a photo scores about 1.
                if (mark := (cider + on_drawn / 10, cider)) > best:
                    best, kept = mark, self.prompt.detach().clone()
        self.prompt = kept
        return best[1]

    def write_bundle(self, out: Path) -> None:
        """A bundle with the learnt prompt, which is also saved by itself as prompt.safetensors."""
        prompt = self.prompt.detach().cpu().numpy().astype(np.float16)
        with atomic.folder(out) as draft:
            safetensors.numpy.save_file({"embeddings": prompt}, draft / "prompt.safetensors", {"format": "1"})
            source = store.weights_folder(self._recipe.name)
            smolvlm.build(
                self._recipe, source, draft, ["int8"], lambda share: None, draft / "prompt.safetensors"
            )
