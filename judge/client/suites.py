from judge.client.calls import Calls, call
from judge.client.http import path
from judge.core.page import MAX_PAGE, Page
from judge.core.queries import GradeDetail
from judge.core.suite_run import Comparison, GateSettings, History, Measurements, PastRun, SuiteRun


class SuiteCalls(Calls):
    @call
    async def store_suite_run(self, run: SuiteRun) -> PastRun:
        """Keep a run's rates. To run a suite, see `judge.suites.run_file`."""
        return await self.http.call("POST", path("suite-runs"), PastRun, run.without_text())

    @call
    async def suite_run(self, run_id: str) -> SuiteRun:
        return await self.http.call("GET", path("suite-runs", run_id), SuiteRun)

    @call
    async def suite_history(self, suite: str, runs: int = 20) -> History:
        """The latest runs, and which rates are declining across them."""
        return await self.http.call("GET", path("suites", suite, "history"), History, runs=runs)

    @call
    async def compare_runs(
        self,
        baseline: str | Measurements,
        current: str | Measurements,
        *,
        gate: GateSettings | None = None,
        regrade: bool = False,
    ) -> Comparison:
        """Each side is the id of a suite run or of a run of items, or the content of a baseline file."""
        body = {"baseline": baseline, "current": current, "gate": gate or GateSettings(), "regrade": regrade}
        return await self.http.call("POST", path("comparisons"), Comparison, body)

    @call
    async def failures(self, rubric: str, limit: int = 100) -> list[GradeDetail]:
        """The latest items that failed, are flagged or need review, each with its text and reviews."""
        url = path("rubrics", rubric, "failures")
        found: list[GradeDetail] = []
        cursor = None
        while len(found) < limit:
            page = await self.http.call("GET", url, Page[GradeDetail], limit=MAX_PAGE, cursor=cursor)
            found += page.data
            if (cursor := page.next_cursor) is None:
                break
        return found[:limit]
