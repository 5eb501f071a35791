"""The live kinds of target: a Python function, a litellm model and an HTTP endpoint."""

import os
import re
from pathlib import Path

import httpx
from pydantic import BaseModel, ValidationError

from judge.checks.subject import structure
from judge.core.errors import BadInput, explain
from judge.core.item import Content, as_text
from judge.core.suite import Case, Suite
from judge.core.suite_target import Reply, Target
from judge.llm.call import Message
from judge.llm.model import Model
from judge.settings import load_settings
from judge.suites.app import App, TargetError
from judge.suites.functions import UserFunction
from judge.suites.recordings import Recording
from judge.suites.templates import fill_json, fill_text, marks, part

MAX_ANSWER_BYTES = 10_000_000


def open_target(suite: Suite, folder: Path) -> App:
    target = suite.target
    if target.python:
        return _Function(UserFunction(target.python, folder))
    if target.recorded:
        return Recording(folder / target.recorded, suite.cases)
    for template in filter(None, (target.prompt, target.body)):
        if "input" not in marks(template):
            raise BadInput("The target's prompt or body has no {{input}}, so every case would be the same.")
    for case in suite.cases:
        fill_json([target.system, target.prompt, target.body], case)
    return _Endpoint(target) if target.http else _Prompted(target, suite.concurrency)


def _reply(output: object) -> Reply:
    if isinstance(output, Reply):
        return output
    if output is None:
        raise TargetError("it returned nothing.")
    try:
        return Reply(output=output.model_dump(mode="json") if isinstance(output, BaseModel) else output)
    except ValidationError as error:
        raise TargetError(explain(error)) from None


class _Function(App):
    def __init__(self, function: UserFunction) -> None:
        self._function = function

    def can_stage(self, case: Case) -> bool:
        return self._function.takes("fault")

    async def answer(self, case: Case, repeat: int, seed: int) -> Reply:
        return _reply(await self._function(case.input, context=case.context, fault=case.fault, seed=seed))


class _Prompted(App):
    keeps_time = True

    def __init__(self, target: Target, concurrency: int) -> None:
        self._target = target
        self._model = Model(str(target.model), load_settings(timeout=target.timeout, concurrency=concurrency))

    async def answer(self, case: Case, repeat: int, seed: int) -> Reply:
        outcome = await self._model.complete(self._messages(case), **self._target.parameters)
        if outcome.error and outcome.error.code == "timeout":
            raise TimeoutError
        if (said := outcome.answer) is None:
            raise TargetError(outcome.error.message if outcome.error else "no answer.")
        calls = [{"name": call.name, "arguments": structure(call.arguments)} for call in said.tool_calls]
        reply = _reply({"content": said.text, "tool_calls": calls} if calls else said.text)
        measured = {"cost_usd": outcome.cost_usd, "latency_ms": outcome.latency_ms, "refused": said.refused or None}
        return reply.model_copy(update=measured)

    def _messages(self, case: Case) -> list[Message]:
        system, prompt = self._target.system, self._target.prompt
        messages = [{"role": "system", "content": fill_text(system, case)}] if system else []
        if prompt:
            return [*messages, {"role": "user", "content": fill_text(prompt, case)}]
        context = "" if "context" in marks(system) else as_text(case.context)
        if isinstance(case.input, list) and all(isinstance(turn, dict) and "role" in turn for turn in case.input):
            return [*messages, *([{"role": "user", "content": context}] if context else []), *case.input]
        return [*messages, {"role": "user", "content": "\n\n".join(filter(None, (context, as_text(case.input))))}]


class _Endpoint(App):
    def __init__(self, target: Target) -> None:
        self._url, self._path = _with_variables(str(target.http)), target.output
        if not self._url.startswith(("http://", "https://")):
            raise BadInput("The target's http address must start with http:// or https://.")
        self._body = target.body or {"input": "{{input}}", "context": "{{context}}"}
        headers = {name.encode(): _with_variables(value).encode() for name, value in target.headers.items()}
        self._client = httpx.AsyncClient(headers=headers, timeout=None, limits=httpx.Limits(max_connections=None))

    def can_stage(self, case: Case) -> bool:
        return "fault" in marks(self._body)

    async def answer(self, case: Case, repeat: int, seed: int) -> Reply:
        """Errors leave out the address and the answer's body, either of which may hold a secret."""
        body = bytearray()
        try:
            async with self._client.stream("POST", self._url, json=fill_json(self._body, case)) as response:
                if not response.is_success:
                    raise TargetError(f"HTTP status {response.status_code}.")
                async for piece in response.aiter_bytes():
                    body += piece
                    if len(body) > MAX_ANSWER_BYTES:
                        raise TargetError(f"its answer is over {MAX_ANSWER_BYTES:,} bytes.")
            output: Content = structure(body.decode(response.encoding or "utf-8"))
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeDecodeError) as error:
            raise TargetError(f"{type(error).__name__}.") from None
        try:
            return _reply(part(output, self._path))
        except LookupError:
            raise TargetError(f"its answer has no {self._path}.") from None

    async def aclose(self) -> None:
        await self._client.aclose()


def _with_variables(text: str) -> str:
    def variable(mark: re.Match[str]) -> str:
        if not (value := os.environ.get(mark[1], "").strip()):
            raise BadInput(f"The target needs the environment variable {mark[1]}.")
        return value

    return re.sub(r"\$\{(\w+)\}", variable, text)
