"""After finishing, a reviewer may see where the judge differed. For those items they are then blind no longer."""

from judge.core.errors import Conflict
from judge.core.grade import Grade
from judge.core.key import Key
from judge.core.rubric import Rubric
from judge.core.scale import turned
from judge.core.task import Difference, Disputed, Reveal
from judge.service.observing import observe
from judge.service.reviewing.blind import shown_task
from judge.service.reviewing.conflicts import differ
from judge.service.reviewing.sharing import Slot
from judge.service.reviewing.tasks import find_pool, lock_of, new_task, share_of
from judge.service.workspace import Workspace
from judge.store import reviewing


def reveal(workspace: Workspace, reviewer: Key, rubric_name: str, round_id: str) -> Reveal:
    pool = find_pool(workspace, reviewer, rubric_name, round_id)
    with workspace.db.write(lock=lock_of(rubric_name)) as session:
        if left := share_of(session, pool, reviewer)[0].left:
            raise Conflict(f"Finish your part of the round first: {left} to go.", code="not_finished")
        theirs = {slot.item: slot for slot in pool.slots(session) if reviewer.name in slot.answered}
        # All of them: an item's absence from the list gives away that the judge agreed.
        reviewing.record_reveal(session, reviewer.name, theirs)
        observed = observe(session, pool.rubric, list(theirs), judge=None)
        compared, disputed = 0, []
        for number, slot in theirs.items():
            row = slot.tasks.get(reviewer.name) or new_task(session, pool, slot, reviewer)
            pairs = _beside_the_judge(pool.rubric, slot, reviewer.name, observed[number].grade, row.swapped)
            compared += len(pairs)
            if differences := [each for each in pairs if each.yours != each.judge]:
                task = shown_task(session, pool.rubric, row)
                disputed.append(Disputed(task=task, swapped=row.swapped, differences=differences))

    def weight(each: Disputed) -> tuple[bool, int]:
        wide = sum(differ(pool.rubric.scales[one.criterion], (one.yours, one.judge)) for one in each.differences)
        return any(one.reviewers_differ for one in each.differences), wide

    return Reveal(compared=compared, disputed=sorted(disputed, key=weight, reverse=True))


def _beside_the_judge(rubric: Rubric, slot: Slot, name: str, grade: Grade | None, swapped: bool) -> list[Difference]:
    found = []
    for criterion, judged in grade.criteria.items() if grade else ():
        scale = rubric.scales[criterion]
        scores = {who: score for who, own in slot.answered.items() if (score := own[criterion].score) is not None}
        if name in scores and judged.score is not None:
            difference = Difference(
                criterion=criterion,
                yours=turned(scores[name], swapped),
                judge=turned(scale.nearest(judged.score), swapped),
                reason=judged.reason,
                others=[turned(score, swapped) for who, score in scores.items() if who != name],
                reviewers_differ=differ(scale, scores.values()),
            )
            found.append(difference)
    return found
