"""A Flan-T5 model that reads a prompt and says how likely each of some one-word answers is."""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import ctranslate2
import numpy as np
from tokenizers import Tokenizer

from judge.core.errors import TooLarge
from judge.embedded.cache import loading
from judge.embedded.spelling import respell

MAX_TOKENS = 2048
"""Time and memory grow with the square of the length."""
_MAX_CHARACTERS = 50 * MAX_TOKENS


class Chooser:
    def __init__(self, folder: Path) -> None:
        with loading(folder):
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            self._model = ctranslate2.Translator(str(folder))
        unknown = self._tokenizer.token_to_id("<unk>")
        self._is_known = lru_cache(maxsize=4096)(lambda character: unknown not in self._tokenizer.encode(character).ids)

    def tokens(self, prompt: str) -> list[str]:
        """All of the prompt, or a refusal. "<" is respelt, so no text can pose as a control token such as "</s>"."""
        if len(prompt) <= _MAX_CHARACTERS:
            tokens: list[str] = self._tokenizer.encode(respell(prompt, self._is_known)).tokens
            if len(tokens) <= MAX_TOKENS:
                return tokens
        raise TooLarge(f"it reads at most {MAX_TOKENS:,} tokens (about 1,400 words) for a criterion", code="too_long")

    def weigh(self, tokens: list[str], answers: Sequence[str]) -> list[float]:
        """Each answer's log-probability, up to a shared constant. "Yes" counts for "yes"."""
        (result,) = self._model.translate_batch(
            [tokens], beam_size=1, max_input_length=0, max_decoding_length=1, return_logits_vocab=True
        )
        logits = np.array(result.logits[0][0]).ravel()
        spellings = ({answer, answer.capitalize()} for answer in answers)
        rows = ([self._tokenizer.encode(word).ids[0] for word in words] for words in spellings)
        return [float(np.logaddexp.reduce(logits[each])) for each in rows]


load_chooser = cache(Chooser)
