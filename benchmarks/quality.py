"""The default model on the COCO test photos: int8 against float32, and the tuned prompt against the plain."""

import re

import numpy as np
from tokenizers import Tokenizer

from benchmarks.common import DATA
from captioner_app.cancel import Cancellation
from captioner_app.engine import preprocess
from captioner_app.engine.model import Model
from captioner_app.images.picture import open_picture
from captioner_app.models import smolvlm, store
from captioner_app.progress import TerminalProgress
from trainer.data.dataset import read_dataset
from trainer.metrics import scores


def captions(precision, examples):
    """For the tuned prompt, and with int8 the plain one too."""
    bundle = store.open_bundle("", [precision], TerminalProgress())
    model, tokenizer = Model(bundle, ["cpu"]), Tokenizer.from_file(str(bundle.folder / "tokenizer.json"))
    pixels = (
        preprocess.pixels([open_picture(one.path).image], bundle.manifest.preprocessing) for one in examples
    )
    features = [model.encode(one, Cancellation()) for one in pixels]
    prompts = {"tuned": model.prompt("caption")}
    if precision == "int8":
        prompts["plain"] = tokenizer.encode(smolvlm.plain_prompt(), add_special_tokens=False).ids
    groups = [features[start : start + 16] for start in range(0, len(features), 16)]
    return {
        f"{precision} {name}": [
            one.text for group in groups for one in model.generate(group, prompt, Cancellation())
        ]
        for name, prompt in prompts.items()
    }


if __name__ == "__main__":
    examples = read_dataset(DATA / "coco/annotations/captions_test.json", TerminalProgress()).examples
    references = [one.captions for one in examples]
    written = captions("int8", examples) | captions("float32", examples)
    for name, texts in written.items():
        words = np.mean([len(re.findall(r"\w+", text)) for text in texts])
        print(
            name,
            {key: round(value, 3) for key, value in scores.score(texts, references).items()},
            f"{words:.1f} words",
        )
    each = {name: 100 * scores.cider_each(texts, references) for name, texts in written.items()}
    for other in ("float32 tuned", "int8 plain"):
        gap, low, high = scores.paired_bootstrap(each["int8 tuned"], each[other])
        print(f"int8 tuned minus {other}: {gap:+.1f} CIDEr, 95% interval {low:+.1f} to {high:+.1f}")
