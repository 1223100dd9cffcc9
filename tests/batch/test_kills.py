"""A folder job that is killed again and again, as by a power cut."""

import csv
import os
import random
import shutil
import subprocess
import time

import pytest
from PIL import Image

from captioner_app.images import xmp
from captioner_app.images.picture import open_picture
from tests.samples import SUBJECTS, command_line, photo, run

pytestmark = pytest.mark.slow


def essence(path):
    with Image.open(path) as image:
        return hash(image.tobytes()), image.getexif()[315], path.stat().st_mtime, path.stat().st_mode


def test_50_kills_harm_no_original_and_lose_no_picture(ready_home, tmp_path):
    choose, exif, originals = random.Random(0), Image.Exif(), {}
    exif[315] = "The photographer"
    for number, (source, suffix) in enumerate(
        (s, x) for s in SUBJECTS for x in ("jpg", "png", "webp", "tif")
    ):
        photo(source).resize((900, 600)).save(tmp_path / f".{number}.{suffix}", exif=exif.tobytes())
    seeds = sorted(tmp_path.iterdir())
    line = ("batch", tmp_path, "--embed", "--sidecar", "txt")

    def finished():
        return sum(path.with_name(f"{path.name}.txt").exists() for path in originals)

    for _ in range(50):
        while len(originals) - finished() < 24:  # so that every kill finds work under way
            seed = choose.choice(seeds)
            path = shutil.copyfile(seed, tmp_path / f"{len(originals)}{seed.suffix}")
            os.utime(path, (1e9, 1e9))
            originals[path] = essence(path)
        before = finished()
        with subprocess.Popen(
            command_line(*line), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process:
            writing = choose.random() < 0.7  # most kills come while files are being replaced
            while writing and finished() == before and process.poll() is None:
                time.sleep(0.002)
            time.sleep(choose.uniform(0, 0.12 if writing else 0.5))
            assert process.poll() is None
            process.kill()
    assert all(essence(path) == was for path, was in originals.items())
    assert run(*line).returncode == 0
    with (tmp_path / "captions.csv").open(encoding="utf-8-sig", newline="") as stream:
        rows = [(row["path"], row["caption"]) for row in csv.DictReader(stream)]
    print(len(originals), "pictures")
    assert [name for name, _ in rows] == [path.name for path in originals]
    for name, caption in rows:
        assert essence(tmp_path / name) == originals[tmp_path / name]
        assert caption in xmp.read(open_picture(tmp_path / name).xmp).extended
        assert caption in (tmp_path / f"{name}.txt").read_text()
    assert len(list(tmp_path.iterdir())) == len(seeds) + 2 * len(originals) + 1


@pytest.mark.skipif(not shutil.which("mount") or os.geteuid() != 0, reason="mounting a small disk needs root")
def test_a_disk_that_really_fills_harms_nothing(ready_home, tmp_path):
    def mount(options):
        subprocess.run(["mount", "-t", "tmpfs", "-o", options, "tmpfs", tmp_path], check=True)

    mount("size=1200k")
    try:
        copies = [shutil.copyfile(source, tmp_path / source.name) for source in list(SUBJECTS)[:2]]
        (tmp_path / "filler").write_bytes(bytes(400_000))
        assert "is full" in run("batch", tmp_path, "--embed").stderr
        assert [copy.read_bytes() for copy in copies] == [
            source.read_bytes() for source in list(SUBJECTS)[:2]
        ]
        mount("remount,ro")
        assert "Read-only file system" in run("batch", tmp_path).stderr
        mount("remount,rw,size=9m")
        assert "0 done, 2 skipped, 0 failed" in run("batch", tmp_path, "--embed").stdout
        assert all(xmp.read(open_picture(copy).xmp).by_machine for copy in copies)
    finally:
        subprocess.run(["umount", tmp_path], check=True)
