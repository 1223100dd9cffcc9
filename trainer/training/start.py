"""Starts a run, or checks that the one in the folder is the same and resumes it."""

import contextlib
import hashlib
import sys
from collections.abc import Iterator
from pathlib import Path

import msgspec
import torch
from filelock import FileLock, Timeout

from captioner_app import atomic
from captioner_app.errors import CaptionerError, writing
from trainer.config import Config
from trainer.data.loading import load_splits
from trainer.data.splits import Splits, check_trainable
from trainer.data.vocabulary import make_vocabulary
from trainer.models.captioner import CaptionModel
from trainer.models.hub import announce
from trainer.training.learner import start_accelerator
from trainer.training.loop import Loop
from trainer.training.run import Progress, Run, Setup, sized

# These may differ when a run resumes: they change how long it goes or how it is computed, not what it is.
_ADJUSTABLE = {
    *("epochs", "self_critical_epochs", "self_critical_rate", "samples", "patience", "validate_every"),
    *("micro_batch", "precision", "save_every", "cache_features", "cache_folder"),
}
_OURS = ("tokenizer.json", "start.safetensors", "problems.txt")


def train(
    preset: str, config: Config, data: Path, out: Path, max_steps: int | None = None
) -> Progress | None:
    """Returns the run's progress in the main process."""
    accelerator = start_accelerator(config.train.precision)
    main = accelerator.is_main_process
    run = Run(out)
    with _claimed(run) if main else contextlib.nullcontext():
        splits = load_splits(data, config, out / "problems.txt" if main else None, quiet=not main)
        check_trainable(splits, data.name)
        setup = Setup(preset=preset, config=config, pictures=_digest(splits))
        if main and run.exists:
            _check_same(run, setup)
            run.write_setup(setup)
        elif main:
            _create(run, setup, splits)
        accelerator.wait_for_everyone()
        loop = Loop(accelerator, run, splits)
        if main and loop.progress.step:
            print(f"Resuming after step {loop.progress.step}.", file=sys.stderr)
        loop.train(max_steps)
        accelerator.wait_for_everyone()
    accelerator.end_training()
    return loop.progress if main else None


@contextlib.contextmanager
def _claimed(run: Run) -> Iterator[None]:
    with writing(run.folder):
        run.folder.mkdir(parents=True, exist_ok=True)
    strangers = (p for p in run.folder.iterdir() if p.name not in _OURS and not p.name.startswith("."))
    if not run.exists and any(strangers):
        raise CaptionerError(f"{run.folder} holds other files. Choose an empty folder for --out.")
    try:
        with FileLock(run.folder / ".lock", blocking=False):
            for leftover in run.folder.iterdir():
                atomic.remove_if_abandoned(leftover)
            yield
    except Timeout as error:
        raise CaptionerError(f"Another process is training in {run.folder}.") from error


def _digest(splits: Splits) -> str:
    content = [[(example.digest, example.captions) for example in splits[name]] for name in ("train", "val")]
    return hashlib.sha256(repr(content).encode(errors="replace")).hexdigest()[:32]


def _check_same(run: Run, wanted: Setup) -> None:
    stored = run.setup()
    before, now = msgspec.to_builtins(stored.config), msgspec.to_builtins(wanted.config)
    changed = [
        f"{section}.{key}"
        for section in now
        for key in now[section]
        if key not in _ADJUSTABLE and now[section][key] != before[section][key]
    ]
    if changed or stored.pictures != wanted.pictures:
        what = f"another {changed[0]}" if changed else "other pictures or captions"
        raise CaptionerError(f"The run in {run.folder} was started with {what}. Choose another --out.")


def _create(run: Run, setup: Setup, splits: Splits) -> None:
    config = setup.config
    if names := " and ".join(filter(None, (config.encoder.pretrained, config.decoder.pretrained))):
        announce(names)
    vocabulary = make_vocabulary(config.decoder, (text for one in splits["train"] for text in one.captions))
    torch.manual_seed(config.train.seed)
    model = CaptionModel(sized(config, vocabulary.tokenizer.get_vocab_size()))
    model.load_pretrained()
    run.create(setup, model, vocabulary)
