"""The typed client of the HTTP API. Every call is written once and offered both blocking and async."""

from typing import Self

from judge.client.access import AccessCalls
from judge.client.calibration import CalibrationCalls
from judge.client.calls import Awaiting, Blocking, wait_for
from judge.client.documents import DocumentCalls
from judge.client.exports import ExportCalls
from judge.client.grades import GradeCalls
from judge.client.operations import OperationCalls
from judge.client.refinement import RefinementCalls
from judge.client.reviewing import ReviewingCalls
from judge.client.reviews import ReviewCalls
from judge.client.rubrics import RubricCalls
from judge.client.runs import RunCalls
from judge.client.suites import SuiteCalls

__all__ = ["AsyncClient", "Client"]


class _Calls(
    RubricCalls,
    GradeCalls,
    RunCalls,
    ReviewCalls,
    ReviewingCalls,
    CalibrationCalls,
    RefinementCalls,
    DocumentCalls,
    SuiteCalls,
    ExportCalls,
    AccessCalls,
    OperationCalls,
):
    pass


class AsyncClient(_Calls, Awaiting):
    """`AsyncClient(url, key)`, which default to JUDGE_URL and JUDGE_API_KEY."""

    async def aclose(self) -> None:
        await self.http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()


class Client(_Calls, Blocking):
    """`Client(url, key)`, which default to JUDGE_URL and JUDGE_API_KEY. It also works inside a notebook's loop."""

    def close(self) -> None:
        wait_for(self.http.aclose())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
