"""How far a round has come, and how long it takes."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import median

from judge.core.review import Review
from judge.core.reviewing import ReviewerProgress, RoundProgress
from judge.service.reviewing.conflicts import differ
from judge.service.reviewing.sharing import could_not_judge, invited, round_slots, seconds_spent
from judge.service.rounds import get_round
from judge.service.rubrics import served
from judge.service.workspace import Workspace


def round_progress(workspace: Workspace, rubric_name: str, round_id: str) -> RoundProgress:
    round_ = get_round(workspace, rubric_name, round_id)
    rubric = served(workspace, rubric_name, round_.rubric_version).rubric
    with workspace.db.read() as session:
        slots, team = round_slots(session, rubric, round_), invited(session)
    by_reviewer = defaultdict(list)
    for slot in slots:
        for name, answers in slot.answered.items():
            by_reviewer[name].append(answers)
    everyones = [answers for theirs in by_reviewer.values() for answers in theirs]
    waiting = [slot for slot in slots if slot.has_text and not slot.answered]
    times = _times(everyones)
    unclear = (name for answers in everyones for name, review in answers.items() if review.skipped == "rubric_unclear")
    return RoundProgress(
        round_id=round_.id,
        name=round_.name,
        items=len(slots),
        reviewed=sum(bool(slot.answered) for slot in slots),
        reviewed_twice=sum(len(slot.answered) > 1 for slot in slots),
        conflicts=sum(
            any(
                differ(scale, (own[name].score for own in slot.answered.values()))
                for name, scale in rubric.scales.items()
            )
            for slot in slots
        ),
        without_text=sum(not slot.has_text for slot in slots),
        unrouted=sum(not any(map(slot.fits, team.values())) for slot in waiting) if team else 0,
        unclear=Counter(unclear),
        reviewers=[
            ReviewerProgress(
                name=name,
                answered=len(theirs),
                skipped=sum(map(could_not_judge, theirs)),
                seconds_per_item=median(own_times) if (own_times := _times(theirs)) else None,
            )
            for name, theirs in sorted(by_reviewer.items())
        ],
        seconds_per_item=median(times) if times else None,
        minutes_spent=sum(times) / 60,
        minutes_left=median(times) * len(waiting) / 60 if times else None,
    )


def _times(answered: Iterable[dict[str, Review]]) -> list[float]:
    return [seconds for seconds in map(seconds_spent, answered) if seconds]
