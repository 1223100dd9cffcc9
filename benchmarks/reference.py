"""The default model in transformers: the same weights and prompt, and one tile."""

import numpy as np
import torch
import transformers
from PIL import Image
from safetensors.torch import load_file

from captioner_app import folders
from captioner_app.models.catalogue import DEFAULT


class Reference:
    def __init__(self, dtype=torch.bfloat16):
        name = DEFAULT.repository
        self.processor = transformers.AutoProcessor.from_pretrained(
            name, do_image_splitting=False, size={"longest_edge": 512}
        )
        self.model = transformers.AutoModelForImageTextToText.from_pretrained(name, dtype=dtype)
        # The tuned prompt takes the places of tokens that the vocabulary reserves, so both sides write alike.
        prompt = load_file(folders.asset(DEFAULT.tuned_prompt))["embeddings"]
        tokens = [f"<|reserved_special_token_{number}|>" for number in range(len(prompt))]
        rows = self.processor.tokenizer.convert_tokens_to_ids(tokens)
        self.model.get_input_embeddings().weight.data[rows] = prompt.to(dtype)
        self._opening = "<|im_start|>User:<fake_token_around_image><global-img>"
        self._prompt = "".join(tokens) + ":"

    def _tokens(self, side, count=1):
        text = self._opening + "<image>" * (side // 64) ** 2 + self._prompt
        return self.processor.tokenizer([text] * count, add_special_tokens=False, return_tensors="pt")

    @torch.no_grad()
    def captions(self, paths):
        images = [[Image.open(path).convert("RGB")] for path in paths]
        tokens = self._tokens(512, len(paths))
        pixels = self.processor.image_processor(images, return_tensors="pt")
        written = self.model.generate(**tokens, **pixels, max_new_tokens=60, do_sample=False)
        return self.processor.batch_decode(written[:, tokens.input_ids.shape[1] :], skip_special_tokens=True)

    @torch.no_grad()
    def logits(self, pixels, text):
        """The logits before each token of `text`, for the app's own pixels."""
        tokens = torch.cat([self._tokens(pixels.shape[-1]).input_ids, torch.tensor([text[:-1]])], dim=1)
        logits = self.model(input_ids=tokens, pixel_values=torch.from_numpy(pixels)[None, None]).logits
        return np.asarray(logits[0, -len(text) :])
