"""The tokenizer of a run: GPT-2's own, or one learnt from the training captions."""

from collections.abc import Iterable
from dataclasses import dataclass

import transformers
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers

from trainer.config import Decoder
from trainer.models.hub import pretrained

BOUNDARY = "<|endoftext|>"  # starts and ends every caption


@dataclass(frozen=True)
class Vocabulary:
    tokenizer: Tokenizer

    @property
    def boundary(self) -> int:
        return self.tokenizer.encode(BOUNDARY, add_special_tokens=False).ids[0]

    def encode(self, caption: str) -> list[int]:
        return list(self.tokenizer.encode(caption.replace(BOUNDARY, " "), add_special_tokens=False).ids)


def make_vocabulary(options: Decoder, captions: Iterable[str]) -> Vocabulary:
    if options.pretrained:
        return Vocabulary(pretrained(transformers.AutoTokenizer, options.pretrained).backend_tokenizer)
    # Pieces of bytes spell any word, so the app never has an unknown-word token to speak.
    tokenizer = Tokenizer(models.BPE())
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=True)
    tokenizer.decoder = decoders.ByteLevel()
    learner = trainers.BpeTrainer(
        vocab_size=options.vocabulary,
        min_frequency=2,
        special_tokens=[BOUNDARY],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator(captions, learner)
    return Vocabulary(tokenizer)
