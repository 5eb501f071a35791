from fastapi import APIRouter

from judge.api.parameters import Cursor, Here, Id, Limit, Owner, RubricName, page_of
from judge.core.page import Page
from judge.core.trial import NewPromotion, Promotion, Trial, TrialDetail
from judge.service import promotion

router = APIRouter()


@router.get("/rubrics/{name}/trials")
def list_trials(workspace: Here, _: Owner, name: RubricName, limit: Limit = 100, cursor: Cursor = None) -> Page[Trial]:
    """Newest first."""
    return page_of(promotion.list_trials(workspace, name), cursor, limit)


@router.get("/rubrics/{name}/trials/{trial_id}")
def get_trial(workspace: Here, _: Owner, name: RubricName, trial_id: Id) -> TrialDetail:
    """The difference, the evidence, and the items fixed and broken."""
    return promotion.trial_detail(workspace, name, trial_id)


@router.post("/rubrics/{name}/trials/{trial_id}/promote")
def promote(
    workspace: Here, actor: Owner, name: RubricName, trial_id: Id, wanted: NewPromotion | None = None
) -> Promotion:
    """Make the candidate the active version, and calibrate it on the trial's grades."""
    return promotion.promote(workspace, actor, name, trial_id, wanted or NewPromotion())


@router.post("/rubrics/{name}/trials/{trial_id}/roll-back")
def roll_back(workspace: Here, actor: Owner, name: RubricName, trial_id: Id) -> Promotion:
    """Go back to the version before the promotion, and to the calibration that it had."""
    return promotion.roll_back(workspace, actor, name, trial_id)


@router.post("/rubrics/{name}/trials/{trial_id}/withdraw")
def withdraw_trial(workspace: Here, actor: Owner, name: RubricName, trial_id: Id) -> Trial:
    """End a trial, so that it spends nothing more."""
    return promotion.withdraw(workspace, actor, name, trial_id)
