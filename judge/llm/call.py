"""The values of one call to a model: what comes back, and how it can fail."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from judge.core.errors import Problem

Message = dict[str, Any]


class Alternative(Protocol):
    token: str
    logprob: float


class Token(Protocol):
    token: str
    top_logprobs: Sequence[Alternative] | None


class ToolCall(NamedTuple):
    id: str
    name: str
    arguments: str
    """As the model wrote them: usually JSON."""


@dataclass(slots=True)
class Completion:
    text: str
    finish_reason: str | None = None
    refused: bool = False
    tool_calls: list[ToolCall] = field(default_factory=list)
    tokens: Sequence[Token] = ()
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None
    cost_usd: float | None = None

    def whole_text(self) -> str:
        """Raises BadReply unless the model said all that it meant to."""
        if self.finish_reason == "length":
            raise BadReply("cut_off", "The reply ran out of room before it ended.")
        if self.refused:
            raise BadReply("refused", "The model declined to answer.")
        if not self.text.strip():
            raise BadReply("empty_reply", "The reply is empty.")
        return self.text


class Failure(Exception):
    """An attempt that gave no usable answer. Its message is safe to store."""

    def __init__(self, code: str, message: str, *, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.problem = Problem(code=code, message=message)
        self.retry_after = retry_after


class BadReply(Failure):
    """The model answered, but not usably. Asking again may help."""


class Trouble(Failure):
    """The provider is busy, down or slow. Waiting may help."""


class Rejected(Failure):
    """The model does not take these parameters. Leaving them out will help."""

    def __init__(self, parameters: set[str], message: str, *, sent: bool) -> None:
        super().__init__("rejected_parameter", message)
        self.parameters = parameters
        self.sent = sent
        """False where litellm knew as much without asking."""


def count_tokens(text: str) -> int:
    """A rough count for rates and estimates. Going by bytes keeps it near for Thai or Chinese as well as English."""
    return len(text.encode(errors="replace")) // 4 + 1
