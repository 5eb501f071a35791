"""Grade on the local model, in a thread of its own and in the order asked."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from judge.core.errors import BadInput, Problem, Refusal, TooLarge
from judge.core.grade import Attempt, Grade
from judge.core.item import Item
from judge.core.rubric import Rubric
from judge.embedded.cache import installed
from judge.embedded.catalog import JUDGES
from judge.grading.embedded.answers import read_answer
from judge.grading.embedded.questions import questions_for
from judge.grading.grades import answered, failed
lazy from judge.embedded.chooser import load_chooser

STARTER_NOTICE = (
    "The embedded model is a starter judge that often misses what a larger one would catch: for a stronger judge, "
    "set JUDGE_MODELS to a litellm model name, such as openai/gpt-4o, along with that provider's key."
)

# The model spreads each question over the cores. Grades taken side by side would only all finish last.
_worker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="embedded-judge")


class EmbeddedJudge:
    def __init__(self, name: str) -> None:
        if name not in JUDGES:
            raise BadInput(f"{name!r} is not an embedded judge. In JUDGE_MODELS, use one of {', '.join(JUDGES)}.")
        self.name = name

    async def grade(self, rubric: Rubric, item: Item) -> Grade:
        try:
            folder = await asyncio.wrap_future(installed(JUDGES[self.name]))
            return await asyncio.wrap_future(_worker.submit(self._grade, folder, rubric, item))
        except (BadInput, TooLarge) as refusal:
            message = f"The embedded judge cannot grade this item: {refusal}. Set JUDGE_MODELS to a stronger judge."
            problem = Problem(code=refusal.problem.code, message=message)
        except Refusal as refusal:
            problem = refusal.problem
        except (RuntimeError, MemoryError) as error:
            problem = Problem(code="model_unavailable", message=f"The embedded judge stopped: {error!r}")
        return failed(rubric, item, self.name, problem, [Attempt(model=self.name, error=problem, cost_usd=0.0)])

    def _grade(self, folder: Path, rubric: Rubric, item: Item) -> Grade:
        model = load_chooser(folder)
        started = time.perf_counter()
        # Every question is worded before any is asked, so that a refusal comes at once.
        asked = {name: questions_for(rubric, name, item, model.tokens) for name in rubric.criteria}
        criteria = {
            name: read_answer(rubric.scales[name], [model.weigh(*question) for question in questions])
            for name, questions in asked.items()
        }
        lengths = [len(question.tokens) for questions in asked.values() for question in questions]
        attempt = Attempt(
            model=self.name,
            input_tokens=sum(lengths),
            output_tokens=len(lengths),
            latency_ms=1000 * (time.perf_counter() - started),
            cost_usd=0.0,
        )
        return answered(rubric, item, self.name, criteria, [attempt])
