"""Rubric: what is asked about an item. A version is immutable and named by its content."""

from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from judge.core.base import Given, Moment, Name, Slug, Value, fingerprint
from judge.core.check import Check
from judge.core.errors import BadInput
from judge.core.item import Content
from judge.core.scale import Level, Scale

MAX_LEVELS = 101
Wording = Annotated[str, Field(min_length=1, max_length=20_000, coerce_numbers_to_str=True)]


class Criterion(Given):
    """One question. With `levels` it is ordinal, with `labels` a choice of category, with neither yes or no."""

    question: Wording
    levels: Annotated[dict[int, Wording], Field(min_length=2)] | None = None
    """Descriptions of some levels. The scale is every whole number from the lowest key to the highest."""
    labels: Annotated[dict[Name, Wording], Field(min_length=2, max_length=MAX_LEVELS)] | None = None
    """Categories and their descriptions."""
    pass_at: int | None = None
    """The lowest level that passes."""
    weight: float = Field(1.0, ge=0, le=1000)
    guidance: Wording | None = None
    """Read by the judge alone, never by reviewers."""
    requires: list[Literal["input", "context", "reference"]] = []
    """Fields without which this criterion is not scored."""
    allow_not_applicable: bool = False

    @model_validator(mode="after")
    def _has_one_usable_scale(self) -> Self:
        if self.levels and self.labels:
            raise ValueError("give either levels or labels, not both")
        if self.labels and len({label.strip().casefold() for label in self.labels}) < len(self.labels):
            raise ValueError("labels must differ by more than letter case")
        if self.levels and not -1000 <= min(self.levels) < max(self.levels) < min(min(self.levels) + MAX_LEVELS, 1001):
            raise ValueError(f"a scale has at most {MAX_LEVELS} levels, between -1000 and 1000")
        if self.pass_at is not None:
            if not self.levels:
                raise ValueError("pass_at needs levels")
            if not min(self.levels) < self.pass_at <= max(self.levels):
                raise ValueError(f"pass_at must be above {min(self.levels)} and at most {max(self.levels)}")
        return self


class Example(Given):
    """A scored item shown to the judge: either written out, or a pointer to a stored item, which can be erased."""

    item_id: Name | None = None
    content_hash: Name | None = None
    """Tells apart stored items that share an id."""
    input: Content = None
    output: Content = None
    output_b: Content = None
    context: Content = None
    reference: Content = None
    scores: dict[str, Level] = Field(min_length=1)
    note: Wording | None = None

    @model_validator(mode="after")
    def _points_or_shows(self) -> Self:
        if self.item_id is None and self.output is None:
            raise ValueError("an example needs an output or an item_id")
        return self


class JudgeChoice(Given):
    """Which of the operator's models grade, and how they work together."""

    models: list[Name] = []
    """Configured models, in order. Empty means all of them."""
    mode: Literal["first", "panel", "cascade"] = "first"
    """first: the first eligible model, with the rest as fallbacks. cascade: the next is asked when one is unsure."""
    samples: int = Field(1, ge=1, le=20)


class Rubric(Given):
    name: Slug
    description: Wording | None = None
    producer: Name | None = None
    """The model to assume when an item names none."""
    compare: bool = False
    """Grade pairs: each criterion is answered a, b or tie."""
    criteria: dict[Name, Criterion] = Field({}, max_length=50)
    checks: list[Check] = Field([], max_length=50)
    examples: list[Example] = Field([], max_length=50)
    judge: JudgeChoice = Field(default_factory=JudgeChoice)
    min_agreement: float | None = Field(None, ge=0.5, lt=1)
    """The judge decides only where it is shown to agree with reviewers this often; the rest go to a person."""

    @model_validator(mode="after")
    def _is_answerable(self) -> Self:
        if not self.criteria and not self.checks:
            raise ValueError("a rubric needs at least one criterion or check")
        for name, criterion in self.criteria.items():
            if self.compare and (criterion.levels or criterion.labels):
                raise ValueError(f"{name}: with compare: true the answer is a, b or tie, so give no levels or labels")
        for example in self.examples:
            if unknown := example.scores.keys() - self.criteria.keys():
                raise ValueError(f"an example scores {min(unknown)!r}, which is not a criterion")
            example.scores = {name: self.scale(name).read(score) for name, score in example.scores.items()}
        return self

    @cached_property
    def version(self) -> str:
        """Defaults are left out, so that a field added in a later release renames no version."""
        return fingerprint(self.model_dump(mode="json", exclude_defaults=True))[:12]

    @cached_property
    def scales(self) -> dict[str, Scale]:
        return {name: self.scale(name) for name in self.criteria}

    def scale(self, name: str) -> Scale:
        criterion = self.criteria[name]
        if self.compare:
            return Scale("pair", ("b", "tie", "a"))
        if criterion.levels:
            return Scale("ordinal", tuple(range(min(criterion.levels), max(criterion.levels) + 1)), criterion.pass_at)
        if criterion.labels:
            return Scale("category", tuple(criterion.labels))
        return Scale("yes_no", (False, True))

    def scale_of(self, written: str) -> Scale:
        """For a criterion named by a user, who may have mistyped it."""
        if written not in self.criteria:
            known = ", ".join(self.criteria) or "none"
            raise BadInput(
                f"{written!r} is not a criterion of {self.name!r}. It has: {known}.", code="unknown_criterion"
            )
        return self.scales[written]

    def wording_key(self, name: str) -> str:
        """Names what a reviewer sees of a criterion. Reviews carry over between versions while it is unchanged."""
        shown = self.criteria[name].model_dump(mode="json", include={"question", "levels", "labels"})
        return fingerprint(shown, self.compare)[:12]

    def changed(self, **fields: object) -> Rubric:
        """Another version. Unlike `model_copy`, it is validated and does not inherit the cached `version`."""
        return Rubric.model_validate({**self.model_dump(exclude_defaults=True), **fields})

    def showing(self, examples: list[Example]) -> Rubric:
        """This same version, with the text of the stored items that its examples point to."""
        shown = self.model_copy(update={"examples": examples})
        vars(shown)["version"] = self.version
        return shown


class RubricVersion(Value):
    name: str
    version: str
    active: bool
    created_at: Moment
    rubric: Rubric
