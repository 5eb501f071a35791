"""`judge serve` with its defaults, called with an issued key. Every grade is committed before it is acknowledged."""

import asyncio

import aiohttp

from benchmarks.peers.worker import Job, count_passes
from benchmarks.prompt_size import rubric_of
from tests.support.server import Server


class Ours:
    def __init__(self, server: Server) -> None:
        self._server = server
        with server.client() as owner:
            self._key = owner.issue_key("benchmark", "caller").secret
            for count in (1, 4):
                owner.put_rubric(rubric_of(count))

    def single_calls(self, job: Job, *, cached: bool = False) -> int:
        async def grade() -> int:
            async with aiohttp.ClientSession(headers={"Authorization": f"Bearer {self._key}"}) as http:

                async def passes(item: dict[str, str]) -> bool:
                    async with http.post(f"{self._server.url}/v1/grade", json=item | {"rubric": rubric}) as reply:
                        answer = await reply.json()
                    return answer["passed"] and answer["cached"] == cached

                return await count_passes(passes, job.items, job.concurrency)

        rubric = rubric_of(len(job.criteria)).name
        return asyncio.run(grade())

    def run(self, job: Job) -> int:
        """From sending the items to having read every grade."""
        unseen = [item | {"input": f"+{item['input'][:-1]}"} for item in job.items]  # Single calls have cached these.
        with self._server.client(self._key) as caller:
            grades = caller.grade_many(rubric_of(len(job.criteria)).name, unseen)
            return sum(bool(grade.passed) and not grade.cached for grade in grades)
