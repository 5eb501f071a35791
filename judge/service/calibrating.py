"""Fitting, activating and rolling back calibrations."""

from dataclasses import replace

from sqlmodel import Session

from judge.core.calibration import Calibration
from judge.core.drift import Cutoffs
from judge.core.errors import Conflict, NotFound
from judge.core.key import Key
from judge.core.observation import Observation
from judge.core.rubric import Rubric
from judge.service.observing import judges_by_grades, labelled
from judge.service.rubrics import served
from judge.service.workspace import Workspace
from judge.store import calibrations, findings, grades, keys
lazy from judge.calibration.fit import fit

AUTOMATIC = Key(id="automatic", name="automatic", role="owner")
"""Who the record names for what follows by itself from a closed round, a drift check or a regrading."""


def fit_calibration(workspace: Workspace, actor: Key, rubric_name: str, judge: str | None = None) -> Calibration:
    """Fit, and activate the fit if it beats what is served on held-out labels."""
    in_force = served(workspace, rubric_name)
    rubric = in_force.rubric
    with workspace.db.read() as session:
        judges = judges_by_grades(grades.tallies(session, rubric_name, rubric.version))
        if not judges:
            raise Conflict("This version of the rubric has no judge scores to calibrate yet.", code="no_grades")
        judge = judge or next(iter(judges))
        if judge not in judges:
            raise NotFound(f"{judge!r} has no grades here. These do: {', '.join(judges)}.", code="unknown_judge")
        observations = _training_labels(session, rubric, judge)
    calibration = fit(rubric, judge, observations, in_force.calibrations.get(judge))
    with workspace.db.write() as session:
        calibrations.add(session, calibration)
    return set_active(workspace, actor, rubric_name, calibration.id, True) if calibration.better else calibration


def recalibrate(workspace: Workspace, actor: Key, rubric_name: str) -> list[Calibration]:
    """A fit for each judge that has graded a reviewed item under the active version."""
    rubric = served(workspace, rubric_name).rubric
    with workspace.db.read() as session:
        judges = judges_by_grades(grades.tallies(session, rubric_name, rubric.version))
        in_use = [judge for judge in judges if _training_labels(session, rubric, judge)]
    return [fit_calibration(workspace, actor, rubric_name, judge) for judge in in_use]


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


def cutoffs_of(session: Session, rubric: str, judge: str) -> Cutoffs:
    return findings.latest(session, rubric, Cutoffs, judge=judge) or Cutoffs()


def _training_labels(session: Session, rubric: Rubric, judge: str) -> list[Observation]:
    """Without what came before a change in the judge or the reviewers: a refit would bring the old standard back."""
    cutoffs = cutoffs_of(session, rubric.name, judge)
    return [
        replace(seen, reviews=kept)
        for seen in labelled(session, rubric, judge)
        if seen.grade and seen.grade.judge == judge and cutoffs.keeps(seen.grade)
        if (kept := [review for review in seen.reviews if cutoffs.keeps(review)])
    ]
