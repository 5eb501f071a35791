"""What a person does with a trial: read it, promote its candidate, roll that back, or withdraw it."""

from difflib import unified_diff

from sqlmodel import Session

from judge.core.errors import Conflict, NotFound
from judge.core.key import Key
from judge.core.rubric import Rubric
from judge.core.trial import NewPromotion, Promotion, Trial, TrialDetail
from judge.files.rubrics import rubric_yaml
from judge.service.calibrating import recalibrate
from judge.service.rubrics import find_version, served
from judge.service.workspace import Workspace
from judge.store import keys, reviews, rubrics, trials

_OVERTAKEN = "The active version has changed since this trial opened. To go on, put the candidate on a new trial."


def list_trials(workspace: Workspace, rubric: str) -> list[Trial]:
    """Newest first."""
    active = served(workspace, rubric).rubric.version
    with workspace.db.read() as session:
        return [_for_reading(trial, active) for trial in reversed(trials.of_rubric(session, rubric))]


def trial_detail(workspace: Workspace, rubric: str, trial_id: str) -> TrialDetail:
    with workspace.db.read() as session:
        trial = _find(session, rubric, trial_id)
        versions = find_version(session, rubric, trial.active_version).rubric, trial.candidate.rubric
    before, after = (rubric_yaml(version).splitlines() for version in versions)
    return TrialDetail(
        trial=_for_reading(trial, served(workspace, rubric).rubric.version),
        difference="\n".join(unified_diff(before, after, versions[0].version, versions[1].version, lineterm="")),
        examples=served(workspace, rubric, versions[1].version).rubric.examples,
    )


def promote(workspace: Workspace, actor: Key, rubric: str, trial_id: str, wanted: NewPromotion) -> Promotion:
    """Promoting again changes nothing, unless the first call ended before the calibration was fitted."""
    with workspace.db.write(lock=rubric) as session:
        trial = _find(session, rubric, trial_id)
        candidate, active = trial.candidate.rubric, _active_version(session, rubric)
        if (trial.status, active) != ("promoted", candidate.version):
            _check(trial, active, wanted)
            _activate(session, actor, trial, wanted)
    fits = [] if served(workspace, rubric, candidate.version).calibrations else recalibrate(workspace, actor, rubric)
    return _in_force(workspace, candidate, " ".join(fit.reason for fit in fits))


def roll_back(workspace: Workspace, actor: Key, rubric: str, trial_id: str) -> Promotion:
    with workspace.db.write(lock=rubric) as session:
        trial = _find(session, rubric, trial_id)
        active = _active_version(session, rubric)
        if (trial.status, active) == ("promoted", trial.candidate.rubric.version):
            rubrics.activate(session, rubric, trial.active_version)
            trials.save(session, trial.model_copy(update={"status": "withdrawn"}))
            keys.record_change(session, actor.name, "rolled back trial", f"{rubric} {trial.active_version} {trial.id}")
        elif trial.status not in ("promoted", "withdrawn") or active != trial.active_version:
            raise Conflict("This trial's candidate is not in force, so there is nothing to roll back.")
        earlier = find_version(session, rubric, trial.active_version).rubric
    return _in_force(workspace, earlier, "")


def withdraw(workspace: Workspace, actor: Key, rubric: str, trial_id: str) -> Trial:
    with workspace.db.write(lock=rubric) as session:
        trial = _find(session, rubric, trial_id)
        if trial.status == "promoted":
            raise Conflict("This candidate has been promoted. To undo that, roll it back.")
        if trial.status != "withdrawn":
            trial.status = "withdrawn"
            trials.save(session, trial)
            keys.record_change(session, actor.name, "withdrew trial", f"{rubric} {trial.id}")
        return _for_reading(trial, _active_version(session, rubric))


def _check(trial: Trial, active: str, wanted: NewPromotion) -> None:
    if active != trial.active_version:
        raise Conflict(_OVERTAKEN, code="overtaken")
    if trial.status != "recommended" and not wanted.force:
        message = f"This trial is {trial.status}, not recommended. {trial.summary} To promote it even so, force it."
        raise Conflict(message, code="unproven")
    if trial.reworded and wanted.reviews_still_apply is None:
        message = (
            f"Reviewers will read other words for {', '.join(trial.reworded)}. Say whether their reviews still apply."
        )
        raise Conflict(message, code="reworded")


def _activate(session: Session, actor: Key, trial: Trial, wanted: NewPromotion) -> None:
    candidate = trial.candidate.rubric
    name = candidate.name
    if wanted.reviews_still_apply and trial.reworded:
        before = find_version(session, name, trial.active_version).rubric
        # Only the reviews that counted until now: those of still older wordings were never confirmed.
        for old in reviews.unconfirmed(session, candidate).keys() - reviews.unconfirmed(session, before).keys():
            if old.criterion in trial.reworded:
                reviews.carry_over(session, candidate, old)
        keys.record_change(session, actor.name, "carried reviews over", f"{name} {candidate.version}")
    trials.let_grades_stand(session, name, candidate.version)
    rubrics.activate(session, name, candidate.version)
    action = "promoted trial" if trial.status == "recommended" else "promoted trial without a recommendation"
    keys.record_change(session, actor.name, action, f"{name} {candidate.version} {trial.id}")
    trials.save(session, trial.model_copy(update={"status": "promoted"}))


def _in_force(workspace: Workspace, rubric: Rubric, fitting: str) -> Promotion:
    calibrations = list(served(workspace, rubric.name, rubric.version).calibrations.values())
    how = "with a calibration" if calibrations else "without a calibration"
    summary = f"{rubric.name} is at version {rubric.version}, {how}. {fitting}".strip()
    return Promotion(rubric=rubric, calibrations=calibrations, summary=summary)


def _for_reading(trial: Trial, active: str) -> Trial:
    """An overtaken trial is not stored as withdrawn, so that it goes on if its version becomes active again."""
    overtaken = trial.status in ("open", "recommended") and trial.active_version != active
    ended = {"status": "withdrawn", "summary": _OVERTAKEN} if overtaken else {}
    return trial.model_copy(update={"evidence": [], **ended})


def _active_version(session: Session, rubric: str) -> str:
    return rubrics.heads(session, [rubric])[rubric][0]


def _find(session: Session, rubric: str, trial_id: str) -> Trial:
    if found := trials.find(session, rubric, trial_id):
        return found
    raise NotFound(f"The rubric {rubric!r} has no trial {trial_id!r}.", code="unknown_trial")
