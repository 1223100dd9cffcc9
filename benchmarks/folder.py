"""Folder speed: beside one picture at a time, beside batched transformers, and on 12-megapixel photos."""

import shutil

import numpy as np
from PIL import Image

from benchmarks.common import photos, scratch_home, timed
from benchmarks.reference import Reference
from captioner_app import Captioner
from captioner_app.batch.options import Options
from captioner_app.batch.run import Job, Listener
from captioner_app.cancel import Cancellation

ROUNDS, EACH = 2, 48


def enlarged(path, out):
    """As large as a phone's photo, with a sensor's grain so that the file is as large too."""
    pixels = np.asarray(Image.open(path).convert("RGB").resize((4032, 3024), Image.Resampling.BICUBIC))
    grain = np.random.default_rng(0).integers(-6, 7, (3024, 4032, 1), np.int16)
    Image.fromarray((pixels + grain).clip(0, 255).astype(np.uint8)).save(out, quality=90)


def batch(folder):
    tally = Job(Options(folder, folder / "captions.csv"), "", lambda: ours, Cancellation(), Listener()).run()
    assert tally.done == EACH, tally


if __name__ == "__main__":
    ours, theirs = Captioner("", "cpu"), Reference()
    theirs.captions(photos("val", 2))
    seconds = dict.fromkeys(("small", "large", "alone", "transformers"), 0.0)
    with scratch_home() as home:
        for turn in range(ROUNDS):
            paths = photos("test")[turn * EACH :][:EACH]
            for name, make in (("small", shutil.copyfile), ("large", enlarged)):
                (folder := home / f"{name}{turn}").mkdir()
                for path in paths:
                    make(path, folder / path.name)
                seconds[name] += timed(batch, folder) / EACH / ROUNDS
            seconds["alone"] += sum(timed(ours.describe, path) for path in paths) / EACH / ROUNDS
            seconds["transformers"] += timed(theirs.captions, paths[:16]) / 16 / ROUNDS
        megabytes = np.mean([path.stat().st_size for path in folder.glob("*.jpg")]) / 1e6
    print({name: f"{value:.3f} s a picture" for name, value in seconds.items()})
    print(f"{seconds['alone'] / seconds['small']:.2f} times one at a time")
    print(f"{seconds['transformers'] / seconds['small']:.2f} times batched transformers")
    print(
        f"12-megapixel photos of {megabytes:.1f} MB cost {seconds['large'] / seconds['small'] - 1:.0%} more"
    )
