"""The ViT-GPT2 paper's BERT similarity."""

from collections.abc import Sequence

import torch
import transformers
from torch import Tensor

from trainer.metrics.scores import References
from trainer.models.hub import pretrained

BERT = "google-bert/bert-base-uncased"


@torch.inference_mode()
def bert_similarity(candidates: Sequence[str], references: References, name: str = BERT) -> float:
    """The cosine between mean last hidden states, averaged over each picture's references, then pictures."""
    tokenizer, model = pretrained(transformers.AutoTokenizer, name), pretrained(transformers.AutoModel, name)

    def embed(texts: list[str]) -> Tensor:
        batch = tokenizer(texts, padding=True, truncation=True, return_tensors="pt")
        total = (model(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(dim=1)
        return torch.nn.functional.normalize(total, dim=1)

    groups = (embed([one, *texts]) for one, texts in zip(candidates, references, strict=True))
    return float(torch.stack([(group[1:] @ group[0]).mean() for group in groups]).mean())
