"""Gathers the evidence for a calibration report."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from sqlmodel import Session

from judge.core.audit import Audit, Audits
from judge.core.drift import Drift
from judge.core.errors import NotFound
from judge.core.report import Report, Totals
from judge.service.calibrating import cutoffs_of
from judge.service.observing import at_most, judges_by_grades, labelled, observe, texts_of
from judge.service.rounds import get_round
from judge.service.rubrics import served
from judge.service.workspace import Workspace
from judge.store import findings, grades, items, outcomes, reviews, rounds
from judge.store.grades import Tally
lazy from judge.audits.measurement import to_audits
lazy from judge.audits.preferences import measure_preferences
lazy from judge.calibration.report import Evidence, build_report

_FRAME_SIZE = 5000


def report(workspace: Workspace, rubric_name: str, round_id: str | None = None, judge: str | None = None) -> Report:
    """On the active version and all labels or, for a round, on that round and the version that it was drawn under."""
    evidence = gather_evidence(workspace, rubric_name, round_id, judge)
    with workspace.db.read() as session:
        rates = outcomes.weekly_rates(session, rubric_name, items.main_source(session, rubric_name))
        drift = findings.latest(
            session, rubric_name, Drift, version=evidence.rubric.version, judge=evidence.judge or ""
        )
        audits = _audits(session, evidence, workspace.settings.aliases)
        cutoffs = cutoffs_of(session, rubric_name, evidence.judge or "")
        stale = [seen for seen in evidence.labelled if seen.reviews and seen.grade and not cutoffs.keeps(seen.grade)]
        stale_grades = 0 if round_id else len(texts_of(session, rubric_name, stale))
    built = build_report(replace(evidence, outcomes=rates, audits=audits, drift=drift))
    return built.model_copy(update={"stale_grades": stale_grades})


def gather_evidence(
    workspace: Workspace, rubric_name: str, round_id: str | None = None, judge: str | None = None
) -> Evidence:
    round_ = get_round(workspace, rubric_name, round_id) if round_id else None
    in_force = served(workspace, rubric_name, round_.rubric_version if round_ else None)
    rubric = in_force.rubric
    with workspace.db.read() as session:
        tallies = grades.tallies(session, rubric_name, rubric.version)
        judges = judges_by_grades(tallies)
        judge = judge or next(iter(judges), None)
        population = items.numbers_from(session, rubric_name, items.main_source(session, rubric_name))
        frame = list(observe(session, rubric, at_most(_FRAME_SIZE, population), judge).values())
        observations = labelled(session, rubric, judge)
        if (
            judge
            and judge not in judges
            and not any(each.grade and not each.grade.error for each in frame + observations)
        ):
            raise NotFound(f"{judge!r} has no grades here. These do: {', '.join(judges)}.", code="unknown_judge")
        unconfirmed: Counter[str] = Counter()
        for wording, count in reviews.unconfirmed(session, rubric).items():
            unconfirmed[wording.criterion] += count
        return Evidence(
            rubric=rubric,
            judge=judge,
            judges=judges,
            labelled=observations,
            frame=frame,
            population=len(population),
            rounds=rounds.of_rubric(session, rubric_name),
            round=round_,
            calibration=in_force.calibrations.get(judge or ""),
            totals=_totals(tallies),
            unconfirmed=dict(unconfirmed),
        )


def _audits(session: Session, evidence: Evidence, aliases: dict[str, str]) -> list[Audit]:
    """Those of the last audit job. Until there is one, those that need no model call."""
    rubric = evidence.rubric
    if stored := findings.latest(session, rubric.name, Audits, version=rubric.version, judge=evidence.judge or ""):
        return stored.audits
    texts = texts_of(session, rubric.name, evidence.labelled)
    free = to_audits(measure_preferences(rubric, evidence.labelled, texts, aliases))
    return [audit for audit in free if audit.effect.value is not None]


def _totals(tallies: Sequence[Tally]) -> Totals:
    """Superseded grades are not counted, but they were paid for."""
    standing = [tally for tally in tallies if not tally.superseded]
    judged = [tally for tally in standing if tally.status != "error" and tally.judge != "checks"]
    costs = [tally.cost_usd for tally in tallies if tally.cost_usd is not None]
    return Totals(
        grades=sum(tally.grades for tally in standing),
        errors=sum(tally.grades for tally in standing if tally.status == "error"),
        unknown_producer=sum(tally.grades for tally in judged if tally.cross_model == "unknown"),
        same_family=sum(tally.grades for tally in judged if tally.cross_model == "same_family"),
        cost_usd=sum(costs) if costs else None,
        unknown_cost=sum(tally.grades - tally.priced for tally in tallies),
    )
