"""From samples to each case's pass rate, for the three kinds of test."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean, median

from judge.checks import CheckError, run_checks
from judge.checks.outcome import quote
from judge.checks.subject import structure
from judge.core.item import ItemText
from judge.core.rubric import Rubric
from judge.core.suite import Behaviour, Case
from judge.stats.invariance import Likeness, chance_of_disagreement
from judge.suites.measuring import does_not_apply
from judge.suites.sampling import Sample
from judge.suites.templates import part

# Five repeats that all flip have a p-value of 0.008, which this leaves room for.
_SIGNIFICANT = 0.02
_UNSTEADY = "The result differs on every repeat. Watch a field or a score, or set a tolerance."
_MISSING = "(missing)"
_EXPECTED = {"up": "rise", "down": "fall", "not_up": "not rise", "not_down": "not fall"}


@dataclass
class Attempted:
    """One case under one test."""

    case: Case
    originals: Sequence[Sample] = ()
    changed: Sequence[Sample] | None = None
    """None where the test makes no change."""
    skipped: str | None = None
    error: str | None = None
    """Why the change could not be made."""


@dataclass
class Marks:
    """For each repeat, 1 for a pass, 0 for a failure and None where unknown. Empty if the case was skipped."""

    values: list[float | None] = field(default_factory=list)
    reason: str | None = None
    excused: bool = False
    """Its differences are within the target's own variation."""
    likeness: Likeness | None = None


def mark(test: Behaviour, rubric: Rubric | None, attempts: Sequence[Attempted]) -> list[Marks]:
    marks = [_mark_case(test, rubric, attempted) for attempted in attempts]
    likenesses = [each.likeness for each in marks if each.likeness]
    unsteady = [each for each in marks if each.reason == _UNSTEADY]
    if len(unsteady) > len(likenesses):  # A few such cases are chance; most of them make a test that cannot fail.
        for each in unsteady:
            each.values = [None]
    if any(likeness.varies for likeness in likenesses) and chance_of_disagreement(likenesses) > _SIGNIFICANT:
        for each in marks:
            each.excused = True
    return marks


def _mark_case(test: Behaviour, rubric: Rubric | None, attempted: Attempted) -> Marks:
    if attempted.skipped or attempted.error:
        return Marks([None] if attempted.error else [], attempted.skipped or attempted.error)
    samples = attempted.originals if attempted.changed is None else attempted.changed
    if test.kind == "minimum":
        if test.is_plain and not attempted.case.checks:
            samples = [sample for sample in samples if not does_not_apply(sample.grade)]
            if not samples:
                return Marks([], "No criterion applied.")
        verdicts = [_meets(test, rubric, sample) for sample in samples]
        reasons = [why for wanted in (0.0, None) for value, why in verdicts if value == wanted]
        return Marks([value for value, _ in verdicts], next(iter(reasons), None))

    before = [seen for sample in attempted.originals if (seen := _watched(test, sample)) is not None]
    after = [seen for sample in samples if (seen := _watched(test, sample)) is not None]
    error = next((sample.error for sample in (*attempted.originals, *samples) if sample.error), None)
    if not before or not after:
        return Marks([None] * len(samples), error or f"There is no value for {', '.join(test.watch)}.")
    for position, path in enumerate(test.watch):
        if all(seen[position] is _MISSING for seen in before):
            return Marks([None] * len(samples), f"No output on the unchanged input has {path}.")
    if test.kind == "invariance":
        marks = _stays(test, before, after)
    else:
        marks = _moves(test, rubric, [seen[0] for seen in before], [seen[0] for seen in after])
    if marks.values:
        marks.values += [None] * (len(samples) - len(after))
    marks.reason = marks.reason or error
    return marks


def _meets(test: Behaviour, rubric: Rubric | None, sample: Sample) -> tuple[float | None, str | None]:
    if sample.reply is None:
        return 0.0 if sample.crashed else None, sample.error
    case = sample.case
    item = ItemText(input=case.input, output=sample.reply.output, context=case.context, reference=case.reference)
    try:
        checked = run_checks(test.checks or case.checks, item)
    except CheckError as error:
        return None, str(error)
    grade = sample.grade if test.is_plain else None
    for check in (*checked, *(grade.checks if grade else ())):
        if check.required and not check.passed:
            return 0.0, f"{check.name}: {check.reason}"
    if not (test.is_plain and rubric) or does_not_apply(grade):
        return 1.0, None
    if grade is None or grade.passed is None:
        return None, sample.error or "The judge left the verdict to a person."
    failures = (
        f"{name} scored {answer.score}: {answer.reason or 'no reason given'}"
        for name, answer in grade.criteria.items()
        if answer.score is not None and rubric.scales[name].passes(answer.score) is False
    )
    return float(grade.passed), "; ".join(failures)


def _watched(test: Behaviour, sample: Sample) -> list[object] | None:
    """The value at each watched path, or None if one is unknown. A field that the output lacks is known: missing."""
    if sample.reply is None:
        return None
    seen: list[object] = []
    for path in test.watch:
        source, _, name = path.partition(".")
        if source == "output":
            try:
                value = structure(part(sample.reply.output, name or None))
            except LookupError:
                value = _MISSING
            seen.append(value.strip() if isinstance(value, str) and value is not _MISSING else value)
        elif sample.grade is None or sample.grade.error:
            return None
        elif source == "criteria":
            score = sample.grade.criteria[name].score
            seen.append(_MISSING if score is None else score)
        elif (verdict := getattr(sample.grade, source)) is None and sample.grade.status == "needs_review":
            return None
        else:
            seen.append(_MISSING if verdict is None else verdict)
    return seen


def _stays(test: Behaviour, before: list[list[object]], after: list[list[object]]) -> Marks:
    """A repeat passes as far as it agrees with the unchanged results as often as they do with each other."""
    results = [*before, *after]
    same = [[_same(one, other, test.tolerance) for other in results] for one in results]
    likeness = Likeness(same, len(before))
    if likeness.own == 0:
        return Marks([], _UNSTEADY)
    shares = [min(1.0, fmean(row[: len(before)]) / likeness.own) for row in same[len(before) :]]
    odd = after[shares.index(min(shares))]
    usual = before[max(range(len(before)), key=lambda position: sum(same[position][: len(before)]))]
    moved = (
        f"{path} went from {quote(old)} to {quote(new)}"
        for path, old, new in zip(test.watch, usual, odd, strict=True)
        if not _same(old, new, test.tolerance)
    )
    return Marks(list(shares), "; ".join(moved), likeness=likeness)


def _moves(test: Behaviour, rubric: Rubric | None, before: list[object], after: list[object]) -> Marks:
    """A move is measured from the median of the unchanged results, and staying put from their whole range."""
    path, sign = test.watch[0], 1 if test.expect in ("up", "not_down") else -1
    starts = [sign * number for seen in before if (number := _number(seen)) is not None]
    if not starts:
        return Marks([None] * len(after), f"{path} is {quote(before[0])}, which is not a number.")
    must_move = test.expect in ("up", "down")
    start = median(starts) if must_move else min(starts)
    if ends := _ends(path, rubric):
        worst, best = sorted(sign * end for end in ends)
        if start + test.tolerance >= best if must_move else start - test.tolerance <= worst:
            return Marks([], f"{path} was already at the end of its scale.")

    def as_expected(seen: object) -> bool:
        if (number := _number(seen)) is None:
            return False
        return sign * number > start + test.tolerance if must_move else sign * number >= start - test.tolerance

    reasons = (
        f"{path} should {_EXPECTED[str(test.expect)]}, but went from {sign * start:g} to {quote(seen)}"
        for seen in after
        if not as_expected(seen)
    )
    return Marks([float(as_expected(seen)) for seen in after], next(reasons, None))


def _ends(path: str, rubric: Rubric | None) -> tuple[float, float] | None:
    if rubric and path.startswith("criteria."):
        return rubric.scales[path.removeprefix("criteria.")].bounds
    return (0, 1) if path in ("passed", "score") else None


def _number(seen: object) -> float | None:
    """Also from text: whether 900 may be written "900" is for a check to say."""
    try:
        number = float(seen)  # type: ignore[arg-type]
    except TypeError, ValueError, OverflowError:
        return None
    return number if abs(number) < float("inf") else None


def _same(one: object, other: object, tolerance: float) -> bool:
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(_same(*pair, tolerance) for pair in zip(one, other, strict=True))
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_same(one[key], other[key], tolerance) for key in one)
    if tolerance and (first := _number(one)) is not None and (second := _number(other)) is not None:
        return abs(first - second) <= tolerance
    return one == other and isinstance(one, bool) == isinstance(other, bool)
