"""Cases: reviewed items beside the judge's answer, and which of them would teach it most."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from judge.core.item import TEXT_FIELDS, Item, as_text
from judge.core.observation import Observation
from judge.core.rubric import Example, Rubric
from judge.core.scale import Level
from judge.stats.columns import human_answers, judge_row, likeliest, score_row, span

NEW_EXAMPLES = 4
MAX_EXAMPLE_CHARACTERS = 6000
"""An example is paid for again in every grade."""
_MAX_EXAMPLES = 50


@dataclass(frozen=True)
class Case:
    observation: Observation
    item: Item
    criterion: str
    human: Level
    judge: Level
    miss: float
    """How far the judge is from the reviewers, from 0 to 1."""
    vouched: bool
    """A second reviewer, an owner or a critique stands behind the answer, so it is unlikely to be a slip."""

    @property
    def critiques(self) -> list[str]:
        given = (review for review in self.observation.reviews if review.criterion == self.criterion)
        return [critique for review in given if (critique := review.quoted_critique)]

    @property
    def characters(self) -> int:
        return sum(len(as_text(getattr(self.item, field))) for field in TEXT_FIELDS)

    @property
    def lesson(self) -> float:
        return self.miss * (1.5 if self.vouched else 1)


def find_cases(rubric: Rubric, labelled: Sequence[Observation], items: Mapping[str, Item]) -> list[Case]:
    """Where reviewers conflict and no owner has settled it, there is no right answer to teach."""
    cases = []
    for observation in labelled:
        for name, scale in rubric.scales.items():
            reviews = [review for review in observation.reviews if review.criterion == name]
            settled = [review.score for review in reviews if review.settles and review.score is not None]
            answers = settled[-1:] or human_answers(reviews, name)
            row = judge_row(scale, observation.grade, name)
            if row and len(set(answers)) == 1:
                miss = max(abs(a - b) for a, b in zip(row, score_row(scale, answers[0]), strict=True)) / span(scale)
                vouched = bool(settled) or len(answers) > 1 or any(review.critique for review in reviews)
                item = items[observation.content_hash]
                cases.append(Case(observation, item, name, answers[0], likeliest(scale, row), miss, vouched))
    return cases


def choose_examples(rubric: Rubric, cases: Sequence[Case]) -> list[Example]:
    """Pointers to the judge's worst misses: short, from different groups, and spread over levels and languages.

    The spread matters most. Examples that all carry one score teach the judge only to give that score.
    """
    taught = Counter((name, score) for example in rubric.examples for name, score in example.scores.items())
    languages: Counter[str | None] = Counter()
    used = {example.item_id for example in rubric.examples}
    pool = [c for c in cases if c.characters <= MAX_EXAMPLE_CHARACTERS and c.observation.item.item_id not in used]

    def worth(case: Case) -> tuple[int, float]:
        length = 1 + case.characters / MAX_EXAMPLE_CHARACTERS
        return -taught[case.criterion, case.human], case.lesson / length / (1 + languages[case.item.language])

    examples: list[Example] = []
    while len(examples) < min(NEW_EXAMPLES, _MAX_EXAMPLES - len(rubric.examples)):
        misses = [case for case in pool if case.judge != case.human]
        # After a first miss, a case that the judge got right may join, to show the other side of the line.
        contrasts = [case for case in pool if examples and case.criterion in examples[-1].scores]
        untaught = [case for case in misses if not taught[case.criterion, case.human]]
        if not (best := max(untaught or misses + contrasts, key=worth, default=None)):
            break
        seen = best.observation
        scores = {case.criterion: case.human for case in cases if case.observation is seen}
        examples.append(Example(item_id=seen.item.item_id, content_hash=seen.content_hash, scores=scores))
        taught.update(scores.items())
        languages[best.item.language] += 1
        pool = [case for case in pool if case.observation.group != seen.group]
    return examples
