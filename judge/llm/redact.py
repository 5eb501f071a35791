"""Providers echo keys and prompts in their errors, and errors are shown, logged and stored."""

import os
import re

MAX_LENGTH = 400
_ECHO_LENGTH = 20
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)
_SECRET_SHAPE = re.compile(
    r"\b(?:sk|gsk|xai|hf)[-_][\w*.-]{6,}|\b(?:AIza|AKIA|ASIA|ya29\.|eyJ)[\w.-]{12,}"
    r"|(?<=Bearer )[\w.~+/=-]{8,}|(?<=://)[^/\s@]+(?=@)|(?<=key=)[^&\s'\"]+"
)


def redact(message: str, prompt: str = "", key: str | None = None) -> str:
    """The start of a provider's message, without secrets or passages of the prompt."""
    secrets = [value for name, value in os.environ.items() if len(value) >= 6 and _SECRET_NAME.search(name)]
    for secret in sorted([*secrets, key] if key else secrets, key=len, reverse=True):
        message = message.replace(secret, "[redacted]")
    message = _SECRET_SHAPE.sub("[redacted]", message[: 10 * MAX_LENGTH])[:MAX_LENGTH]

    shown = list(message.encode(errors="replace").decode())
    for start in range(len(message) - _ECHO_LENGTH + 1):
        if message[start : start + _ECHO_LENGTH] in prompt:
            shown[start : start + _ECHO_LENGTH] = "\0" * _ECHO_LENGTH
    return " ".join(re.sub("\0+", "[text]", "".join(shown)).split())
