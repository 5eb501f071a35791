"""Reports from simulated observations."""

from dataclasses import replace

from judge.calibration.report import Evidence, build_report
from judge.core.grade import CriterionGrade
from tests.support.simulated import JUDGE, ORDINAL, simulate


def report_on(labelled, rubric=ORDINAL, *, frame=None, **evidence):
    frame = labelled if frame is None else frame
    return build_report(
        Evidence(rubric=rubric, judge=JUDGE, labelled=labelled, frame=frame, population=len(frame), **evidence)
    )


def quality_of(labelled, rubric=ORDINAL, **evidence):
    """The report's part on the one criterion of the simulated rubrics."""
    return report_on(labelled, rubric, **evidence).criteria["quality"]


def scored_as(pairs, rubric=ORDINAL):
    """An observation for each pair of a judge's score and a reviewer's."""
    scale, observations = rubric.scales["quality"], []
    for seen, (judged, reviewed) in zip(simulate(rubric, len(pairs)), pairs, strict=True):
        expected = scale.number(judged) if scale.numeric else None
        answer = CriterionGrade(score=judged, expected=expected, reason="The judge's reason.")
        grade = seen.grade.model_copy(update={"criteria": {"quality": answer}})
        observations.append(
            replace(seen, grade=grade, reviews=[seen.reviews[0].model_copy(update={"score": reviewed})])
        )
    return observations


def with_item(seen, **changes):
    return replace(seen, item=seen.item.model_copy(update=changes))
