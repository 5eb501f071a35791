from typing import Annotated, Literal

from fastapi import APIRouter, Query

from judge.api.parameters import Caller, Here, Rows, RubricName
from judge.core.base import Name
from judge.core.outcome import Outcome
from judge.core.page import Added
from judge.core.quality import Contrast, ReviewsNeeded
from judge.service import outcomes, quality

router = APIRouter()


@router.post("/rubrics/{name}/outcomes")
def add_outcomes(workspace: Here, _: Caller, name: RubricName, given: Rows[Outcome]) -> Added:
    """Attach what users did to graded items, all or nothing. The report shows weekly rates."""
    return outcomes.add_outcomes(workspace, name, given)


@router.get("/rubrics/{name}/quality-difference")
def compare_quality(
    workspace: Here,
    _: Caller,
    name: RubricName,
    first: Name,
    second: Name,
    by: Literal["model", "tag"] = "model",
    round_id: Annotated[Name | None, Query(alias="round")] = None,
) -> dict[str, Contrast]:
    """By criterion, the human-corrected quality of one model's or tag's outputs minus another's."""
    return quality.compare_quality(workspace, name, by, first, second, round_id)


@router.get("/rubrics/{name}/reviews-needed")
def reviews_needed(
    workspace: Here,
    _: Caller,
    name: RubricName,
    margin: Annotated[float, Query(ge=0.001, le=100)],
    figure: Literal["mean", "pass_rate"] = "pass_rate",
) -> dict[str, ReviewsNeeded]:
    """By criterion, how many more reviews it takes to know a figure to within `margin` either way."""
    return quality.more_reviews(workspace, name, figure, margin)
