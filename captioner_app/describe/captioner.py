"""The Python interface, on which the commands and the window are built too."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image

from captioner_app import messages, settings
from captioner_app.cancel import Cancellation
from captioner_app.describe import wording
from captioner_app.describe.description import Description
from captioner_app.engine import preprocess
from captioner_app.engine.model import Model, best_precisions, candidates
from captioner_app.engine.network import Array
from captioner_app.images.blank import describe_blank
from captioner_app.images.picture import Picture, Source, open_picture
from captioner_app.models import store
from captioner_app.progress import Report, TerminalProgress


@dataclass(frozen=True)
class Prepared:
    """A picture after all the work that needs no model, which another thread can therefore do."""

    path: str | None
    pixels: Array | None  # None if it is blank
    blank: str
    more: str


def path_of(source: Source) -> str | None:
    return None if isinstance(source, bytes | Image.Image) else os.fspath(source)


class Captioner:
    """Describes pictures with one model, which it loads now, and downloads first if need be.

    `model` is a name or a bundle's folder; None takes the one in the user's settings.
    `device` is "auto", "cpu" or "gpu". `beams` overrides the bundle's search; 1 is greedy.
    `report` hears of set-up, in place of standard error.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        device: str = "auto",
        *,
        beams: int | None = None,
        report: Report | None = None,
    ) -> None:
        choice = settings.load()[0].model if model is None else os.fspath(model)
        targets = candidates(device)
        bundle = store.open_bundle(choice, best_precisions(targets), report or TerminalProgress())
        self._model = Model(bundle, targets, beams)
        self.model = choice if choice in store.names() else bundle.manifest.name

    @property
    def device(self) -> str:
        """Where the model really runs: "cpu" or "cuda"."""
        return self._model.device

    def describe(self, image: Source) -> Description:
        """Describe a file, a file's bytes or a PIL image. Raises `CaptionerError` if it cannot."""
        return self.caption([self.prepare(open_picture(image), path_of(image))], Cancellation())[0]

    def prepare(self, picture: Picture, path: str | None) -> Prepared:
        blank = describe_blank(picture)
        pixels = None if blank else preprocess.pixels([picture.image], self._model.manifest.preprocessing)
        return Prepared(path, pixels, blank, picture.more)

    def caption(self, pictures: Sequence[Prepared], cancellation: Cancellation) -> list[Description]:
        """Describe several pictures, sharing the decoder's steps."""
        prompt = self._model.prompt("caption")
        features = [self._model.encode(p.pixels, cancellation) for p in pictures if p.pixels is not None]
        texts = iter(self._model.generate(features, prompt, cancellation) if features else [])
        results = []
        for picture in pictures:
            if picture.blank:
                caption, warnings = picture.blank, ["blank"]
            else:
                generated = next(texts)
                caption = wording.sentence(generated.text, generated.finished)
                warnings = [] if caption and generated.finished else ["unsure"]
            caption = f"{caption or messages.NO_CAPTION} {picture.more}".strip()
            results.append(
                Description(
                    path=picture.path,
                    caption=caption,
                    warnings=warnings,
                    model=self.model,
                    device=self.device,
                )
            )
        return results
