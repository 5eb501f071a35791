"""Build the calibration report from what the service has read. The same evidence always gives the same figures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from judge.calibration.agreement import Figures, reliability, reviewer_agreement
from judge.calibration.answers import Within
from judge.calibration.comparison import Comparison, Sample
from judge.calibration.findings import calibration_notes, label_notes, selection_notes, worst_disagreements
from judge.calibration.fit import held_out_predictions
from judge.calibration.quality import overall_quality, quality_difference, reviews_needed, round_quality
from judge.calibration.reading import example_groups, judge_answer
from judge.calibration.samples import all_labels, count_labels, round_samples, summarise_round, without
from judge.calibration.slices import MOST_SLICES, Slicer
from judge.calibration.trust import across_languages, verdict
from judge.core.audit import Audit
from judge.core.calibration import Calibration
from judge.core.drift import Drift
from judge.core.estimate import Estimate
from judge.core.observation import Observation
from judge.core.quality import Quality
from judge.core.report import (
    CalibrationSummary,
    CriterionReport,
    Difference,
    OutcomeRate,
    Precision,
    Report,
    RoundFigures,
    Slice,
    Totals,
)
from judge.core.round import Round
from judge.core.rubric import Rubric
from judge.core.scale import Scale

_FEWEST_TO_COMPARE_MODELS = 10
_MARGINS = (0.05, 0.025)
"""As shares of the scale."""


@dataclass(frozen=True, kw_only=True)
class Evidence:
    rubric: Rubric
    judge: str | None = None
    judges: dict[str, int] = field(default_factory=dict)
    """Every judge's number of grades."""
    labelled: list[Observation] = field(default_factory=list)
    """Every item with a review or a draw, with the raw grade of `judge`."""
    frame: list[Observation] = field(default_factory=list)
    """A random sample of all items."""
    population: int = 0
    rounds: list[Round] = field(default_factory=list)
    """Oldest first."""
    round: Round | None = None
    """The one asked for."""
    calibration: Calibration | None = None
    totals: Totals = field(default_factory=Totals)
    outcomes: list[OutcomeRate] = field(default_factory=list)
    audits: list[Audit] = field(default_factory=list)
    drift: Drift | None = None
    unconfirmed: dict[str, int] = field(default_factory=dict)
    """By criterion, the reviews given under another wording that await confirmation."""

    def quality(self, criterion: str, within: Within | None = None) -> Quality:
        """The human score of the asked round's population, or else of all outputs."""
        if self.round:
            return round_quality(self.rubric, criterion, self.round, self.labelled, within)
        return overall_quality(self.rubric, criterion, self.rounds, self.labelled, self.frame, self.population, within)


def build_report(evidence: Evidence) -> Report:
    builder, asked, calibration = _Builder(evidence), evidence.round, evidence.calibration
    return Report(
        rubric=evidence.rubric.name,
        rubric_version=evidence.rubric.version,
        judge=evidence.judge,
        judges=evidence.judges,
        round=summarise_round(asked, builder.sample) if asked else None,
        population=asked.population if asked else evidence.population,
        basis=_basis(asked, builder.sample),
        criteria={name: builder.criterion(name, scale) for name, scale in evidence.rubric.scales.items()},
        rounds=[summarise_round(round, builder.rounds[round.id]) for round in evidence.rounds],
        calibration=CalibrationSummary.model_validate(calibration, from_attributes=True) if calibration else None,
        totals=evidence.totals,
        outcomes=evidence.outcomes,
        audits=evidence.audits,
        drift=evidence.drift,
    )


class _Builder:
    """Holds what all criteria share."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        asked, labelled = evidence.round, evidence.labelled
        self.rounds = round_samples([*evidence.rounds, *([asked] if asked else [])], labelled)
        self.sample = self.rounds[asked.id] if asked else all_labels(labelled, list(self.rounds.values()))
        self.examples = example_groups(evidence.rubric, labelled)
        self.tested = without(self.sample, self.examples)
        self.slicer = Slicer(self.tested.observations, [] if asked else evidence.frame)
        self.held_out = held_out_predictions(evidence.rubric, labelled)
        row_of = {(seen.item.item_id, seen.content_hash): row for row, seen in enumerate(labelled)}
        rows = [row_of[seen.item.item_id, seen.content_hash] for seen in self.tested.observations]
        self.held_out_rows = np.array(rows, dtype=np.intp)

    def criterion(self, name: str, scale: Scale) -> CriterionReport:
        evidence = self.evidence
        comparison = Comparison.of(self.tested, name, scale)
        held_out = comparison.calibrated(self.held_out[name], self.held_out_rows)
        raw, calibrated = Figures(comparison), Figures(held_out) if held_out.scored().items else None
        served = evidence.calibration.maps if evidence.calibration and evidence.calibration.active else []
        languages = {fitted.language for fitted in served if fitted.criterion == name and fitted.corrects}
        slices = self.slicer.slices(raw, calibrated, served=languages)
        labels = count_labels(self.sample, name, self.examples, evidence.unconfirmed.get(name, 0))
        notes = [*label_notes(labels), *calibration_notes(evidence.calibration, name)]
        if self.slicer.left_out:
            notes.append(f"Of models and of tags, only the {MOST_SLICES} with the most reviewed outputs are shown.")
        quality = self.evidence.quality(name)
        judge_mean, judge_pass_rate = self._by_the_judge(name, scale)
        notes += selection_notes(raw.comparison, judge_pass_rate)
        return CriterionReport(
            question=evidence.rubric.criteria[name].question,
            kind=scale.kind,
            levels=list(scale.levels),
            verdict=across_languages(verdict(raw, calibrated, serving=bool(languages)), slices),
            mean=quality.mean,
            pass_rate=quality.pass_rate,
            shares=quality.shares,
            judge_mean=judge_mean,
            judge_pass_rate=judge_pass_rate,
            agreement=raw.agreement(),
            calibrated_agreement=calibrated.agreement() if calibrated else None,
            reviewers=reviewer_agreement(raw),
            labels=labels,
            reliability=reliability(raw.comparison),
            calibrated_reliability=reliability(calibrated.comparison) if calibrated else [],
            slices=slices,
            differences=self._differences(name, slices) if scale.kind in ("ordinal", "yes_no") else [],
            precision=list(_precision(quality, scale)),
            history=[self._round_figures(round, name, scale) for round in evidence.rounds],
            disagreements=worst_disagreements(raw.comparison, name),
            notes=notes,
        )

    def _by_the_judge(self, name: str, scale: Scale) -> tuple[Estimate, Estimate]:
        frame = self.evidence.frame
        sample = self.sample if self.evidence.round else Sample(frame, [1.0] * len(frame))
        return _raw_quality(sample.observations, sample.weights, name, scale)

    def _differences(self, name: str, slices: list[Slice]) -> list[Difference]:
        """Each model against the most reviewed one."""
        models = [part.name for part in slices if part.by == "model" and part.items >= _FEWEST_TO_COMPARE_MODELS]
        if len(models) < 2:
            return []
        baseline, *others = [self.evidence.quality(name, _written_by(model)) for model in models]
        return [
            Difference(
                model=model,
                baseline=models[0],
                mean=quality_difference(quality.mean, baseline.mean),
                pass_rate=quality_difference(quality.pass_rate, baseline.pass_rate),
            )
            for model, quality in zip(models[1:], others, strict=True)
        ]

    def _round_figures(self, round: Round, name: str, scale: Scale) -> RoundFigures:
        sample = self.rounds[round.id]
        figures = Figures(Comparison.of(without(sample, self.examples), name, scale))
        quality = round_quality(self.evidence.rubric, name, round, sample.observations)
        return RoundFigures(
            round_id=round.id,
            name=round.name,
            items=figures.reviewed.items,
            kappa=figures["kappa"],
            ceiling=figures.ceiling,
            mean=quality.mean,
            pass_rate=quality.pass_rate,
        )


def _written_by(model: str) -> Within:
    return lambda item: item.model == model


def _raw_quality(
    observations: Sequence[Observation], weights: Sequence[float], name: str, scale: Scale
) -> tuple[Estimate, Estimate]:
    """The mean and pass rate that the judge alone would report. Their error is bias, which no interval shows."""
    method = "the judge's raw scores"
    answers = [judge_answer(name, observation) for observation in observations]
    scores = [answer.score for answer in answers if answer and answer.score is not None]
    kept = [weight for weight, answer in zip(weights, answers, strict=True) if answer]
    if not scores or not scale.numeric:
        reason = "The judge has scored no output yet." if scale.numeric else "Categories have no mean or pass rate."
        return (Estimate.undefined(reason, method=method),) * 2

    def average(values: list[float]) -> Estimate:
        reason = "Not corrected by reviews, so it has no interval."
        return Estimate(value=float(np.average(values, weights=kept)), n=len(scores), method=method, reason=reason)

    pass_rate = Estimate.undefined("This criterion has no pass mark.", method=method)
    if scale.gates:
        pass_rate = average([float(bool(scale.passes(score))) for score in scores])
    return average([scale.number(score) for score in scores]), pass_rate


def _precision(quality: Quality, scale: Scale) -> Iterator[Precision]:
    for share in _MARGINS:
        if scale.numeric and scale.kind != "yes_no":
            margin = share * (scale.bounds[1] - scale.bounds[0])
            if (more := reviews_needed(quality.mean, margin)) is not None:
                yield Precision(figure="mean", margin=margin, more_reviews=more)
        if (more := reviews_needed(quality.pass_rate, 2 * share)) is not None:
            yield Precision(figure="pass_rate", margin=2 * share, more_reviews=more)


def _basis(asked: Round | None, sample: Sample) -> str:
    if asked:
        drawn = summarise_round(asked, sample)
        return (
            f"Based on the blind reviews of round {asked.name}: {drawn.reviewed:,} of the {drawn.drawn:,} outputs "
            f"drawn at random from {drawn.population:,}. Each is weighted by its chance of being drawn."
        )
    sampled = {review.round_id is not None for seen in sample.observations for review in seen.reviews}
    if not sampled:
        return "There are no reviews yet."
    if sampled == {False}:
        return (
            "Based on labels given outside any round, each counting once. They are not a random sample of all outputs."
        )
    weighting = "A round's reviews are weighted by their chance of being drawn, and count once on average."
    if sampled == {True}:
        return f"Based on the blind reviews of all rounds, which are random samples. {weighting}"
    return (
        f"Based on all labels, of which only those from rounds are a random sample. {weighting} Any other counts once."
    )
