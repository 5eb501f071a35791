"""What other tools call: promptfoo's hooks, exports, and the API's own description."""

from fastapi import APIRouter

from judge.api import exports, promptfoo, reference

router = APIRouter()
for _area in (promptfoo, exports, reference):
    router.include_router(_area.router)
