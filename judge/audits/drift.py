"""Drift: which of the judge, the outputs and the reviewers has changed, and whether the calibration still holds."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from judge.audits.series import Readings, Series, read_outputs, read_reviews
from judge.core.base import now
from judge.core.drift import Cause, Drift, Finding
from judge.core.estimate import Estimate
from judge.core.observation import Observation
from judge.core.rubric import Rubric
from judge.stats.changepoint import Shift, latest_shift, shift_since
from judge.stats.columns import span

# With the 0.2% of `check_judge`, false alarms come in at most 5% of years, however many criteria there are.
SEVERITY_ALARMS, AGREEMENT_ALARMS, OUTPUT_ALARMS = 0.044, 0.002, 0.002
NEGLIGIBLE_IN_OUTPUTS = 0.05
"""A share of the scale. No two weeks of traffic are alike, and with thousands of grades that would always show."""
_SUSPICION = 0.01
_UNCHECKED = Finding(cause="judge", changed=None, summary="The judge was not checked on a fixed set of items.")

ByCriterion = Mapping[str, Readings]


class _Move(NamedTuple):
    series: Series
    shift: Shift

    @property
    def where(self) -> str:
        return f"{self.series.category} on {self.series.criterion}" if self.series.category else self.series.criterion

    def finding(self, cause: Cause, changed: bool | None, summary: str, round_ids: Sequence[str]) -> Finding:
        size, margin = self.shift.size, 1.96 * self.shift.error
        return Finding(
            cause=cause,
            changed=changed,
            summary=summary,
            criterion=self.series.criterion,
            shift=Estimate(
                value=size,
                low=size - margin,
                high=size + margin,
                n=self.shift.n,
                method="latest rounds against those before",
                reason="It was picked for standing out, so the true shift may be smaller.",
            ),
            since=round_ids[self.shift.start],
        )


def check_drift(
    rubric: Rubric,
    rounds: Mapping[str, Sequence[Observation]],
    *,
    judge: Finding | None = None,
    calibrated: bool = True,
    previous: Drift | None = None,
) -> Drift:
    """Check once as each round closes. It calls no model.

    `rounds` holds, by id and oldest first, each round's drawn items, all graded by one rubric version and judge. Add
    a random sample of its other items, without `draw`, and a change in the outputs shows sooner. `judge` is the
    result of `check_judge`, and `previous` that of the last check.
    """
    weeks = list(rounds.values())
    outputs = {name: read_outputs(weeks, name, scale) for name, scale in rubric.scales.items()}
    reviews = {name: read_reviews(weeks, name, scale) for name, scale in rubric.scales.items()}
    baselines = {cause: start for cause, start in (previous.baselines if previous else {}).items() if start in rounds}
    return assess(rubric, list(rounds), outputs, reviews, judge or _UNCHECKED, calibrated, baselines)


def assess(
    rubric: Rubric,
    round_ids: list[str],
    outputs: ByCriterion,
    reviews: ByCriterion,
    judge: Finding,
    calibrated: bool,
    baselines: dict[Cause, str],
) -> Drift:
    """`check_drift` on rounds that have been read already."""
    starts = {cause: round_ids.index(start) for cause, start in baselines.items()}
    scores, severities, agreements = [], [], []
    for name, scale in rubric.scales.items():
        graded = outputs[name].since(starts.get("outputs", 0))
        scores += graded.series(name, scale, graded.judge)
        reviewed = reviews[name].since(starts.get("reviewers", 0))
        if len(reviewed.weights):
            severity, agreement = reviewed.residuals()
            severities += reviewed.series(name, scale, severity)
            agreements += reviewed.series(name, scale, agreement)

    latest = len(round_ids) - 1
    of_outputs = _outputs(rubric, _moves(scores, OUTPUT_ALARMS, latest), judge, round_ids)
    moves = _moves(severities, SEVERITY_ALARMS, latest), _moves(agreements, AGREEMENT_ALARMS, latest)
    of_reviewers = _reviewers(rubric, *moves, scores, judge, of_outputs, round_ids)

    baselines = baselines | {found.cause: found.since for found in (of_outputs, of_reviewers) if found.since}
    action: Literal["none", "refit", "withdraw"] = "none"
    if judge.changed:
        action = "withdraw"
        baselines |= {"outputs": round_ids[-1], "reviewers": round_ids[-1]} if round_ids else {}
    elif of_reviewers.since:
        action = "refit"
    holds = False if action != "none" else None if of_reviewers.changed is None else True
    news = [found.summary for found in (judge, of_outputs, of_reviewers) if found.changed or found.since]
    if calibrated and action != "none":
        news.append("The calibration no longer holds.")
    quiet = "No drift was found." if holds else "No drift was found, but there are too few reviews to be sure."
    return Drift(
        judge=judge,
        outputs=of_outputs,
        reviewers=of_reviewers,
        calibration_holds=holds if calibrated else None,
        action=action if calibrated else "none",
        summary=" ".join(news) or quiet,
        baselines=baselines,
        checked_at=now(),
    )


def _moves(watched: Sequence[Series], false_alarms: float, latest: int) -> list[_Move]:
    """Surest first. A series to which the latest round added nothing has been tested already."""
    moves = [
        _Move(series, shift)
        for series in watched
        if series.rounds.max() == latest
        and (shift := latest_shift(series.values, series.weights, series.rounds, false_alarms / len(watched)))
    ]
    return sorted(moves, key=lambda move: -abs(move.shift.z))


def _outputs(rubric: Rubric, moves: list[_Move], judge: Finding, round_ids: list[str]) -> Finding:
    if judge.changed:
        return Finding(cause="outputs", changed=None, summary="The judge changed, so its scores cannot be compared.")
    if not moves:
        return Finding(cause="outputs", changed=None, summary="Too few rounds to tell whether the outputs changed.")
    for move in moves:
        size = move.shift.size
        if move.shift.alarm and abs(size) >= NEGLIGIBLE_IN_OUTPUTS * span(rubric.scales[move.series.criterion]):
            summary = (
                f"The outputs have changed: the judge's mean score for {move.where} {'rose' if size > 0 else 'fell'} "
                f"by {abs(size):.2f}{'.' if judge.changed is False else ', unless the judge itself changed.'}"
            )
            return move.finding("outputs", True, summary, round_ids)
    return Finding(cause="outputs", changed=False, summary="The judge scores the outputs much as before.")


def _reviewers(
    rubric: Rubric,
    severities: list[_Move],
    agreements: list[_Move],
    scores: list[Series],
    judge: Finding,
    outputs: Finding,
    round_ids: list[str],
) -> Finding:
    if judge.changed:
        return Finding(cause="reviewers", changed=None, summary="The judge changed, so it is no yardstick for them.")
    if not severities:
        return Finding(cause="reviewers", changed=None, summary="Too few reviews to tell whether reviewers changed.")
    if move := next((move for move in severities if move.shift.alarm), None):
        direction = "higher" if move.shift.size > 0 else "lower"
        fact = f"Reviewers now score {move.where} {abs(move.shift.size):.2f} {direction} for the same judge score."
    elif move := next((move for move in agreements if move.shift.alarm), None):
        fact = f"Reviewers now follow the judge {'more' if move.shift.size > 0 else 'less'} closely on {move.where}."
    else:
        return Finding(cause="reviewers", changed=False, summary="Reviewers stand to the judge as they did before.")

    # Outputs that get worse usually lose more with reviewers than with the judge, which looks like harshness.
    if outputs.changed or _moved_with(rubric, move, scores):
        changed, cause = None, "The judge's scores moved at the same time, so the cause may be the outputs."
    else:
        changed, cause = True, "Their standard has changed, unless the outputs changed in a way the judge cannot see."
    finding = move.finding("reviewers", changed, f"{fact} {cause}", round_ids)
    return finding if any(each.shift.alarm for each in severities) else finding.model_copy(update={"shift": None})


def _moved_with(rubric: Rubric, move: _Move, scores: list[Series]) -> bool:
    """It takes less evidence to withhold blame than to raise an alarm."""
    least = NEGLIGIBLE_IN_OUTPUTS / 2 * span(rubric.scales[move.series.criterion])
    shifts = (
        shift_since(series.values, series.weights, series.rounds, move.shift.start, _SUSPICION)
        for series in scores
        if (series.criterion, series.category) == (move.series.criterion, move.series.category)
    )
    return any(shift and shift.alarm and abs(shift.size) > least for shift in shifts)
