"""A loaded bundle: pixels in, text out, on the best device that works."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from tokenizers import Tokenizer

from captioner_app import messages
from captioner_app.cancel import Cancellation, Cancelled
from captioner_app.engine import device as devices
from captioner_app.engine import search
from captioner_app.engine.network import Array, Decoding, Features, Network
from captioner_app.errors import CaptionerError
from captioner_app.models.bundle import TOKENIZER, Bundle, Precision

T = TypeVar("T")


@dataclass(frozen=True)
class Generated:
    text: str
    finished: bool  # False if it ran into the length limit


def candidates(device: str) -> list[str]:
    """The devices to try, in order, for the user's choice of auto, cpu or gpu."""
    if device not in ("auto", "cpu", "gpu"):
        raise CaptionerError(messages.DEVICE_UNKNOWN.format(device=device))
    found = [devices.CUDA] if device != "cpu" and devices.cuda_present() else []
    if device != "gpu":
        return [*found, devices.CPU]
    if not found:
        raise CaptionerError(messages.NO_GPU)
    return found


def best_precisions(targets: Sequence[str]) -> list[Precision]:
    return [devices.PRECISIONS[target][0] for target in targets]


class Model:
    """Safe to call from several threads."""

    def __init__(self, bundle: Bundle, targets: Sequence[str], beams: int | None = None) -> None:
        self.beams = beams or bundle.manifest.beams
        self.manifest = bundle.manifest
        self._bundle = bundle
        self._spare = list(targets)
        try:
            self._tokenizer = Tokenizer.from_file(str(bundle.folder / TOKENIZER))
        except Exception as error:  # tokenizers raises nothing narrower
            raise self._failure(error) from error
        self._network = self._open_next()

    @property
    def device(self) -> str:
        return self._network.device

    def _failure(self, error: Exception) -> CaptionerError:
        reason = str(error).strip().partition("\n")[0][-160:] or type(error).__name__
        return CaptionerError(messages.MODEL_FAILED.format(name=self.manifest.name, reason=reason))

    def _open_next(self) -> Network:
        while self._spare:
            target = self._spare.pop(0)
            precision = next((p for p in devices.PRECISIONS[target] if p in self.manifest.graphs), None)
            try:
                if precision:
                    return Network(self._bundle, target, precision)
            except Exception as error:  # ONNX Runtime's errors share no other base
                if target == devices.CPU:
                    raise self._failure(error) from error
        raise CaptionerError(messages.NO_GPU)

    def _attempt(self, work: Callable[[Network], T]) -> T:
        """Do `work`, again on the next device if this one fails."""
        while True:
            network = self._network
            try:
                return work(network)
            except Cancelled:
                raise
            except Exception as error:
                if network is self._network:
                    if not self._spare:
                        raise self._failure(error) from error
                    self._network = self._open_next()

    def encode(self, pixels: Array, cancellation: Cancellation) -> Features:
        return self._attempt(lambda network: network.encode(pixels, cancellation))

    def prompt(self, ability: str) -> list[int]:
        if ability not in self.manifest.prompts:
            raise CaptionerError(messages.MODEL_CANNOT.format(name=self.manifest.name, ability=ability))
        return list(self._tokenizer.encode(self.manifest.prompts[ability], add_special_tokens=False).ids)

    def generate(
        self, features: Sequence[Features], prompt: list[int], cancellation: Cancellation
    ) -> list[Generated]:
        """Decode all of `features` together. Each gets the text that it would get alone."""
        limit, stops = self.manifest.max_new_tokens, self.manifest.stop_tokens

        def work(network: Network) -> list[search.Hypothesis]:
            if self.beams == 1:
                decoding = Decoding(network, features)
                return search.greedy(decoding, len(features), prompt, limit, stops, cancellation)
            alone = (Decoding(network, [one]) for one in features)
            return [search.beam(one, self.beams, prompt, limit, stops, cancellation) for one in alone]

        return [Generated(self._tokenizer.decode(h.tokens), h.finished) for h in self._attempt(work)]
