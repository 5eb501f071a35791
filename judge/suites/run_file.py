"""A suite file, run here and graded and stored through a client. The command and the pytest plugin both use it."""

import math
from functools import partial
from pathlib import Path

import anyio

from judge.client import Client
from judge.client.calls import wait_for
from judge.core.errors import BadInput, Conflict
from judge.core.grade import Grade
from judge.core.identity import identify, same_model
from judge.core.item import Item
from judge.core.rubric import Rubric
from judge.core.suite import Suite
from judge.core.suite_run import Measurements, SuiteRun
from judge.files.rubrics import read_rubric
from judge.suites.deciding import decide
from judge.suites.files import read_baseline, read_suite
from judge.suites.gate import refuse_other_rubric
from judge.suites.recordings import recording
from judge.suites.runner import run_suite


def run_suite_file(
    client: Client,
    path: Path,
    *,
    suite: Suite | None = None,
    baseline: Path | None = None,
    record: Path | None = None,
    label: str | None = None,
) -> SuiteRun:
    """Run, decide and store. `suite` stands in for the file's content, for a caller that has read and changed it.

    With a `baseline` file the gate decides, and otherwise the thresholds. `record` is where to keep the outputs.
    """
    suite = suite or read_suite(path)
    before = read_baseline(baseline) if baseline else None
    written = suite.rubric
    if isinstance(written, str) and Path(written).suffix.lower() in (".yaml", ".yml", ".json"):
        written = read_rubric(path.parent / written)
    rubric = client.rubric(written) if isinstance(written, str) else written
    if before:
        refuse_other_rubric(before, rubric.name if rubric else None, rubric.version if rubric else None)
    judge = suite.judge or _judge_of(before, rubric, suite.target.model)
    # The cross-model rule then picks as it did for the baseline, also for a panel or a cascade.
    producers = sorted(filter(None, {suite.target.model, *(before.models[:19] if before else ())}))

    async def grade(rubric: Rubric, item: Item) -> Grade:
        # Sent inline, a branch's rubric does not displace the active version.
        named = written if isinstance(written, str) else rubric
        version = rubric.version if isinstance(written, str) else None
        call = partial(
            client.grade, named, item, rubric_version=version, judge=judge, also_written_by=producers, calibrated=False
        )
        try:
            return await anyio.to_thread.run_sync(call, abandon_on_cancel=True, limiter=anyio.CapacityLimiter(math.inf))
        except BadInput as refusal:
            if judge and not suite.judge and judge in str(refusal):
                raise BadInput(f"{refusal} It graded the baseline; to change judge, regrade the baseline.") from None
            raise

    finished = wait_for(run_suite(suite, rubric, grade, path.parent))
    run = finished.run.model_copy(update={"label": label})
    if record:
        record.write_text(recording((each.case, each.reply, each.error) for each in finished.samples), encoding="utf-8")
    try:
        run = decide(run, before, suite.gate)
    finally:  # A run that cannot be compared was still paid for.
        client.store_suite_run(run)
    return run


def _judge_of(baseline: Measurements | None, rubric: Rubric | None, producer: str | None) -> str | None:
    """The baseline's judge, if it is one model. Left to itself, another producer might be given another judge."""
    if not (baseline and baseline.judge and rubric and rubric.judge.mode == "first"):
        return None
    if producer and same_model(identify(baseline.judge), identify(producer)):
        raise Conflict(
            f"The baseline was graded by {baseline.judge}, which may not grade its own outputs. "
            "Name a third model as the suite's `judge`, and save the baseline again.",
            code="not_comparable",
        )
    return baseline.judge
