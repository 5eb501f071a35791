"""Word a criterion as questions that a small model can answer with one token.

It ranks items poorly when offered a whole scale, so an ordinal is a choice between the two ends. It also favours a
position, so that choice is put in both orders.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from judge.core.errors import Refusal
from judge.core.item import ItemText, as_text
from judge.core.rubric import Criterion, Example, Rubric
from judge.core.scale import Level, Scale

LETTERS = "ABCDEFGHIJKL"
MAX_EXAMPLES = 4
MAX_EXAMPLE_TOKENS = 512
_NAME_OF_OUTPUT = re.compile(r"\b(?:the|this) (output|reply|response|answer|summary|translation)\b", re.IGNORECASE)

Tokenize = Callable[[str], list[str]]


class Question(NamedTuple):
    tokens: list[str]
    answers: Sequence[str]
    """The one-token answers, from the lowest level to the highest, whatever order they were shown in."""


class _Wording(NamedTuple):
    text: str | None
    """None for a pair, whose options are the item's own outputs."""
    answers: Sequence[str]
    right_answer: dict[Level, str]
    """What an example at each level teaches. A level that is not here teaches nothing."""


def questions_for(rubric: Rubric, name: str, item: ItemText, tokenize: Tokenize) -> list[Question]:
    """Raises a refusal if the item cannot be shown whole. Examples, though, are left out where they do not fit."""
    criterion = rubric.criteria[name]
    guidance = [criterion.guidance] if criterion.guidance else []
    questions = []
    for wording in _wordings(criterion, rubric.scales[name]):
        shown, asked = [*guidance], _ask(item, criterion, wording)
        tokens = tokenize("\n\n".join([*shown, asked]))
        room = len(tokens) + MAX_EXAMPLE_TOKENS
        for example, answer in _examples(rubric, name, wording):
            worked = f"{_ask(example, criterion, wording)} {answer}"
            try:
                longer = tokenize("\n\n".join([*shown, worked, asked]))
            except Refusal:
                continue
            if len(longer) <= room:
                shown, tokens = [*shown, worked], longer
            if len(shown) - len(guidance) == MAX_EXAMPLES:
                break
        questions.append(Question(tokens, wording.answers))
    return questions


def _wordings(criterion: Criterion, scale: Scale) -> list[_Wording]:
    question = criterion.question
    if scale.kind == "pair":
        return [_Wording(None, "BA", {"a": "A", "b": "B"})]
    if criterion.levels:
        ends = [criterion.levels[min(criterion.levels)], criterion.levels[max(criterion.levels)]]
        return [
            _Wording(_choice(question, options), letters, _nearer_end(scale, letters))
            for options, letters in ((ends, "AB"), (ends[::-1], "BA"))
        ]
    if not criterion.labels:
        return [_Wording(f"{question} Answer yes or no.", ("no", "yes"), {False: "no", True: "yes"})]
    options = [f"{label}: {meaning}" for label, meaning in criterion.labels.items()]
    if len(options) <= len(LETTERS):
        letters = LETTERS[: len(options)]
        return [_Wording(_choice(question, options), letters, dict(zip(scale.levels, letters, strict=True)))]
    return [_Wording(f'{question} Is it "{option}"? Answer yes or no.', ("no", "yes"), {}) for option in options]


def _choice(question: str, options: Sequence[str]) -> str:
    listed = [f"({letter}) {option}" for letter, option in zip(LETTERS, options, strict=False)]
    return "\n".join([question, "Options:", *listed, "Answer:"])


def _nearer_end(scale: Scale, letters: str) -> dict[Level, str]:
    middle = sum(scale.bounds) / 2
    return {level: letters[scale.number(level) > middle] for level in scale.levels if scale.number(level) != middle}


def _examples(rubric: Rubric, name: str, wording: _Wording) -> Iterable[tuple[Example, str]]:
    for example in rubric.examples:
        if example.output is not None and example.scores.get(name) in wording.right_answer:
            yield example, wording.right_answer[example.scores[name]]


def _ask(item: ItemText | Example, criterion: Criterion, wording: _Wording) -> str:
    """Text that a question is not about distracts a small model, so `requires` narrows what it sees."""
    fields = [field for field in ("context", "reference") if field in criterion.requires or not criterion.requires]
    lines = [f"{field.title()}: {text}" for field in [*fields, "input"] if (text := as_text(getattr(item, field)))]
    output, output_b = (as_text(content).strip() or "(empty)" for content in (item.output, item.output_b))
    if wording.text is None:
        return "\n".join([*lines, _choice(criterion.question, [output, output_b])])
    named = _NAME_OF_OUTPUT.search(criterion.question)
    return "\n".join([*lines, f"{named[1].title() if named else 'Output'}: {output}", wording.text])
