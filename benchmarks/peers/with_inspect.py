"""Inspect: `model_graded_qa` for each criterion. The outputs are given, so only the judge is called."""

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, get_model
from inspect_ai.scorer import CORRECT, model_graded_qa
from inspect_ai.solver import solver

from benchmarks.peers.worker import Job, serve


@solver
def given_output():
    async def solve(state, _generate):
        state.output = ModelOutput.from_content("given", state.metadata["output"])
        return state

    return solve


def grade(job: Job) -> int:
    template = "Input: {question}\nOutput: {answer}\n{instructions}"
    task = inspect_ai.Task(
        [Sample(item["input"], metadata={"output": item["output"]}) for item in job.items],
        solver=given_output(),
        scorer=[model_graded_qa(f"{wording}\n{template}") for wording in job.criteria.values()],
    )
    model = get_model(f"openai/{job.model}", responses_api=False, memoize=False)
    (log,) = inspect_ai.eval(task, model, max_connections=job.concurrency, display="none", log_realtime=False)
    return sum(all(score.value == CORRECT for score in sample.scores.values()) for sample in log.samples)


if __name__ == "__main__":
    serve(grade)
