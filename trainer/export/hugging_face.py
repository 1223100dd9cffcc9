"""Reads a Hugging Face ViT-GPT2 `VisionEncoderDecoder` checkpoint into our model."""

import msgspec
import numpy as np
import transformers
from PIL import Image

from captioner_app.errors import CaptionerError
from captioner_app.models.bundle import Preprocessing
from trainer.config import Config, Decoder, Encoder
from trainer.data.vocabulary import BOUNDARY, Vocabulary
from trainer.models import gpt2_weights
from trainer.models.captioner import CaptionModel
from trainer.models.encoders import Vit, load_fitting
from trainer.models.hub import pretrained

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
    """What the checkpoint's image processor does, or with none, what ViT's does."""
    try:
        theirs = pretrained(transformers.ViTImageProcessorPil, name)
    except CaptionerError:
        theirs = transformers.ViTImageProcessorPil()
    mean, std = (theirs.image_mean, theirs.image_std) if theirs.do_normalize else (0.0, 1.0)
    fields = {"mean": np.resize(mean, 3).tolist(), "std": np.resize(std, 3).tolist()}
    resample = Image.Resampling(theirs.resample).name.lower()
    return msgspec.convert({"width": size, "height": size, "resample": resample, **fields}, Preprocessing)
