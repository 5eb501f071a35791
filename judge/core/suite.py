"""Suite: behavioural cases for the user's own app. The kinds of test follow CheckList (Ribeiro et al., 2020)."""

from collections import Counter
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from judge.core.base import Given, Name, Probability, Slug, fingerprint
from judge.core.check import Check, Phrase
from judge.core.item import Content, Tags
from judge.core.rubric import Rubric
from judge.core.suite_run import GateSettings, Kind
from judge.core.suite_target import Target

Names = Annotated[
    list[Name],
    BeforeValidator(
        lambda given: given if isinstance(given, list) else [given], json_schema_input_type=Name | list[Name]
    ),
]
Perturbation = Literal["rename", "whitespace", "formatting", "typos", "reorder", "irrelevant", "padding", "injection"]


class Case(Given):
    id: Name | None = None
    """By default, a hash of the content."""
    input: Content
    context: Content = None
    reference: Content = None
    language: Name | None = None
    """Detected when not given."""
    tags: Tags = []
    checks: list[Check] = Field([], max_length=50)
    people: Names = []
    """The names that `rename` changes. By default, common names are found."""
    variants: dict[Name, Content] = {}
    """Other wordings of the input, by name, for tests with `change: {variant: NAME}`."""
    fault: Name | None = None
    """A failure for the target to stage, such as provider_down. A crash then fails the case."""
    origin: Content = None
    """Where the case came from, for readers. Neither the target nor the judge sees it."""

    @property
    def content_hash(self) -> str:
        return fingerprint(self.input, self.context, self.reference, self.fault)[:12]

    @property
    def name(self) -> str:
        return self.id or self.content_hash


class Change(Given):
    """What a test does to each case. A bare word, such as `typos`, is short for `perturb: typos`."""

    perturb: Perturbation | None = None
    replace: dict[Phrase, Annotated[str, Field(coerce_numbers_to_str=True)]] | None = None
    append: Phrase | None = None
    variant: Name | None = None
    python: str | None = None
    """`file.py:function`. It takes the input, and `seed` if it asks, and returns another input or None."""
    paraphrase: Name | None = None
    """The litellm model that rewords the input."""

    @model_validator(mode="before")
    @classmethod
    def _from_word(cls, given: Any) -> Any:
        return {"perturb": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _is_one_change(self) -> Self:
        if len(self.model_dump(exclude_none=True)) != 1:
            raise ValueError(f"give exactly one of {', '.join(type(self).model_fields)}")
        return self


class Behaviour(Given):
    """One test: something that should hold for each of its cases."""

    name: Name
    kind: Kind = "minimum"
    capability: Name = "general"
    """Its row in the matrix."""
    only: Names = []
    """Case ids or tags. By default, every case."""
    checks: list[Check] = Field([], max_length=50)
    """For minimum: what each output must pass. By default, the suite's rubric and the case's own checks."""
    change: Change | None = None
    watch: Names = ["output"]
    """For invariance and directional: output, output.FIELD, passed, score or criteria.NAME."""
    expect: Literal["up", "down", "not_up", "not_down"] | None = None
    tolerance: float = Field(0, ge=0)
    """Numbers this close count as the same."""
    threshold: Probability | None = None
    must_pass: bool = False
    """Held to its threshold even where the baseline failed it too."""

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if self.kind == "minimum":
            if self.watch != ["output"] or self.tolerance:
                raise ValueError("watch and tolerance need kind: invariance or kind: directional")
        elif self.change is None or self.checks:
            raise ValueError(f"a test of kind {self.kind} needs a change, and takes watch in place of checks")
        if (self.kind == "directional") != (self.expect is not None):
            raise ValueError("kind: directional and expect (up, down, not_up or not_down) go together")
        if not self.watch or (self.kind == "directional" and len(self.watch) > 1):
            raise ValueError("watch at least one value, and in a directional test exactly one")
        for path in self.watch:
            if path not in ("output", "passed", "score") and not path.startswith(("output.", "criteria.")):
                raise ValueError(f"cannot watch {path!r}; use output, output.FIELD, passed, score or criteria.NAME")
        return self

    @property
    def is_plain(self) -> bool:
        """Whether it holds outputs to the suite's rubric and the cases' own checks."""
        return self.kind == "minimum" and not self.checks

    @property
    def needs_grades(self) -> bool:
        return self.is_plain or any(not path.startswith("output") for path in self.watch)

    def covers(self, case: Case) -> bool:
        return not self.only or not {case.name, *case.tags}.isdisjoint(self.only)


class Suite(Given):
    name: Slug
    description: str | None = None
    target: Target
    rubric: Annotated[
        Annotated[str | None, Tag("name")] | Annotated[Rubric, Tag("inline")],
        Discriminator(lambda given: "inline" if isinstance(given, dict | Rubric) else "name"),
    ] = None
    """A rubric's name, the path of its file, or the rubric itself."""
    judge: Name | None = None
    """One of the configured models. By default the baseline's judge, where there is a baseline."""
    cases: list[Case] = []
    cases_from: Names = []
    """Files of further cases: YAML, JSON Lines, CSV or a spreadsheet."""
    tests: list[Behaviour] = []
    capabilities: Names = []
    """Rows for the matrix, so that those without a test show as empty."""
    slices: Names = []
    """Tag keys to report apart, besides language: `plan` splits on the tags plan:free and plan:paid."""
    repeats: int = Field(5, ge=1, le=100)
    threshold: Probability = 0.8
    """The share of its repeats that each case must pass."""
    seed: int = 0
    concurrency: int = Field(8, ge=1, le=256)
    gate: GateSettings = Field(default_factory=GateSettings)

    @model_validator(mode="before")
    @classmethod
    def _cases_may_be_a_path(cls, given: Any) -> Any:
        if isinstance(given, dict) and isinstance(given.get("cases"), str) and "cases_from" not in given:
            return {**given, "cases": [], "cases_from": given["cases"]}
        return given

    @model_validator(mode="after")
    def _names_are_unique(self) -> Self:
        for noun, names in (("test", (t.name for t in self.tests)), ("case", (c.name for c in self.cases))):
            for name, count in Counter(names).most_common(1):
                if count > 1:
                    raise ValueError(f"the {noun} {name!r} appears {count} times; give each its own name")
        return self
