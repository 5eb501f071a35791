"""Taking in what users did after seeing an output."""

from collections.abc import Sequence

from judge.core.outcome import Outcome
from judge.core.page import Added
from judge.service.lookup import the_item
from judge.service.rubrics import served
from judge.service.workspace import Workspace
from judge.store import items, outcomes


def add_outcomes(workspace: Workspace, rubric: str, given: Sequence[Outcome]) -> Added:
    """All or nothing."""
    served(workspace, rubric)
    with workspace.db.write() as session:
        known = items.named(session, rubric, {each.item_id for each in given})
        signals = {
            (the_item(known.get(each.item_id, []), each.item_id, each.content_hash).number, each.signal)
            for each in given
        }
        outcomes.add(session, rubric, signals)
    return Added(rows=len(signals), items=len({number for number, _ in signals}))
