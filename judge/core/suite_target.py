"""Target: the app that a suite tests. It runs in the caller's process, and is never sent to the server."""

from pathlib import PurePath
from typing import Any, Self

from pydantic import Field, model_validator

from judge.core.base import Given, Name
from judge.core.item import Content


class Target(Given):
    """Give `python`, `http` or `recorded`; or `model` alone, to call it through litellm."""

    model: Name | None = None
    """The model that writes the outputs. Name it for any target, so that it never grades itself."""
    prompt: str | None = None
    """For a model: the user message, holding {{input}}, {{context}} or a part such as {{input.question}}."""
    system: str | None = None
    parameters: dict[str, Any] = {}
    """For a model: temperature, max_tokens, tools, api_base and so on."""
    python: str | None = None
    """`file.py:function` or `package.module:function`."""
    http: str | None = None
    """A URL to POST to. Here and in `headers`, ${NAME} is read from the environment."""
    headers: dict[str, str] = {}
    body: Content = None
    """For http: JSON holding the same marks as a prompt. By default, {input, context}."""
    output: str | None = None
    """For http: where the output is in the JSON answer, such as choices.0.message.content."""
    recorded: str | None = None
    """A CSV or JSON Lines file of outputs, matched to cases by id or input."""
    fake: bool = False
    """A stand-in for an app. Every report says so."""
    timeout: float = Field(60, gt=0)

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        named = [kind for kind in ("python", "http", "recorded") if getattr(self, kind)]
        if len(named) > 1 or not (named or self.model):
            raise ValueError("give one of python, http or recorded, or a model alone")
        if named and (self.prompt or self.system or self.parameters):
            raise ValueError(f"prompt, system and parameters are for a model target, not for {named[0]}")
        if not self.http and (self.headers or self.body or self.output):
            raise ValueError("headers, body and output are for an http target")
        return self

    @property
    def label(self) -> str:
        """How reports name it. A URL may hold a secret, so it is left out."""
        if self.http or self.recorded:
            return ("HTTP endpoint" if self.http else "recorded outputs") + (f" ({self.model})" if self.model else "")
        return PurePath(self.python).name if self.python else str(self.model)


class Reply(Given):
    """What a Python target may return in place of a bare output, to say more about it."""

    output: Content
    model: Name | None = None
    cost_usd: float | None = Field(None, ge=0)
    latency_ms: float | None = Field(None, ge=0)
    """By default, the time that the call took."""
    refused: bool | None = None
    """By default, read from how the output opens."""
    fake: bool = False
