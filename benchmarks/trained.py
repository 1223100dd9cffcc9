"""A trained ViT-GPT2 in the app beside the same weights in transformers. Give the run and its bundle."""

import sys
from pathlib import Path

import torch
import transformers
from PIL import Image

from benchmarks.common import in_turns, photos
from captioner_app import Captioner
from trainer.models import gpt2_weights
from trainer.training.run import Run


def in_transformers(run):
    ours = run.model("best", "last")
    encoder = transformers.ViTConfig.from_pretrained(ours.config.encoder.pretrained)
    decoder = transformers.GPT2Config.from_pretrained(ours.config.decoder.pretrained)
    config = transformers.VisionEncoderDecoderConfig.from_encoder_decoder_configs(encoder, decoder)
    theirs = transformers.VisionEncoderDecoderModel(config)
    theirs.encoder.load_state_dict(ours.encoder.body.state_dict(), strict=False)
    # Renaming gives views of their weights, so copying into those fills their model.
    for name, view in gpt2_weights.renamed(theirs.decoder.transformer.state_dict()).items():
        view.copy_(ours.decoder.state_dict()[name])
    return theirs.eval()


def runner(model, vocabulary):
    processor, end = transformers.ViTImageProcessorPil(), vocabulary.boundary
    options = {"decoder_start_token_id": end, "eos_token_id": end, "pad_token_id": end, "max_new_tokens": 41}

    def caption(path):
        pixels = processor(Image.open(path).convert("RGB"), return_tensors="pt").pixel_values.to(model.dtype)
        return vocabulary.tokenizer.decode(model.generate(pixels, do_sample=False, **options)[0].tolist())

    return caption


if __name__ == "__main__":
    run, ours = Run(Path(sys.argv[1])), Captioner(sys.argv[2], "cpu", beams=1)
    theirs = {
        name: runner(in_transformers(run).to(getattr(torch, name)), run.vocabulary())
        for name in ("float32", "bfloat16")
    }
    same = sum(
        ours.describe(p).caption.lower().strip(".") == theirs["float32"](p).lower().strip(". ")
        for p in photos("test", 30)
    )
    seconds = in_turns(photos("test", 30), ours=ours.describe, **theirs)
    print(f"Captioner {seconds['ours']:.3f} s; {same} of 30 captions are the same as float32's")
    for name in theirs:
        print(
            f"transformers {name} {seconds[name]:.3f} s: {seconds[name] / seconds['ours']:.2f} times slower"
        )
