"""What jobs work from: the active version, and the reviewed items with their text."""

from dataclasses import dataclass, replace

from judge.core.errors import Conflict
from judge.core.grade import Grade
from judge.core.item import Item
from judge.core.observation import Observation
from judge.core.plan import Budget
from judge.core.rubric import Rubric
from judge.service.calibrating import cutoffs_of
from judge.service.observing import labelled, texts_of
from judge.service.rubrics import find_version, served
from judge.service.workspace import Workspace
from judge.store import rounds


@dataclass(frozen=True)
class Material:
    rubric: Rubric
    """As stored: its examples are pointers. New versions are made from this one."""
    shown: Rubric
    """As the judge sees it."""
    labelled: list[Observation]
    """A grade is left out unless a configured judge gave it, and would still."""
    items: dict[str, Item]
    """By content hash."""
    open_rounds: set[str]
    budget: Budget

    @property
    def closed(self) -> list[Observation]:
        """Without the items whose reviews are still coming in."""
        return [seen for seen in self.labelled if not (seen.draw and seen.draw.round_id in self.open_rounds)]

    @property
    def texts(self) -> list[Item]:
        return list(self.items.values())

    @property
    def ungraded(self) -> list[Observation]:
        return [seen for seen in self.labelled if seen.reviews and not seen.grade and seen.content_hash in self.items]

    @property
    def advice(self) -> list[str]:
        """Why reviews that a person knows to be there were not used."""
        waiting = sum(bool(seen.reviews) for seen in self.labelled) - sum(bool(seen.reviews) for seen in self.closed)
        notes = [f"{waiting} reviewed items will count in trials when their round closes."] if waiting else []
        if ungraded := len(self.ungraded):
            notes.append(f"{ungraded} reviewed items lack a current grade. `judge recalibrate` grades them.")
        return notes


def read_material(workspace: Workspace, name: str, max_calls: int) -> Material:
    shown, models = served(workspace, name).rubric, workspace.settings.models
    if not shown.criteria:
        raise Conflict(f"The rubric {name!r} has only checks, so it has no judge to test or improve.")
    with workspace.db.read() as session:
        found = labelled(session, shown, None)
        cutoffs = {judge: cutoffs_of(session, name, judge) for judge in {s.grade.judge for s in found if s.grade}}

        def usable(grade: Grade | None) -> Grade | None:
            return grade if grade and is_configured(workspace, grade) and cutoffs[grade.judge].keeps(grade) else None

        return Material(
            rubric=find_version(session, name, shown.version).rubric,
            shown=shown,
            labelled=[replace(seen, grade=usable(seen.grade)) for seen in found],
            items=texts_of(session, name, found),
            open_rounds={round_.id for round_ in rounds.of_rubric(session, name) if not round_.closed_at},
            budget=Budget(judge_calls=max_calls, configured_models=len(set(models))),
        )


def is_configured(workspace: Workspace, grade: Grade) -> bool:
    """Whether its judge can be asked again here. Imported scores mostly come from one that cannot."""
    members = {name for answer in grade.criteria.values() for name in answer.members or ()} or {grade.judge}
    return not grade.error and (grade.judge == "checks" or members <= set(workspace.settings.models))
