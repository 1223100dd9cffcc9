"""A bundle's two graphs on one device, and the state that passes between decoder steps.

The graphs are driven by the names of their inputs alone; docs/models.md gives the contract.
"""

import threading
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
import onnxruntime as ort
from numpy.typing import NDArray

from captioner_app.cancel import Cancellation
from captioner_app.engine.device import open_session
from captioner_app.models.bundle import Bundle, Precision

Array = NDArray[Any]
Features = dict[str, Array]  # the encoder's outputs for one input, each with a batch axis of 1

_SPARE_ROOM = 17  # tokens: enough for most captions
_TYPES = {"tensor(float)": np.float32, "tensor(float16)": np.float16}


def _run(
    session: ort.InferenceSession,
    binding: ort.IOBinding,
    cancellation: Cancellation,
    turn: AbstractContextManager[object],
) -> None:
    options = ort.RunOptions()
    with cancellation.step(lambda: setattr(options, "terminate", True)), turn:
        session.run_with_iobinding(binding, options)


class Network:
    def __init__(self, bundle: Bundle, device: str, precision: Precision) -> None:
        graphs = bundle.manifest.graphs[precision]
        self.device = device
        self.precision = precision
        self.in_place = bundle.manifest.cache == "in-place"
        self._encoding = threading.Lock()  # two runs at once would take twice the memory, and keep it
        self.encoder = open_session(bundle.folder / graphs.encoder, device)
        self.decoder = open_session(bundle.folder / graphs.decoder, device)

    def encode(self, pixels: Array, cancellation: Cancellation) -> Features:
        binding = self.encoder.io_binding()
        binding.bind_cpu_input("pixels", pixels[None])
        names = [output.name for output in self.encoder.get_outputs()]
        for name in names:
            binding.bind_output(name)
        _run(self.encoder, binding, cancellation, self._encoding)
        return dict(zip(names, binding.copy_outputs_to_cpu(), strict=True))


class Decoding:
    """Several sequences that advance together."""

    def __init__(self, network: Network, features: Sequence[Features]) -> None:
        self._network = network
        self._position = self._room = 0
        inputs = {value.name: value for value in network.decoder.get_inputs()}
        self._takes_position = "position" in inputs
        arrays = {name: np.concatenate([one[name] for one in features]) for name in features[0]}
        self._prefix = arrays.pop("prefix", None)
        self._past = [name for name in inputs if name.startswith("past.")]
        for name in self._past:
            if name not in arrays:
                shape = [size if isinstance(size, int) else 0 for size in inputs[name].shape[1:]]
                arrays[name] = np.zeros([len(features), *shape], _TYPES[inputs[name].type])
        self._state: dict[str, ort.OrtValue] = {}
        self._bind(arrays)

    def _make_room(self, length: int) -> None:
        """An in-place cache grows along its last axis but one. Room that is never used slows every step."""
        if self._network.in_place and length > self._room:
            filled, self._room = self._room, length + max(_SPARE_ROOM, length // 4)
            grown = {}
            for name in self._past:
                old = self._state[name].numpy()
                grown[name] = np.zeros((*old.shape[:-2], self._room, old.shape[-1]), old.dtype)
                grown[name][..., :filled, :] = old
            self._bind(grown)

    def _bind(self, arrays: dict[str, Array]) -> None:
        device = self._network.device
        self._state |= {name: ort.OrtValue.ortvalue_from_numpy(a, device) for name, a in arrays.items()}
        self._binding = self._network.decoder.io_binding()
        self._binding.bind_output("logits")
        for name, value in self._state.items():
            self._binding.bind_ortvalue_input(name, value)
        if self._network.in_place:
            for name in self._past:
                self._binding.bind_ortvalue_output(_present(name), self._state[name])

    def step(self, tokens: Array, cancellation: Cancellation) -> Array:
        """Read `tokens` [sequences, length] and return the next token's logits [sequences, vocabulary]."""
        length = self._position + tokens.shape[1] + (0 if self._prefix is None else self._prefix.shape[1])
        self._make_room(length)
        binding = self._binding
        binding.bind_cpu_input("tokens", tokens)
        if self._takes_position:
            binding.bind_cpu_input("position", np.array(self._position, np.int64))
        if self._prefix is not None:
            binding.bind_cpu_input("prefix", self._prefix)
        binding.bind_output("logits")
        if not self._network.in_place:
            for name in self._past:
                binding.bind_output(_present(name), self._network.device)
        _run(self._network.decoder, binding, cancellation, nullcontext())
        logits, *present = binding.get_outputs()
        if not self._network.in_place:
            for name, value in zip(self._past, present, strict=True):
                self._state[name] = value
                binding.bind_ortvalue_input(name, value)
        self._position = length
        if self._prefix is not None:
            self._prefix = self._prefix[:, :0]
        return np.array(logits.numpy())

    def keep(self, rows: Sequence[int], same_input: bool = False) -> None:
        """Go on with only these sequences, in this order. A row may be named twice.

        With `same_input` all rows share one picture and stay as many, so its context is not copied.
        """
        if self._prefix is not None:
            self._prefix = self._prefix[list(rows)]
        names = self._past if same_input else list(self._state)
        self._bind({name: self._state[name].numpy()[list(rows)] for name in names})


def _present(past: str) -> str:
    return past.replace("past.", "present.", 1)
