"""Seeded simulated judges and reviewers. Each item has a hidden quality, which both see through their own noise."""

from datetime import UTC, datetime
from statistics import NormalDist

import numpy as np

from judge.core.grade import CriterionGrade, Grade, Signal
from judge.core.item import ItemFacts
from judge.core.observation import Observation
from judge.core.review import Review
from judge.core.rubric import Rubric
from judge.core.scale import level_key

ORDINAL = Rubric(
    name="ordinal", criteria={"quality": {"question": "How good?", "levels": {1: "Bad", 5: "Good"}, "pass_at": 4}}
)
YES_NO = Rubric(name="yes-no", criteria={"quality": {"question": "Is it good?"}})
CATEGORY = Rubric(
    name="category",
    criteria={"quality": {"question": "Which?", "labels": {"billing": "Money", "bug": "A fault", "other": "Else"}}},
)
PAIR = Rubric(name="pair", compare=True, criteria={"quality": {"question": "Which is better?"}})
JUDGE = "simulated"


def simulate(
    rubric=ORDINAL,
    count=200,
    *,
    seed=0,
    quality=0.9,
    bias=0.0,
    shift=0.0,
    language="en",
    reviewers=("expert-1",),
    severity=None,
    reviewer_noise=0.3,
    group_size=1,
    probabilities=True,
    panel=None,
    model=None,
    occurred_at=datetime(2026, 1, 5, tzinfo=UTC),
):
    """`count` observations, each reviewed by every reviewer. Ids differ between seeds and languages.

    `quality` is the correlation of the judge's view with the hidden quality: 0 is a random judge. `panel` maps members
    to their own. In standard deviations of hidden quality, `bias` makes the judge kinder, `severity` (by reviewer)
    makes a reviewer harsher, and `shift` makes the items better. Half of the hidden variance is shared by a group.
    """
    rng = np.random.default_rng([seed, *(language or "").encode()])
    groups = np.arange(count) // group_size
    answers, reviews = {}, [[] for _ in range(count)]
    ids = [f"{language}-{seed}-{index}" for index in range(count)]
    for name, scale in rubric.scales.items():
        hidden = (rng.normal(size=count)[groups] + rng.normal(size=count)) / np.sqrt(2) + shift
        signals = {}
        for member, skill in (panel or {JUDGE: quality}).items():
            view = skill * hidden + np.sqrt(1 - skill**2) * rng.normal(size=count) + bias
            signals[member] = _signals(scale, view, probabilities)
        answers[name] = [
            _combined(scale, {member: signals[member][index] for member in panel})
            if panel
            else CriterionGrade(**vars(signals[JUDGE][index]))
            for index in range(count)
        ]
        for reviewer in reviewers:
            view = hidden + reviewer_noise * rng.normal(size=count) - (severity or {}).get(reviewer, 0.0)
            for index, level in enumerate(np.searchsorted(_cuts(scale), view)):
                reviews[index].append(
                    Review(item_id=ids[index], reviewer=reviewer, criterion=name, score=scale.levels[level])
                )
    return [
        Observation(
            item=ItemFacts(
                item_id=item_id,
                group=f"{language}-{seed}-group-{groups[index]}",
                language=language,
                model=model,
                occurred_at=occurred_at,
            ),
            content_hash=item_id,
            grade=Grade(
                item_id=item_id,
                content_hash=item_id,
                rubric=rubric.name,
                rubric_version=rubric.version,
                judge=JUDGE,
                language=language,
                criteria={name: answers[name][index] for name in answers},
            ),
            reviews=reviews[index],
        )
        for index, item_id in enumerate(ids)
    ]


def _cuts(scale):
    """Thresholds that make all levels equally common."""
    return np.array([NormalDist().inv_cdf(step / len(scale.levels)) for step in range(1, len(scale.levels))])


def _signals(scale, views, with_probabilities):
    below = 1 / (1 + np.exp(8 * (views[:, None] - _cuts(scale))))
    masses = np.diff(below, prepend=0, append=1)
    signals = []
    for level, mass in zip(np.searchsorted(_cuts(scale), views), masses.tolist(), strict=True):
        score, expected = scale.levels[level], None
        probabilities = dict(zip(map(level_key, scale.levels), mass, strict=True)) if with_probabilities else None
        if scale.numeric:
            expected = scale.expected(probabilities) if probabilities else scale.number(score)
        signals.append(Signal(score=score, expected=expected, probabilities=probabilities))
    return signals


def _combined(scale, members):
    scores = [member.score for member in members.values()]
    return CriterionGrade(
        score=float(np.mean(scores)) if scale.kind == "ordinal" else max(scores, key=scores.count),
        expected=float(np.mean([member.expected for member in members.values()])) if scale.numeric else None,
        members=members,
        method="panel",
    )
