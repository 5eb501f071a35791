"""Bare litellm: one call for all criteria, asking for what we ask for. Nothing is checked or stored."""

import asyncio
import json
from functools import partial

import litellm

from benchmarks.peers.worker import Job, count_passes, serve


def closed(properties: dict) -> dict:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


async def grade(job: Job) -> int:
    answer = closed({"reason": {"type": "string"}, "score": {"type": "integer", "enum": [1, 2, 3, 4, 5]}})
    schema = {"name": "verdict", "strict": True, "schema": closed(dict.fromkeys(job.criteria, answer))}
    ask = partial(litellm.acompletion, f"openai/{job.model}", temperature=0, logprobs=True, top_logprobs=5)

    async def passes(item: dict[str, str]) -> bool:
        messages = [
            {"role": "system", "content": "\n\n".join(job.criteria.values())},
            {"role": "user", "content": "Input: {input}\nOutput: {output}".format(**item)},
        ]
        reply = await ask(messages, response_format={"type": "json_schema", "json_schema": schema})
        return all(each["score"] == 5 for each in json.loads(reply.choices[0].message.content).values())

    return await count_passes(passes, job.items, job.concurrency)


if __name__ == "__main__":
    with asyncio.Runner() as runner:
        serve(lambda job: runner.run(grade(job)))
