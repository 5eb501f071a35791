"""promptfoo's `webhook` assertion and `llm-rubric` grader."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from judge.api.errors import Failure
from judge.api.parameters import Caller, Here
from judge.core.base import Given, Name, Slug
from judge.core.errors import BadInput, Refusal, explain
from judge.core.explanation import explain_grade, no_verdict_code
from judge.core.grade import GradeOptions
from judge.core.item import Content, Item
from judge.core.promptfoo import AssertionContext, AssertionResult, model_of
from judge.core.rubric import Criterion, Rubric
from judge.service import grading
from judge.service.workspace import Workspace

router = APIRouter(
    prefix="/promptfoo",
    tags=["Integrations"],
    responses={
        424: {
            "model": Failure,
            "description": "No verdict: the judge failed, a person must decide, or no criterion applies.",
        }
    },
)
_NAME = TypeAdapter[str](Slug)


class NoVerdict(Refusal):
    """promptfoo can invert any 2xx answer into a pass, so this must not be one."""

    status = 424


class Options(GradeOptions):
    model_config = ConfigDict(use_attribute_docstrings=True)  # FastAPI describes a query from its fields.

    producer: Name | None = None
    """The model that wrote the output, as litellm or promptfoo names it."""
    calibrated: bool = False
    """True lets the calibration and reviews decide, so that a result may change with no commit."""


class WebhookOptions(Options):
    rubric: Slug = Field(examples=["support-reply"])


class WebhookCall(Given):
    model_config = ConfigDict(extra="ignore")  # promptfoo writes this body, and may add to it.

    output: Content
    context: AssertionContext = Field(default_factory=AssertionContext)


class GraderCall(Given):
    rubric: Annotated[str, Field(min_length=1, max_length=10_000)] | Rubric
    """One word names a rubric. Other text is a requirement, judged yes or no."""
    output: Content
    input: Content = None
    context: Content = None
    reference: Content = None
    provider: Annotated[str, Field(max_length=10_000)] | None = None
    """promptfoo's id of the provider that wrote the output."""


@router.post("/webhook", openapi_extra={"security": [{"HTTPBasic": []}]})
async def promptfoo_webhook(
    workspace: Here, _: Caller, options: Annotated[WebhookOptions, Query()], call: WebhookCall
) -> AssertionResult:
    """For the `webhook` assertion, with the key as a Basic password. A retry joins the judge call under way."""
    return await _assess(workspace, options.rubric, options, None, output=call.output, **call.context.item_fields())


@router.post("/llm-rubric")
async def promptfoo_grader(
    workspace: Here, _: Caller, options: Annotated[Options, Query()], call: GraderCall
) -> AssertionResult:
    """Serves as the grader of `llm-rubric` assertions, through promptfoo's HTTP provider."""
    rubric = _named_or_written(call.rubric.strip()) if isinstance(call.rubric, str) else call.rubric
    return await _assess(workspace, rubric, options, call.provider, **call.model_dump(exclude={"rubric", "provider"}))


def _named_or_written(text: str) -> str | Rubric:
    """By its form alone, so that a misspelt name is refused rather than judged as a requirement."""
    if not text:
        raise BadInput("rubric: give a rubric's name or a requirement.")
    try:
        return _NAME.validate_python(text)
    except ValidationError:
        question = f"Does the output meet this requirement? {text}"
        return Rubric(name="llm-rubric", criteria={"requirement": Criterion(question=question)})


async def _assess(
    workspace: Workspace, rubric: str | Rubric, options: Options, provider: str | None, **text: Content
) -> AssertionResult:
    try:
        item = Item(**text, model=model_of(options.producer or provider), source="eval")
    except ValidationError as error:
        raise BadInput(explain(error)) from None
    wanted = GradeOptions(**options.model_dump(include=set(GradeOptions.model_fields)))
    grade = await grading.grade(workspace, rubric, item, wanted)
    if grade.passed is None:
        raise NoVerdict(explain_grade(grade), code=no_verdict_code(grade))
    return AssertionResult.of(grade)
