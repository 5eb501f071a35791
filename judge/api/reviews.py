from typing import Annotated

from fastapi import APIRouter, Body

from judge.api.parameters import Cursor, Here, Limit, Owner, Reviewer, Rows, RubricName
from judge.core.base import Name
from judge.core.page import Added, Page
from judge.core.review import NewReview, Review
from judge.service import reviews

router = APIRouter(tags=["Reviews"])


@router.post("/rubrics/{name}/reviews")
def add_reviews(workspace: Here, actor: Reviewer, name: RubricName, given: Rows[NewReview]) -> Added:
    """Append answers, all or nothing. Blind human answers for an open round's items count in that round."""
    return reviews.add_reviews(workspace, actor, name, given)


@router.get("/rubrics/{name}/reviews")
def list_reviews(
    workspace: Here, _: Owner, name: RubricName, limit: Limit = 100, cursor: Cursor = None
) -> Page[Review]:
    """Every answer ever given, oldest first."""
    return reviews.list_reviews(workspace, name, cursor, limit)


@router.post("/rubrics/{name}/carry-overs")
def confirm_carry_over(
    workspace: Here, actor: Owner, name: RubricName, criterion: Annotated[Name, Body(embed=True)]
) -> Added:
    """Confirm that reviews given under a criterion's earlier wording still apply."""
    return reviews.confirm_carry_over(workspace, actor, name, criterion)
