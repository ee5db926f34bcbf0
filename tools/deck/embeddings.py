"""Vectors of words, from public sentence-embedding models."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

OBSERVED = "sentence-transformers/all-MiniLM-L6-v2"  # what players are shown
# The panel's, which no player is shown.
MPNET = "sentence-transformers/all-mpnet-base-v2"
MINILM_L12 = "sentence-transformers/all-MiniLM-L12-v2"


@cache
def _load(model: str) -> tuple[Any, Any]:
    return AutoTokenizer.from_pretrained(model), AutoModel.from_pretrained(model, use_kernels=False)


@torch.no_grad()
def embed(model: str, texts: Sequence[str]) -> NDArray[np.float32]:
    """A unit vector for each text: the mean over its tokens, as these models were trained."""
    tokenizer, network = _load(model)
    batch = tokenizer([text.replace("-", " ") for text in texts], padding=True, return_tensors="pt")
    sums = (network(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(dim=1)
    return torch.nn.functional.normalize(sums).numpy()
