"""Reads a Hugging Face ViT-GPT2 `VisionEncoderDecoder` checkpoint into our model."""

import json
from pathlib import Path
from typing import Any

import transformers
from transformers.utils import cached_file

from captioner_app.errors import CaptionerError
from captioner_app.models.bundle import Preprocessing
from trainer.config import Config, Decoder, Encoder
from trainer.data.vocabulary import BOUNDARY, Vocabulary
from trainer.models import gpt2_weights
from trainer.models.captioner import CaptionModel
from trainer.models.encoders import Vit, load_fitting
from trainer.models.hub import pretrained

_RESAMPLING = {1: "lanczos", 2: "bilinear", 3: "bicubic"}
_USUAL_GPT2 = {
    "scale_attn_weights": (True,),
    "scale_attn_by_inverse_layer_idx": (False,),
    "activation_function": ("gelu_new", "gelu_pytorch_tanh"),
    "layer_norm_epsilon": (1e-5,),
}


def load_checkpoint(name: str) -> tuple[CaptionModel, Vocabulary]:
    settings = pretrained(transformers.AutoConfig, name)
    parts = [getattr(getattr(settings, part, None), "model_type", "") for part in ("encoder", "decoder")]
    if parts != ["vit", "gpt2"]:
        raise CaptionerError(
            f"{name} is not a VisionEncoderDecoder of ViT and GPT-2, so it cannot be exported."
        )
    vit, gpt2 = settings.encoder, settings.decoder
    if odd := [key for key, usual in _USUAL_GPT2.items() if getattr(gpt2, key) not in usual]:
        raise CaptionerError(f"{name} changes GPT-2's {odd[0]}, which the exporter does not follow.")
    theirs = pretrained(transformers.VisionEncoderDecoderModel, name).float()
    config = Config(
        encoder=Encoder(
            size=vit.image_size,
            patch=vit.patch_size,
            width=vit.hidden_size,
            layers=vit.num_hidden_layers,
            heads=vit.num_attention_heads,
        ),
        decoder=Decoder(
            vocabulary=gpt2.vocab_size, width=gpt2.n_embd, layers=gpt2.n_layer, heads=gpt2.n_head
        ),
    )
    model = CaptionModel(config)
    kept = ("intermediate_size", "hidden_act", "layer_norm_eps", "qkv_bias")
    model.encoder = Vit(config.encoder, **{key: getattr(vit, key) for key in kept})
    load_fitting(model.encoder.body, theirs.encoder.state_dict(), name)
    state = gpt2_weights.renamed(theirs.decoder.transformer.state_dict())
    if not theirs.decoder.lm_head.weight.equal(state["words.weight"]):
        raise CaptionerError(
            f"{name} does not tie GPT-2's output to its embeddings, which the exporter needs."
        )
    if hasattr(theirs, "enc_to_dec_proj"):
        state |= theirs.enc_to_dec_proj.state_dict(prefix="bridge.")
    places = model.decoder.state_dict()["places"].clone()
    places[: len(state["places"])] = state["places"][: len(places)]
    load_fitting(model.decoder, state | {"places": places}, name)
    model.preprocessing = _preprocessing(name, vit.image_size)
    vocabulary = Vocabulary(pretrained(transformers.AutoTokenizer, name).backend_tokenizer)
    start = theirs.generation_config.decoder_start_token_id
    if vocabulary.tokenizer.token_to_id(BOUNDARY) is None or start not in (None, vocabulary.boundary):
        raise CaptionerError(
            f"{name} lacks GPT-2's tokenizer, or does not start its captions with {BOUNDARY}."
        )
    return model.eval(), vocabulary


def _preprocessing(name: str, size: int) -> Preprocessing:
    """What the checkpoint's image processor does, or what ViT's does by default."""
    file = cached_file(name, "preprocessor_config.json", _raise_exceptions_for_missing_entries=False)
    given: dict[str, Any] = json.loads(Path(file).read_bytes()) if file else {}
    normalised = given.get("do_normalize", True)
    return Preprocessing(
        width=size,
        height=size,
        mean=tuple(given.get("image_mean", [0.5] * 3) if normalised else [0.0] * 3),
        std=tuple(given.get("image_std", [0.5] * 3) if normalised else [1.0] * 3),
        resample=_RESAMPLING.get(given.get("resample", 2), "bilinear"),  # type: ignore[arg-type]
    )
