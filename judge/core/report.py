"""Report: whether a judge can be trusted on each criterion, how good the outputs are, and the evidence for both."""

from typing import Literal

from pydantic import Field

from judge.core.agreement import Agreement, ReliabilityBin, ReviewerAgreement
from judge.core.audit import Audit
from judge.core.base import Moment, Value, now
from judge.core.drift import Drift
from judge.core.errors import BadInput
from judge.core.estimate import Estimate
from judge.core.glossary import format_estimate
from judge.core.scale import Kind, Level, Score

Trust = Literal["trust", "trust_after_calibration", "do_not_trust", "too_few_reviews"]
TRUST_TITLES: dict[Trust, str] = {
    "trust": "Trust",
    "trust_after_calibration": "Trust after calibration",
    "do_not_trust": "Do not trust",
    "too_few_reviews": "Too few reviews",
}


class Verdict(Value):
    trust: Trust
    summary: str
    """Why, in plain words."""
    action: str
    """What to do next."""

    @property
    def title(self) -> str:
        return TRUST_TITLES[self.trust]

    @property
    def trusted(self) -> bool:
        return self.trust in ("trust", "trust_after_calibration")


class Labels(Value):
    """The reviews behind a set of figures."""

    reviews: int = 0
    """Answers with a score, whatever their origin."""
    items: int = 0
    in_rounds: int = 0
    imported: int = 0
    """By people, outside any round: imported, flagged or hand-picked."""
    model_labelled: int = 0
    not_blind: int = 0
    not_scored: int = 0
    """Reviewed items for which the judge has no score. They are left out of agreement."""
    examples: int = 0
    """Reviewed items that are, or share a group with, the rubric's examples. They are left out of agreement."""
    skipped: int = 0
    rubric_unclear: int = 0
    """The skips that gave an unclear rubric as their reason."""
    unconfirmed: int = 0
    """Given under another wording, and left out until a person confirms that they still apply."""


class Slice(Value):
    by: Literal["language", "model", "tag"]
    name: str
    items: int
    too_few: bool
    """Too few to tell: every figure is then undefined."""
    kappa: Estimate
    exact: Estimate
    bias: Estimate
    true_negative_rate: Estimate
    true_positive_rate: Estimate
    verdict: Verdict | None = None
    """For languages, which are judged each on its own reviews."""


class Difference(Value):
    """One producing model's human score minus another's."""

    model: str
    baseline: str
    mean: Estimate
    pass_rate: Estimate


class Precision(Value):
    """What it would take to know a figure to within `margin` either way."""

    figure: Literal["mean", "pass_rate"]
    margin: float
    more_reviews: int


class RoundFigures(Value):
    round_id: str
    name: str
    items: int
    """How many were reviewed on this criterion."""
    kappa: Estimate
    ceiling: Estimate
    """The reviewers' kappa with each other."""
    mean: Estimate
    pass_rate: Estimate


class Answer(Value):
    reviewer: str
    score: Level
    critique: str | None = None


class Disagreement(Value):
    item_id: str
    content_hash: str
    judge_score: Score
    reason: str | None = None
    """The judge's."""
    answers: list[Answer]


class CriterionReport(Value):
    question: str
    kind: Kind
    levels: list[Level]
    verdict: Verdict
    mean: Estimate
    """The human score of all outputs: those of the round's population, when a round is asked for."""
    pass_rate: Estimate
    shares: dict[str, Estimate] = {}
    """For categories, the share of outputs that reviewers would put in each."""
    judge_mean: Estimate
    """The mean by the judge's raw scores alone."""
    judge_pass_rate: Estimate
    agreement: Agreement
    """The judge's raw scores with each review."""
    calibrated_agreement: Agreement | None = None
    """Calibrated scores with reviews that the calibration had not seen."""
    reviewers: ReviewerAgreement
    labels: Labels
    reliability: list[ReliabilityBin] = []
    calibrated_reliability: list[ReliabilityBin] = []
    slices: list[Slice] = []
    differences: list[Difference] = []
    precision: list[Precision] = []
    history: list[RoundFigures] = []
    """Oldest first."""
    disagreements: list[Disagreement] = []
    """Worst first."""
    notes: list[str] = []
    """What a reader must know about these figures, in plain sentences."""


class RoundSummary(Value):
    id: str
    name: str
    opened_at: Moment
    population: int
    drawn: int
    reviewed: int
    """Drawn items with at least one answer or skip."""
    seconds_per_item: float | None = None
    """The median, for one reviewer."""
    minutes: float | None = None
    """What one pass through all the drawn items takes at that pace."""


class Totals(Value):
    """Counts over all the grades of the rubric version."""

    grades: int = 0
    errors: int = 0
    unknown_producer: int = 0
    """Grades for which the cross-model rule could not be checked."""
    same_family: int = 0
    cost_usd: float | None = None
    """The sum of the costs that are known."""
    unknown_cost: int = 0


class OutcomeRate(Value):
    """How many of a week's items drew one signal from users, such as a downvote."""

    week: str
    """An ISO week, such as 2027-W01."""
    signal: str
    count: int
    items: int


class CalibrationSummary(Value):
    id: str
    active: bool
    reason: str
    created_at: Moment


class Report(Value):
    rubric: str
    rubric_version: str
    judge: str | None = None
    judges: dict[str, int] = {}
    """Every judge with grades, and how many."""
    round: RoundSummary | None = None
    """The round that was asked for. Without one, all labels are used."""
    population: int = 0
    basis: str
    """Which reviews the figures rest on and how they are weighted, in plain words."""
    criteria: dict[str, CriterionReport] = {}
    rounds: list[RoundSummary] = []
    calibration: CalibrationSummary | None = None
    totals: Totals = Field(default_factory=Totals)
    outcomes: list[OutcomeRate] = []
    audits: list[Audit] = []
    drift: Drift | None = None
    stale_grades: int = 0
    """Reviewed items that the judge graded before it changed, and that can be graded again."""
    created_at: Moment = Field(default_factory=now)


class Gate(Value):
    outcome: Literal["passed", "failed", "cannot_tell"]
    reasons: list[str]
    """A line for each criterion."""

    @property
    def exit_status(self) -> int:
        return {"passed": 0, "failed": 1, "cannot_tell": 3}[self.outcome]


def kappa_gate(report: Report, floor: float, criteria: list[str] | None = None) -> Gate:
    """Fails if any kappa is below the floor. An undefined kappa, or one on a handful of items, never passes."""
    if not -1 <= floor <= 1:
        raise BadInput("the kappa floor must be between -1 and 1")
    if unknown := set(criteria or []) - report.criteria.keys():
        raise BadInput(f"{min(unknown)!r} is not a criterion; choose from {', '.join(report.criteria)}")
    gates = [_gate(name, report.criteria[name].agreement.kappa, floor) for name in criteria or report.criteria]
    if not gates:
        return Gate(outcome="cannot_tell", reasons=["The rubric has no criteria to measure agreement on."])
    if report.stale_grades:
        reason = f"{report.stale_grades:,} of the grades are from before the judge changed. Run `judge recalibrate`."
        gates.append(Gate(outcome="cannot_tell", reasons=[reason]))
    worst = min(gates, key=lambda gate: ("failed", "cannot_tell", "passed").index(gate.outcome))
    return Gate(outcome=worst.outcome, reasons=[reason for gate in gates for reason in gate.reasons])


def _gate(name: str, kappa: Estimate, floor: float) -> Gate:
    if kappa.value is None:
        return Gate(outcome="cannot_tell", reasons=[f"{name}: kappa is undefined. {kappa.reason}"])
    stated = f"{name}: kappa {format_estimate(kappa)}"
    if kappa.value < floor:
        return Gate(outcome="failed", reasons=[f"{stated} is below the floor of {floor:g}."])
    if kappa.low is None or kappa.low <= min(0, floor):
        return Gate(outcome="cannot_tell", reasons=[f"{stated} rests on too few reviews to rule out luck."])
    return Gate(outcome="passed", reasons=[f"{stated} meets the floor of {floor:g}."])
