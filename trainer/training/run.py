"""A run's folder. It holds all that is needed to resume or export, with no network."""

import json
from pathlib import Path
from typing import Any

import msgspec
import safetensors
import safetensors.torch
from tokenizers import Tokenizer
from torch import Tensor

from captioner_app import atomic
from captioner_app.errors import CaptionerError
from trainer.config import Config
from trainer.data.vocabulary import Vocabulary
from trainer.models.captioner import CaptionModel

FORMAT = 1


class Setup(msgspec.Struct, frozen=True, kw_only=True):
    """What a run was started with."""

    format: int = FORMAT
    preset: str
    config: Config
    pictures: str  # a digest of the training and validation examples


class Validation(msgspec.Struct, frozen=True):
    step: int
    loss: float
    cider: float
    bleu4: float
    scheduled: bool  # False if it was made only because --max-steps ended the run there


class Progress(msgspec.Struct):
    step: int = 0
    phase: int = 0
    phase_start: int = 0
    losses: list[float] = []  # one a step; in the self-critical phase, the mean reward
    validations: list[Validation] = []
    scaler: dict[str, Any] = {}


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @property
    def exists(self) -> bool:
        return (self.folder / "run.json").exists()

    def setup(self) -> Setup:
        try:
            fields = json.loads((self.folder / "run.json").read_bytes())
            if fields["format"] != FORMAT:
                raise CaptionerError(
                    f"{self.folder} was made by a newer Captioner. Update Captioner to use it."
                )
            return msgspec.convert(fields, Setup)
        except (ValueError, KeyError, TypeError, msgspec.ValidationError) as error:
            raise CaptionerError(f"run.json in {self.folder} is damaged ({error}).") from error

    def create(self, setup: Setup, model: CaptionModel, vocabulary: Vocabulary) -> None:
        """run.json comes last: without it, the folder is not yet a run."""
        with atomic.file(self.folder / "tokenizer.json") as draft:
            vocabulary.tokenizer.save(str(draft))
        self.save("start", model.state_dict())
        self.write_setup(setup)

    def write_setup(self, setup: Setup) -> None:
        with atomic.file(self.folder / "run.json") as draft:
            draft.write_bytes(msgspec.json.format(msgspec.json.encode(setup)))

    def vocabulary(self) -> Vocabulary:
        return Vocabulary(Tokenizer.from_file(str(self.folder / "tokenizer.json")))

    def has(self, name: str) -> bool:
        return (self.folder / f"{name}.safetensors").exists()

    def save(self, name: str, tensors: dict[str, Tensor], progress: Progress | None = None) -> None:
        notes = {"format": str(FORMAT), "progress": msgspec.json.encode(progress or Progress()).decode()}
        with atomic.file(self.folder / f"{name}.safetensors") as draft:
            try:
                safetensors.torch.save_file(
                    {k: v.detach().contiguous() for k, v in tensors.items()}, draft, notes
                )
            except safetensors.SafetensorError as error:
                raise OSError(str(error)) from error

    def load(self, name: str) -> tuple[dict[str, Tensor], Progress]:
        path = self.folder / f"{name}.safetensors"
        try:
            file: Any = safetensors.safe_open(path, "pt")
            progress = msgspec.json.decode(file.metadata()["progress"], type=Progress)
            return {key: file.get_tensor(key).clone() for key in file.keys()}, progress  # noqa: SIM118
        except (OSError, safetensors.SafetensorError) as error:
            raise CaptionerError(f"{path} is missing or damaged ({error}).") from error

    def model(self, *checkpoints: str) -> CaptionModel:
        """The starting weights, under those of the first of `checkpoints` that exists."""
        vocabulary = self.vocabulary().tokenizer.get_vocab_size()
        model = CaptionModel(sized(self.setup().config, vocabulary))
        model.load_state_dict(self.load("start")[0])
        for name in [name for name in checkpoints if self.has(name)][:1]:
            model.load_state_dict(self.load(name)[0], strict=False)
        return model


def sized(config: Config, vocabulary: int) -> Config:
    """A small data set yields fewer tokens than were asked for."""
    return msgspec.structs.replace(
        config, decoder=msgspec.structs.replace(config.decoder, vocabulary=vocabulary)
    )
