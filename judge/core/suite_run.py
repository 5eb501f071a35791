"""What running a suite gives: pass rates, measurements that can serve as a baseline, and the gate's verdict."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from judge.core.base import Given, Moment, Name, Probability, Slug, Value, new_id, now
from judge.core.estimate import Estimate

Kind = Literal["minimum", "invariance", "directional"]
Outcome = Literal["passed", "failed", "cannot_tell"]
EXIT_STATUS: dict[Outcome, int] = {"passed": 0, "failed": 1, "cannot_tell": 3}
Measure = Annotated[float, Field(ge=-1e12, le=1e12)]


class GateSettings(Given):
    critical: list[Name] | None = Field(None, min_length=1)
    """The metrics that can block; * stands for anything. By default, all but refusals, latency and cost."""
    tolerance: dict[Name, Annotated[float, Field(ge=0)]] = {}
    """How much worse a metric may be, in its own unit."""
    max_errors: float = Field(0.1, ge=0, lt=1)
    """With a larger share of target or judge errors, the answer is "cannot tell"."""


class Metric(Value):
    low: Measure | None = 0
    high: Measure | None = 1
    """The ends of its scale, where it has them."""
    definition: str | None = None
    """A hash of the test behind it. Runs that differ here measured different things."""


class CaseMeasurements(Value):
    content_hash: str | None = None
    slices: list[Name] = Field([], max_length=51)
    values: dict[Name, Annotated[list[Measure | None], Field(max_length=10_000)]] = {}
    """For each metric, a value per repeat. Null is an error, never a zero."""


class Measurements(Value):
    """All that the gate needs of a run, and what a baseline file holds. It has no input or output text."""

    name: Name
    fake: bool = False
    rubric: str | None = None
    rubric_version: str | None = None
    judge: str | None = None
    """For a cascade, the stages that answered, joined by " or "."""
    models: list[Name] = []
    """Those that wrote the outputs, where known."""
    outputs: int = Field(0, ge=0)
    """How many were asked for."""
    target_errors: int = Field(0, ge=0)
    judge_errors: int = Field(0, ge=0)
    metrics: dict[Name, Metric] = Field(max_length=1000)
    cases: dict[Name, CaseMeasurements]


class CaseResult(Value):
    case: str
    outcome: Outcome | Literal["skipped"]
    """Skipped where the test could not have failed, as when the change left the input as it was."""
    rate: float | None = None
    scored: int = 0
    unscored: int = 0
    gated: bool = False
    """The gate decides it, not the threshold, which among many cases some will miss by chance."""
    reason: str | None = None
    """It may quote the output, so it is shown to the caller and never stored."""


class BehaviourResult(Value):
    name: str
    kind: Kind
    capability: str
    threshold: Probability
    must_pass: bool = False
    outcome: Outcome
    rate: Estimate
    slices: dict[str, Estimate] = {}
    cases: list[CaseResult]


class MetricChange(Value):
    metric: str
    slice: str | None = None
    critical: bool
    baseline: float | None = None
    current: float | None = None
    change: Estimate
    """Current less baseline, paired by case."""
    verdict: Literal["worse", "better", "within_noise", "cannot_tell", "not_measured"]


class Comparison(Value):
    outcome: Outcome
    reasons: list[str] = []
    """Why the gate blocks, or cannot tell."""
    notes: list[str] = []
    fake: bool = False
    paired_cases: int
    metrics: list[MetricChange]


class PastRun(Value):
    id: str
    label: str | None = None
    target: str
    fake: bool
    outcome: Outcome
    created_at: Moment


class SuiteRun(Value):
    model_config = ConfigDict(defer_build=False)  # It is also a request's body.

    id: Slug = Field(default_factory=new_id)
    suite: Slug
    target: str
    label: Name | None = None
    """The caller's name for the run, such as a commit."""
    outcome: Outcome
    reasons: list[str] = []
    capabilities: list[str] = []
    tests: list[BehaviourResult]
    figures: dict[str, Estimate] = {}
    """Mean score for each criterion, refusal rate, latency and cost per task."""
    measurements: Measurements
    comparison: Comparison | None = None
    created_at: Moment = Field(default_factory=now)

    def in_brief(self) -> PastRun:
        return PastRun(fake=self.measurements.fake, **vars(self))

    def without_text(self) -> SuiteRun:
        """As it is stored: a case's reason may quote an output, which erasing the item would not reach."""
        tests = [
            test.model_copy(update={"cases": [case.model_copy(update={"reason": None}) for case in test.cases]})
            for test in self.tests
        ]
        return self.model_copy(update={"tests": tests})


class Trend(Value):
    metric: str
    slice: str | None = None
    values: list[float | None]
    """One for each run, on the cases that it shares with the latest; null where it cannot be compared."""
    change: Estimate
    """From the first run to the last, along the fitted line."""
    declining: bool


class History(Value):
    suite: str
    runs: list[PastRun]
    """Oldest first."""
    trends: list[Trend]


class NewComparison(Given):
    """Each side is the id of a suite run or of a run of items, or the content of a baseline file."""

    baseline: Name | Measurements
    current: Name | Measurements
    gate: GateSettings = Field(default_factory=GateSettings)
    regrade: bool = False
    """Grade the items of both runs again, with one judge and the later run's rubric. Needs two runs of items."""
