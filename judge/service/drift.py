"""Checking each judge for drift, and acting on it: a calibration that no longer holds is refitted or withdrawn."""

import asyncio
from collections.abc import Mapping, Sequence

from sqlmodel import Session

from judge.audits.drift import check_drift
from judge.core.audit import Audits
from judge.core.base import new_id, now
from judge.core.calibration import Calibration
from judge.core.drift import Drift, Finding
from judge.core.job import Findings, NewJob
from judge.core.observation import Observation
from judge.core.round import Round
from judge.core.rubric import Rubric
from judge.service.anchors import Anchoring
from judge.service.announcing import announce, deliver
from judge.service.calibrating import AUTOMATIC, cutoffs_of, fit_calibration
from judge.service.material import Material
from judge.service.observing import at_most, judges_by_grades, observe
from judge.service.rubrics import served
from judge.service.spending import Prepared, Spending
from judge.service.workspace import Workspace
from judge.store import cache, calibrations, findings, grades, items, keys, reviews, rounds

ROUNDS_WATCHED = 52
UNDRAWN_A_ROUND = 300


def prepare_drift(workspace: Workspace, material: Material, _: NewJob) -> Prepared:
    rubric = material.shown
    anchoring = Anchoring(workspace, material, {seen.grade.judge for seen in material.labelled if seen.grade})

    async def work(spending: Spending) -> Findings:
        checked = await anchoring.check(spending)
        drifts = await asyncio.to_thread(watch, workspace, rubric, checked)
        if any(drift.alarm for drift in drifts.values()):
            await asyncio.to_thread(announce, workspace, rubric.name, new_id(), describe(drifts))
            await asyncio.to_thread(deliver, workspace, rubric.name)
        renewed = await anchoring.renew(spending, checked)
        notes = ["A fixed set of items was graded, for the next check to compare with."] if renewed else []
        return Findings(summary=describe(drifts), drift=next(iter(drifts.values()), None), notes=notes)

    return Prepared(anchoring.plan, [rubric], material.texts, work)


def watch(workspace: Workspace, rubric: Rubric, checked: Mapping[str, Finding]) -> dict[str, Drift]:
    """By judge, busiest first. `checked` holds the findings on the fixed items; no model is called here."""
    with workspace.db.read() as session:
        judges = judges_by_grades(grades.tallies(session, rubric.name, rubric.version))
        closed = [each for each in rounds.of_rubric(session, rubric.name) if each.closed_at][-ROUNDS_WATCHED:]
        undrawn = rounds.undrawn_items(session, rubric.name)
    samples = [(each, at_most(UNDRAWN_A_ROUND, undrawn.get(each.id, []))) for each in closed]
    drifts = {judge: _watch_judge(workspace, rubric, judge, samples, checked.get(judge)) for judge in judges}
    return {judge: drift for judge, drift in drifts.items() if drift}


def describe(drifts: Mapping[str, Drift]) -> str:
    lines = (f"Drift check of {judge}: {drift.summary}" for judge, drift in drifts.items())
    return "\n".join(lines) or "Drift cannot be checked yet: no closed round holds a grade of this version."


def _watch_judge(
    workspace: Workspace,
    rubric: Rubric,
    judge: str,
    samples: Sequence[tuple[Round, Sequence[int]]],
    finding: Finding | None,
) -> Drift | None:
    calibration = served(workspace, rubric.name, rubric.version).calibrations.get(judge)
    with workspace.db.read() as session:
        weeks = {each.id: _observe_round(session, rubric, judge, each, others) for each, others in samples}
        previous = findings.latest(session, rubric.name, Drift, version=rubric.version, judge=judge)
        cutoffs = cutoffs_of(session, rubric.name, judge)
    if not finding and not any(weeks.values()):
        return None
    drift = check_drift(rubric, weeks, judge=finding, calibrated=calibration is not None, previous=previous)
    # Also without a calibration, since the next fit must not learn from what no longer holds.
    if drift.judge.changed:
        cutoffs.grades_since = now()
    elif drift.reviewers.since:
        cutoffs.reviews_since = next(each.opened_at for each, _ in samples if each.id == drift.reviewers.since)
    with workspace.db.write(lock=rubric.name) as session:
        findings.add(session, rubric.name, cutoffs, judge=judge)
        if drift.judge.changed or drift.action != "none":
            _withdraw_calibrations(session, rubric.name, judge)
        if drift.judge.changed:
            # Served again, a cached answer would pass for the new judge's, and train its calibration.
            cache.forget(session, items.text_hashes(session, rubric.name))
            findings.add(session, rubric.name, Audits(audits=[]), version=rubric.version, judge=judge)
    if calibration and drift.action != "none":
        drift.summary += " " + _replace(workspace, calibration, refit=drift.action == "refit")
    with workspace.db.write() as session:
        findings.add(session, rubric.name, drift, version=rubric.version, judge=judge)
    return drift


def _withdraw_calibrations(session: Session, rubric: str, judge: str) -> None:
    """Those of earlier versions too, which a roll-back or a pinned request would serve."""
    for calibration in calibrations.history(session, rubric):
        if calibration.active and calibration.judge == judge:
            calibrations.set_active(session, calibration, False)
            keys.record_change(session, AUTOMATIC.name, "withdrew calibration", f"{rubric} {calibration.id}")


def _replace(workspace: Workspace, calibration: Calibration, *, refit: bool) -> str:
    """It has been withdrawn, so a new fit need only beat the raw judge and inherits none of its maps."""
    if not refit:
        return "It was withdrawn. `judge recalibrate` grades the reviewed items again and fits a new one."
    if fit_calibration(workspace, AUTOMATIC, calibration.rubric, calibration.judge).active:
        return "It was refitted on the reviews since the change."
    return "It was withdrawn, since the reviews since the change do not yet support a new one."


def _observe_round(
    session: Session, rubric: Rubric, judge: str, round_: Round, others: Sequence[int]
) -> list[Observation]:
    """The drawn items and the others, as far as this judge graded them."""
    drawn = rounds.draws_by_item(session, round_)
    found = observe(session, rubric, [*drawn, *others], judge, reviews.applying(session, rubric, drawn), drawn)
    return [seen for seen in found.values() if seen.grade and not seen.grade.error]
