"""DeepEval: G-Eval for each criterion, with its steps given, its cache and display off, and one shared HTTP client."""

import httpx
from deepeval import evaluate
from deepeval.evaluate import AsyncConfig, CacheConfig, DisplayConfig
from deepeval.metrics import GEval
from deepeval.models import OpenAIModel
from deepeval.test_case import LLMTestCase, SingleTurnParams

from benchmarks.peers.worker import Job, serve

SHOWN = [SingleTurnParams.INPUT, SingleTurnParams.ACTUAL_OUTPUT]


def grade(job: Job) -> int:
    model = OpenAIModel(job.model, async_http_client=httpx.AsyncClient())
    results = evaluate(
        [LLMTestCase(input=item["input"], actual_output=item["output"]) for item in job.items],
        [
            GEval(name, SHOWN, evaluation_steps=[wording], model=model, top_logprobs=5)
            for name, wording in job.criteria.items()
        ],
        # It counts items, and asks about an item's criteria at once.
        async_config=AsyncConfig(max_concurrent=job.concurrency // len(job.criteria)),
        cache_config=CacheConfig(write_cache=False),
        display_config=DisplayConfig(show_indicator=False, print_results=False, inspect_after_run=False),
    )
    return sum(result.success for result in results.test_results)


if __name__ == "__main__":
    serve(grade)
