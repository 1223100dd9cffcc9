"""Chooses between CUDA and the CPU, and opens sessions there."""

import contextlib
import ctypes
import functools
import io
import sys
from pathlib import Path

import numpy as np
import onnxruntime as ort
import psutil

from captioner_app import folders
from captioner_app.models.bundle import Precision

CPU = "cpu"
CUDA = "cuda"

PROVIDERS = {CPU: "CPUExecutionProvider", CUDA: "CUDAExecutionProvider"}
# Best first. The int8 operators exist only on the CPU.
PRECISIONS: dict[str, tuple[Precision, ...]] = {
    CPU: ("int8", "float32", "float16"),
    CUDA: ("float16", "float32"),
}
_PROBE = "probe.onnx"  # one MatMulInteger node; tests/engine/test_device.py has its text


class DeviceError(Exception):
    """A session did not get the device that it asked for."""


@functools.cache
def cuda_present() -> bool:
    """Whether the driver sees a GPU and CUDA's libraries load. Only a live session proves more."""
    if PROVIDERS[CUDA] not in ort.get_available_providers():
        return False
    try:
        if ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1").cuInit(0) != 0:
            return False
    except OSError:
        return False
    with contextlib.redirect_stdout(io.StringIO()):  # it prints what it misses
        ort.preload_dlls()
    try:
        open_session(folders.asset(_PROBE), CUDA)
    except Exception:  # ONNX Runtime's errors share no other base
        return False
    return True


@functools.cache
def _signed_products_saturate() -> bool:
    """True on x86 without VNNI, where pairs of 8-bit products are summed in 16 bits."""
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    session = ort.InferenceSession(folders.asset(_PROBE), options, providers=[PROVIDERS[CPU]])
    (sums,) = session.run(None, {"a": np.full((4, 64), 255, np.uint8), "b": np.full((64, 16), 127, np.int8)})
    return bool((sums != 64 * 255 * 127).any())


def open_session(model: Path, device: str) -> ort.InferenceSession:
    ort.set_default_logger_severity(4)  # failures come as exceptions, and are reported in our own words
    options = ort.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = _threads()
    # Lengths change at every step, so a memory plan for each shape would only pile up.
    options.enable_mem_pattern = False
    # Idle threads stop with the run, and leave the cores to the other graph and to the voice.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    if _signed_products_saturate():  # the unsigned kernel is exact there, and half as fast everywhere
        options.add_session_config_entry("session.x64quantprecision", "1")
    session = ort.InferenceSession(model, options, providers=[PROVIDERS[device]], enable_fallback=False)
    if session.get_providers()[0] != PROVIDERS[device]:
        raise DeviceError(device)
    return session


def _threads() -> int:
    cores = psutil.cpu_count(logical=False) or 1
    if sys.platform != "darwin":  # which has no affinity
        cores = min(cores, len(psutil.Process().cpu_affinity()))
    return cores
