from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from judge.api.parameters import Caller, Here, Owner
from judge.core.erasure import Erasure, NewErasure
from judge.service import erasure

router = APIRouter(tags=["Operations"])


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(request: Request, _: Caller) -> PlainTextResponse:
    """For Prometheus."""
    return PlainTextResponse(request.app.state.metrics.as_text(), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@router.post("/erasures")
def erase_items(workspace: Here, actor: Owner, wanted: NewErasure) -> Erasure:
    """Erase items' text for good, with the reasons and critiques that may quote it. Scores stay."""
    return erasure.erase_items(workspace, actor, wanted)
