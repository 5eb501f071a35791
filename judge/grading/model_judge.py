"""A judge that asks one model, once, about all of a rubric's criteria."""

from typing import Any

from judge.core.grade import CriterionGrade, Grade
from judge.core.item import Item
from judge.core.rubric import Rubric
from judge.core.scale import Scale
from judge.grading.grades import answered, failed
from judge.grading.probabilities import ScoreTokens
from judge.grading.prompt import prompt_for
from judge.grading.reply import Stated, read_verdict
from judge.llm.call import Completion
from judge.llm.model import Model

TOP_TOKENS = 5
"""Enough for the levels that matter. litellm takes about nine times as long to parse twenty."""
ROOM, ROOM_PER_CRITERION = 384, 128


class ModelJudge:
    def __init__(self, model: Model, *, sampling: bool = False) -> None:
        """With `sampling`, it gives a draw from the model's answers instead of the likeliest."""
        self.name, self._model = model.name, model
        self._parameters: dict[str, Any] = (
            {"temperature": 1} if sampling else {"temperature": 0, "logprobs": True, "top_logprobs": TOP_TOKENS}
        )

    async def grade(self, rubric: Rubric, item: Item) -> Grade:
        prompt = prompt_for(rubric)
        messages = prompt.messages(item)
        outcome = await self._model.ask(
            messages,
            lambda completion: _read(completion, rubric, messages[-1]["content"]),
            response_format=prompt.response_format,
            max_tokens=ROOM + ROOM_PER_CRITERION * len(rubric.criteria),
            **self._parameters,
        )
        if outcome.error:
            return failed(rubric, item, self.name, outcome.error, outcome.attempts)
        return answered(rubric, item, self.name, outcome.answer or {}, outcome.attempts)


def _read(completion: Completion, rubric: Rubric, item_text: str) -> dict[str, CriterionGrade]:
    verdict = read_verdict(completion.whole_text(), rubric, item_text)
    tokens = ScoreTokens(completion.text, completion.tokens) if completion.tokens else None
    return {name: _weigh(stated, rubric.scales[name], tokens) for name, stated in verdict.items()}


def _weigh(stated: Stated, scale: Scale, tokens: ScoreTokens | None) -> CriterionGrade:
    if stated.level is None:
        return CriterionGrade(unscored="not_applicable", reason=stated.reason)
    probabilities = tokens.probabilities(stated.position, scale, stated.level) if tokens else None
    expected = None
    if scale.numeric:
        low, high = scale.bounds
        expected = min(high, max(low, scale.expected(probabilities))) if probabilities else scale.number(stated.level)
    return CriterionGrade(
        score=stated.level,
        expected=expected,
        probabilities=probabilities,
        reason=stated.reason,
        method="token_probabilities" if probabilities else "plain",
    )
