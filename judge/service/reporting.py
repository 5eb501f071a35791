"""Gathers the evidence for a calibration report."""

from collections import Counter
from collections.abc import Sequence

from judge.core.errors import NotFound
from judge.core.report import Report, Totals
from judge.service.observing import at_most, judges_by_grades, labelled, observe
from judge.service.rounds import get_round
from judge.service.rubrics import served
from judge.service.workspace import Workspace
from judge.store import grades, items, reviews, rounds
from judge.store.grades import Tally

_FRAME_SIZE = 5000


def report(workspace: Workspace, rubric_name: str, round_id: str | None = None, judge: str | None = None) -> Report:
    """On the active version and all labels or, for a round, on that round and the version that it was drawn under."""
    from judge.calibration.report import Evidence, build_report  # SciPy takes a second to load

    round_ = get_round(workspace, rubric_name, round_id) if round_id else None
    in_force = served(workspace, rubric_name, round_ and round_.rubric_version)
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
        evidence = Evidence(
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
            outcomes=[],
            audits=[],
            drift=None,
            unconfirmed=dict(unconfirmed),
        )
    return build_report(evidence)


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
