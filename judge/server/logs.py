"""Logs as JSON lines on standard error, without item text or secrets.

Exceptions quote the values that caused them, and libraries put those into their messages. So a traceback keeps only
types and places, and a library's message is kept only as it stands in the library's source.
"""

import json
import linecache
import logging
import threading
import traceback
from datetime import UTC, datetime
from typing import Any

from judge.core.key import SECRET_SHAPE
from judge.llm.redact import redact

_CAUSES_SHOWN = 5


def configure_logs(level: str) -> None:
    # Records are cleaned as they are made, since some libraries bring handlers of their own.
    logging.setLogRecordFactory(clean_record)
    logging.basicConfig(format="%(message)s", level=logging.WARNING, force=True)
    logging.getLogger("judge").setLevel(level.upper())
    logging.getLogger("dbos").addHandler(logging.NullHandler())  # It would add one that does not write JSON.
    logging.captureWarnings(True)
    threading.excepthook = _log_thread_failure


def clean_record(*args: Any, **kwargs: Any) -> logging.LogRecord:
    record = logging.LogRecord(*args, **kwargs)
    entry: dict[str, object] = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
        "logger": record.name,
    }
    if record.name == "judge.requests" and isinstance(record.args, dict):
        entry |= {"message": record.getMessage(), **record.args}
    elif str(record.name).startswith("judge."):
        entry["message"] = SECRET_SHAPE.sub("[redacted]", redact(record.getMessage()))
    else:
        wording = record.msg.strip() if isinstance(record.msg, str) else ""
        is_fixed = wording in "".join(linecache.getlines(record.pathname))
        entry |= {"message": wording if is_fixed else "", "at": f"{record.pathname}:{record.lineno}"}
    if record.exc_info and record.exc_info[1]:
        entry["exceptions"] = _outline(record.exc_info[1])
    record.msg, record.args, record.exc_info = json.dumps(entry), (), None
    return record


def _outline(error: BaseException | None) -> list[dict[str, object]]:
    """An exception and its causes."""
    outline: list[dict[str, object]] = []
    while error and len(outline) < _CAUSES_SHOWN:
        frames = traceback.walk_tb(error.__traceback__)
        places = [f"{frame.f_code.co_filename}:{line} {frame.f_code.co_name}" for frame, line in frames]
        outline.append({"type": type(error).__name__, "traceback": places})
        error = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__ or error.__context__
    return outline


def _log_thread_failure(failure: threading.ExceptHookArgs) -> None:
    logging.getLogger(__name__).error("A thread failed.", exc_info=failure.exc_value)
