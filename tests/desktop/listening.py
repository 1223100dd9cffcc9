"""Tells whether a recording holds given words, by comparing it with eSpeak saying them."""

import io
import subprocess

import numpy as np
import soundfile


def _loudness(samples):
    frames = samples[: len(samples) // 220 * 220].reshape(-1, 220)
    return np.sqrt((frames**2).mean(axis=1))


def likeness(recorded, words, rate=180):
    """The best correlation of their loudness over time: near 1 if the words are in the recording."""
    wave = subprocess.run(
        ["espeak-ng", "--stdout", "-s", str(rate), words], capture_output=True, check=True
    ).stdout
    wanted = _loudness(np.trim_zeros(soundfile.read(io.BytesIO(wave), dtype="int16")[0]).astype(float))
    heard = np.pad(_loudness(recorded), len(wanted))
    windows = np.lib.stride_tricks.sliding_window_view(heard, len(wanted))
    windows, wanted = windows - windows.mean(axis=1, keepdims=True), wanted - wanted.mean()
    return float((windows @ wanted / (np.linalg.norm(windows, axis=1) * np.linalg.norm(wanted) + 1e-9)).max())
