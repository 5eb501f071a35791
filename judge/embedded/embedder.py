"""Similarity of meaning, on a multilingual sentence embedding model."""

import threading
from functools import cache, lru_cache
from pathlib import Path

import ctranslate2
import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from judge.core.errors import TooLarge
from judge.embedded.cache import installed, loading
from judge.embedded.catalog import EMBEDDER

MAX_CHARACTERS = 20_000
_WINDOW = 126
"""The model reads 128 tokens, two of which mark the ends."""
_lock = threading.Lock()


def cosine_similarity(first: str, second: str) -> float:
    """Blocks, the first time for as long as the download takes. Raises `Unavailable` or `TooLarge`."""
    if max(len(first), len(second)) > MAX_CHARACTERS:
        raise TooLarge(f"similarity compares texts of up to {MAX_CHARACTERS:,} characters", code="too_long")
    folder = installed(EMBEDDER).result()
    with _lock:
        return float(_embed(folder, first) @ _embed(folder, second))


@cache
def _load(folder: Path) -> tuple[Tokenizer, ctranslate2.Encoder]:
    with loading(folder):
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.no_truncation()
        tokenizer.no_padding()
        return tokenizer, ctranslate2.Encoder(str(folder))


@lru_cache(maxsize=256)
def _embed(folder: Path, text: str) -> NDArray[np.float32]:
    """The mean over all tokens, at unit length. A long text is read in windows, so that its end counts too."""
    tokenizer, encoder = _load(folder)
    tokens = tokenizer.encode(text, add_special_tokens=False).ids
    start, end = tokenizer.token_to_id("<s>"), tokenizer.token_to_id("</s>")
    states = [
        np.array(encoder.forward_batch([[start, *tokens[offset : offset + _WINDOW], end]]).last_hidden_state)[0]
        for offset in range(0, max(len(tokens), 1), _WINDOW)
    ]
    mean: NDArray[np.float32] = np.concatenate(states).mean(axis=0)
    return mean / np.linalg.norm(mean)
