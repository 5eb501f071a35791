"""Sample: one call of the target on one case, with the output's grade."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from judge.core.base import fingerprint
from judge.core.errors import RateLimited, TooLarge, Unavailable
from judge.core.grade import Grade
from judge.core.item import Item
from judge.core.rubric import Rubric
from judge.core.suite import Case, Suite
from judge.core.suite_target import Reply
from judge.suites.app import App, TargetError
from judge.suites.refusals import reads_as_refusal

Grader = Callable[[Rubric, Item], Awaitable[Grade]]

_TIMEOUTS_BEFORE_GIVING_UP = 20


@dataclass
class Sample:
    case: Case
    """As the target saw it, after any change."""
    reply: Reply | None = None
    grade: Grade | None = None
    error: str | None = None
    """Why there is no reply, or no grade though one was wanted."""

    @property
    def crashed(self) -> bool:
        """Surviving a staged fault is the thing tested, so there an error is a failure."""
        return self.reply is None and self.case.fault is not None


class Sampler:
    """Calls the target, a bounded number at a time, and grades what it says."""

    def __init__(self, suite: Suite, app: App, rubric: Rubric | None, grade: Grader) -> None:
        self._suite, self._app, self._rubric, self._grade = suite, app, rubric, grade
        self._slots = asyncio.Semaphore(suite.concurrency)
        self._grading_slots = asyncio.Semaphore(max(suite.concurrency, 16))
        self._timeouts, self._has_answered = 0, False

    async def repeat(self, case: Case, *, graded: bool) -> list[Sample]:
        repeats = self._app.repeats(case, self._suite.repeats)
        samples = await asyncio.gather(*(self._call(case, repeat) for repeat in range(repeats)))
        if graded and self._rubric:
            await asyncio.gather(*(self._add_grade(self._rubric, sample) for sample in samples))
        return samples

    async def _call(self, case: Case, repeat: int) -> Sample:
        seed = int(fingerprint(self._suite.seed, case.name, case.content_hash, repeat)[:7], 16)
        timeout = self._suite.target.timeout
        async with self._slots:
            if self._timeouts >= _TIMEOUTS_BEFORE_GIVING_UP and not self._has_answered:
                return Sample(case, error="The target was not called, since it had timed out every time.")
            started = time.perf_counter()
            try:
                async with asyncio.timeout(None if self._app.keeps_time else timeout):
                    reply = await self._app.answer(case, repeat, seed)
            except TimeoutError:
                self._timeouts += 1
                return Sample(case, error=f"The target gave no answer in {timeout:g} s.")
            except TargetError as error:
                return Sample(case, error=f"The target failed: {error}")
            elapsed_ms = 1000 * (time.perf_counter() - started)
        self._has_answered = True
        defaults = {
            "model": self._suite.target.model,
            "latency_ms": None if self._suite.target.recorded else elapsed_ms,
            "refused": reads_as_refusal(reply.output),
        }
        missing = {name: default for name, default in defaults.items() if getattr(reply, name) is None}
        return Sample(case, reply.model_copy(update=missing | {"fake": reply.fake or self._suite.target.fake}))

    async def _add_grade(self, rubric: Rubric, sample: Sample) -> None:
        if sample.reply is None:
            return
        case = sample.case
        item = Item(
            input=case.input,
            output=sample.reply.output,
            context=case.context,
            reference=case.reference,
            model=sample.reply.model,
            group=case.name,
            language=case.language,
            source="eval",
            tags=[f"suite:{self._suite.name}", *(["target:fake"] if sample.reply.fake else []), *case.tags[:48]],
        )
        try:
            async with self._grading_slots:
                sample.grade = await self._grade(rubric, item)
        except (TooLarge, RateLimited, Unavailable) as refusal:
            sample.error = f"The output was not graded: {refusal}"
        else:
            if sample.grade.error:
                sample.error = f"The judge failed: {sample.grade.error.message}"
