import json

import pytest
from PIL import Image, ImageDraw

from trainer.config import configure

COLOURS = ("red", "green", "blue", "yellow")
TINY = """
[encoder]
pretrained = ""
size = 32
patch = 8
width = {width}
layers = 1
heads = 2
stages = [1, 1]
[decoder]
pretrained = ""
vocabulary = 300
width = {width}
layers = {layers}
heads = 2
dropout = {dropout}
prefix_grid = 2
[data]
max_tokens = 10
[train]
batch = 8
micro_batch = 3
epochs = 30
self_critical_epochs = 0
learning_rate = 0.005
validate_every = 1000
precision = "no"
"""


@pytest.fixture(scope="session")
def scenes(tmp_path_factory):
    """Drawn discs in COCO's format. A caption is right only if it names the disc's colour."""
    folder = tmp_path_factory.mktemp("scenes")
    for split, count in (("train", 32), ("val", 4), ("test", 8)):
        images, notes = [], []
        for number in range(count):
            colour, name = COLOURS[number % 4], f"{split}-{number}.png"
            image = Image.new("RGB", (64, 64), (120 + len(split), 120, 120))
            ImageDraw.Draw(image).ellipse((2 + number // 4, 3, 55 + number // 4, 58), fill=colour)
            image.save(folder / name)
            images.append({"id": number, "file_name": name})
            texts = [f"A {colour} disc.", f"A {colour} disc on grey."][: 1 + number // 4 % 2]
            notes += [{"image_id": number, "caption": text} for text in texts]
        (folder / f"captions_{split}.json").write_text(json.dumps({"images": images, "annotations": notes}))
    return folder


@pytest.fixture
def tiny(tmp_path):
    """A preset shrunk by a TOML file, which is `tiny.file`."""

    def make(preset, dropout=0.1, **train):
        width, layers = (128, 1) if preset == "show-and-tell" else (32, 2)  # a narrow LSTM learns slowly
        make.file.write_text(TINY.format(dropout=dropout, width=width, layers=layers))
        return configure(preset, make.file, train=train)

    make.file = tmp_path / "tiny.toml"
    return make
