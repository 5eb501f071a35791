"""What fitting, agreement and estimates all read from an observation, so that they read it alike."""

from collections.abc import Sequence

from judge.core.grade import CriterionGrade
from judge.core.item import ItemText, content_hash
from judge.core.observation import Observation
from judge.core.review import Review
from judge.core.rubric import Rubric


def answers_to(criterion: str, observation: Observation) -> list[Review]:
    """Skips are no answer, and an owner's last word is no independent one."""
    return [
        review
        for review in observation.reviews
        if review.criterion == criterion and review.score is not None and not review.settles
    ]


def judge_answer(criterion: str, observation: Observation) -> CriterionGrade | None:
    answer = observation.grade.criteria.get(criterion) if observation.grade else None
    return answer if answer and answer.score is not None else None


def language_of(observation: Observation) -> str | None:
    return (observation.grade and observation.grade.language) or observation.item.language


def example_groups(rubric: Rubric, observations: Sequence[Observation]) -> set[str]:
    """The groups whose answers the judge is shown, and on which it therefore cannot be tested."""
    ids = {example.item_id for example in rubric.examples}
    written_out = [example for example in rubric.examples if example.output is not None]
    texts = [ItemText.model_validate(example, from_attributes=True).text_hash for example in written_out]
    return {
        seen.group
        for seen in observations
        if seen.item.item_id in ids or any(content_hash(text, seen.item) == seen.content_hash for text in texts)
    }
