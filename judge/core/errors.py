"""Refusals. Each carries a message that tells the user what to change, and the HTTP status it travels as."""

from pydantic import ValidationError

from judge.core.base import NAME_PATTERN, SLUG_PATTERN, Value

_PLAIN_WORDS = {
    f"String should match pattern '{pattern}'": words
    for pattern, words in (
        (NAME_PATTERN, "a name cannot have a line break, tab or other control character"),
        (SLUG_PATTERN, "use only the letters a to z, digits, - _ and . with no spaces, such as support-reply"),
    )
}


class Problem(Value):
    """The one shape of an error, on a grade and in an HTTP answer."""

    code: str
    message: str


class Refusal(Exception):
    status = 500
    code = "internal"

    def __init__(self, message: str, *, code: str | None = None) -> None:
        super().__init__(message)
        self.problem = Problem(code=code or self.code, message=message)


class Unauthorized(Refusal):
    status, code = 401, "unauthorized"


class Forbidden(Refusal):
    status, code = 403, "forbidden"


class NotFound(Refusal):
    status, code = 404, "not_found"


class Conflict(Refusal):
    status, code = 409, "conflict"


class TooLarge(Refusal):
    status, code = 413, "too_large"


class BadInput(Refusal):
    status, code = 422, "bad_input"


class RateLimited(Refusal):
    status, code = 429, "rate_limited"


class Unavailable(Refusal):
    status, code = 503, "unavailable"


def explain(error: ValidationError) -> str:
    """Say which fields are wrong, without echoing their values: those may be customers' text."""
    return "; ".join(describe_field(detail["loc"], detail["msg"]) for detail in error.errors()[:5])


def describe_field(path: tuple[int | str, ...], message: str) -> str:
    message = _PLAIN_WORDS.get(message) or message.removeprefix("Value error, ")
    return f"{'.'.join(map(str, path))}: {message}" if path else message
