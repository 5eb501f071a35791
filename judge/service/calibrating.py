"""Fitting, activating and rolling back calibrations."""

from judge.core.calibration import Calibration
from judge.core.errors import Conflict, NotFound
from judge.core.key import Key
from judge.service.observing import judges_by_grades, labelled
from judge.service.rubrics import served
from judge.service.workspace import Workspace
from judge.store import calibrations, grades, keys


def fit_calibration(workspace: Workspace, actor: Key, rubric_name: str, judge: str | None = None) -> Calibration:
    """Fit, and activate the fit if it beats what is served on held-out labels."""
    from judge.calibration.fit import fit  # scikit-learn takes a second to load

    in_force = served(workspace, rubric_name)
    rubric = in_force.rubric
    with workspace.db.read() as session:
        judges = judges_by_grades(grades.tallies(session, rubric_name, rubric.version))
        if not judges:
            raise Conflict("This version of the rubric has no judge scores to calibrate yet.", code="no_grades")
        judge = judge or next(iter(judges))
        if judge not in judges:
            raise NotFound(f"{judge!r} has no grades here. These do: {', '.join(judges)}.", code="unknown_judge")
        observations = labelled(session, rubric, judge)
    calibration = fit(rubric, judge, observations, in_force.calibrations.get(judge))
    with workspace.db.write() as session:
        calibrations.add(session, calibration)
    return set_active(workspace, actor, rubric_name, calibration.id, True) if calibration.better else calibration


def set_active(workspace: Workspace, actor: Key, rubric: str, calibration_id: str, active: bool) -> Calibration:
    """Roll back to an earlier calibration, or withdraw one so that the judge's own scores decide."""
    with workspace.db.write(lock=rubric) as session:
        calibration = calibrations.find(session, rubric, calibration_id)
        if calibration is None:
            raise NotFound(f"The rubric {rubric!r} has no calibration {calibration_id!r}.", code="unknown_calibration")
        if active and not calibration.better:
            raise Conflict(f"This fit has no held-out evidence in its favour. {calibration.reason}", code="unproven")
        calibrations.set_active(session, calibration, active)
        action = "activated calibration" if active else "withdrew calibration"
        keys.record_change(session, actor.name, action, f"{rubric} {calibration_id}")
    return calibration.model_copy(update={"active": active})


def list_calibrations(workspace: Workspace, rubric: str) -> list[Calibration]:
    served(workspace, rubric)
    with workspace.db.read() as session:
        return calibrations.history(session, rubric)
