"""The judge's probability for each level, read from the token at which it wrote its score.

Weighting levels by these probabilities is the scoring function of G-Eval (Liu et al., 2023).
"""

import math
import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from judge.core.scale import Level, Scale, level_key
from judge.llm.call import Token

MIN_ON_SCALE = 0.5
"""With less than this share on the scale's levels, the probabilities describe the formatting and not the verdict."""
MAX_AMBIGUOUS = 0.05
_SCORE_KEY = re.compile(r'"score"\s*:\s*"?')
_OPENING = re.compile(r'^[\s":]+')


class ScoreTokens:
    """Finds a reply's scores among its tokens.

    Keys are counted from the end, since tokens may also cover reasoning that the reply leaves out, and need not spell
    out text in other scripts.
    """

    def __init__(self, reply: str, tokens: Sequence[Token]) -> None:
        self._reply, self._tokens = reply, tokens
        self._spelt = "".join(token.token for token in tokens)
        self._ends = list(accumulate(len(token.token) for token in tokens))
        written, spelt = ([key.end() for key in _SCORE_KEY.finditer(text)] for text in (reply, self._spelt))
        self._places = dict(zip(reversed(written), reversed(spelt), strict=False))

    def probabilities(self, position: int, scale: Scale, stated: Level) -> dict[str, float] | None:
        """None unless they are clearly about the levels of the score written at `position`."""
        position += self._reply[position] == '"'
        place = self._places.get(position)
        if place is None or self._spelt[place : place + 1] != self._reply[position]:
            return None
        index = bisect_right(self._ends, place)
        token = self._tokens[index]
        if scale.kind == "ordinal" and scale.bounds[0] < 0 and _sign_in_doubt(self._tokens[index - 1 : index + 1]):
            return None
        # A tokenizer that has 10 in one piece means 1 by "1". Another may mean the start of 10.
        spellings = [token.token, *(alternative.token for alternative in token.top_logprobs or ())]
        whole_numbers = scale.kind == "ordinal" and any(sum(map(str.isdigit, text)) > 1 for text in spellings)
        keys = [level_key(level) for level in scale.levels]
        shares: dict[str, float] = {}
        ambiguous = 0.0
        for alternative in token.top_logprobs or ():
            if not alternative.logprob <= 1e-3:  # NaN too
                return None
            meant = _levels_begun(alternative.token, keys, whole=whole_numbers)
            if len(meant) == 1:
                shares[meant[0]] = shares.get(meant[0], 0.0) + math.exp(alternative.logprob)
            elif meant:
                ambiguous += math.exp(alternative.logprob)
        total = sum(shares.values())
        if total < MIN_ON_SCALE or ambiguous > MAX_AMBIGUOUS or not shares.get(level_key(stated)):
            return None
        return {key: shares[key] / total for key in keys if shares.get(key)}


def _sign_in_doubt(tokens: Sequence[Token]) -> bool:
    """Most tokenizers choose between " -" and " " before the digit, so no one token covers both sides of zero."""
    unchosen = (
        math.exp(min(0.0, alternative.logprob))
        for token in tokens
        for alternative in token.top_logprobs or ()
        if alternative.token != token.token and _OPENING.sub("", alternative.token) in ("", "-")
    )
    return sum(unchosen) > MAX_AMBIGUOUS


def _levels_begun(token: str, keys: list[str], *, whole: bool) -> list[str]:
    opened = _OPENING.sub("", token).casefold()
    text = opened.rstrip('",}\n ')
    if whole or text != opened:
        return [key for key in keys if key.casefold() == text]
    return [key for key in keys if text and key.casefold().startswith(text)]
