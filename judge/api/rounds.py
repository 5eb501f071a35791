from fastapi import APIRouter

from judge.api.parameters import Cursor, Here, Id, Limit, Owner, RubricName, page_of
from judge.core.page import Page
from judge.core.queries import NewRound
from judge.core.round import Round
from judge.service import rounds

router = APIRouter(tags=["Rounds"])


@router.post("/rubrics/{name}/rounds")
def open_round(workspace: Here, _: Owner, name: RubricName, wanted: NewRound | None = None) -> Round:
    """Draw a round from the items that were in no earlier round's population. With none, the answer is 409."""
    return rounds.open_round(workspace, name, wanted or NewRound())


@router.get("/rubrics/{name}/rounds")
def list_rounds(workspace: Here, _: Owner, name: RubricName, limit: Limit = 100, cursor: Cursor = None) -> Page[Round]:
    """Oldest first."""
    return page_of(rounds.list_rounds(workspace, name), cursor, limit)


@router.get("/rubrics/{name}/rounds/{round_id}")
def get_round(workspace: Here, _: Owner, name: RubricName, round_id: Id) -> Round:
    """A round, by id or name."""
    return rounds.get_round(workspace, name, round_id)


@router.post("/rubrics/{name}/rounds/{round_id}/close")
def close_round(workspace: Here, _: Owner, name: RubricName, round_id: Id) -> Round:
    """Freeze a round's figures."""
    return rounds.close_round(workspace, name, round_id)
