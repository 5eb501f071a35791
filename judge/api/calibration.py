from typing import Annotated

from fastapi import APIRouter, Body, Query

from judge.api.parameters import Caller, Cursor, Here, Id, Limit, Owner, RubricName, page_of
from judge.core.base import Name
from judge.core.calibration import Calibration
from judge.core.page import Page
from judge.core.report import Report
from judge.service import calibrating, reporting

router = APIRouter(tags=["Calibration"])


@router.post("/rubrics/{name}/calibrations")
def fit_calibration(
    workspace: Here, actor: Owner, name: RubricName, judge: Annotated[Name | None, Body(embed=True)] = None
) -> Calibration:
    """Fit, and activate the fit if it beats what is served on held-out labels. By default, for the busiest judge."""
    return calibrating.fit_calibration(workspace, actor, name, judge)


@router.get("/rubrics/{name}/calibrations")
def list_calibrations(
    workspace: Here, _: Caller, name: RubricName, limit: Limit = 100, cursor: Cursor = None
) -> Page[Calibration]:
    """Every fit, newest first."""
    return page_of(calibrating.list_calibrations(workspace, name), cursor, limit)


@router.put("/rubrics/{name}/calibrations/{calibration_id}/active")
def set_active(
    workspace: Here, actor: Owner, name: RubricName, calibration_id: Id, active: Annotated[bool, Body(embed=True)]
) -> Calibration:
    """Roll back to an earlier calibration, or withdraw one."""
    return calibrating.set_active(workspace, actor, name, calibration_id, active)


@router.get("/rubrics/{name}/report")
def report(
    workspace: Here,
    _: Caller,
    name: RubricName,
    round_id: Annotated[Name | None, Query(alias="round")] = None,
    judge: Name | None = None,
) -> Report:
    """Agreement and human-corrected quality. Without `round`, all labels are used."""
    return reporting.report(workspace, name, round_id, judge)
