"""autoevals: a classifier for each criterion, on one shared client. It stores nothing."""

import asyncio

from autoevals import LLMClassifier, init
from openai import AsyncOpenAI

from benchmarks.peers.worker import Job, count_passes, serve

SCORES = {str(level): (level - 1) / 4 for level in range(1, 6)}


async def grade(job: Job) -> int:
    classifiers = [
        LLMClassifier(name, wording + "\nInput: {{input}}\nOutput: {{output}}", SCORES, model=job.model)
        for name, wording in job.criteria.items()
    ]

    async def passes(item: dict[str, str]) -> bool:
        return all([(await classifier.eval_async(**item)).score == 1 for classifier in classifiers])

    return await count_passes(passes, job.items, job.concurrency)


if __name__ == "__main__":
    init(AsyncOpenAI(), is_async=True)
    with asyncio.Runner() as runner:
        serve(lambda job: runner.run(grade(job)))
