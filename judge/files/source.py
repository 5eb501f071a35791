"""A file on disk or from a browser, opened as bytes or text, and refusals that say where in it the trouble is."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from judge.core.errors import BadInput, TooLarge

MAX_ROW_CHARACTERS = 32_000_000
ALWAYS_UNPACKED = 20_000_000
MAX_EXPANSION = 100
FENCED = "the text is in a Markdown code fence. Remove the lines with ```"


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes = field(repr=False)


File = Path | Upload


def bad_input(name: str, message: str, line: int | None = None, column: str | int | None = None) -> BadInput:
    place = name + (f", line {line}" if line else "") + (f", column {column!r:.80}" if column else "")
    return BadInput(f"{place}: {message}")


def row_too_large(name: str, line: int) -> TooLarge:
    return TooLarge(f"{name}, line {line}: a row may have at most {MAX_ROW_CHARACTERS:,} characters")


def unpacked_limit(file: File) -> int:
    """How many bytes a compressed file may grow to."""
    size = len(file.data) if isinstance(file, Upload) else file.stat().st_size
    return max(ALWAYS_UNPACKED, MAX_EXPANSION * size)


@contextmanager
def open_bytes(file: File) -> Iterator[io.BufferedReader]:
    """Open a file, unpacking .gz. Failures to read or decode it inside the block become refusals."""
    try:
        raw: Any = io.BytesIO(file.data) if isinstance(file, Upload) else io.FileIO(file)
        with io.BufferedReader(raw) as stream:
            yield _unpacked(file, stream) if file.name.lower().endswith(".gz") else stream
    except UnicodeDecodeError:
        raise bad_input(file.name, 'this is not UTF-8 text. Save it as UTF-8 (in Excel: "CSV UTF-8" or xlsx)') from None
    except gzip.BadGzipFile, EOFError, zlib.error:
        raise bad_input(file.name, "this is not a complete gzip file") from None
    except OSError as error:
        raise bad_input(file.name, f"cannot be read ({error.strerror})") from None


def as_lines(stream: io.BufferedReader) -> io.TextIOWrapper:
    return io.TextIOWrapper(stream, encoding="utf-8-sig", newline="")


def _unpacked(file: File, stream: io.BufferedReader) -> io.BufferedReader:
    unpacked, limit = gzip.GzipFile(fileobj=stream), unpacked_limit(file)
    if unpacked.seek(limit + 1) > limit:
        raise TooLarge(f"{file.name}: unpacks to more than {limit:,} bytes. Unpack it first, or split it")
    unpacked.rewind()
    return io.BufferedReader(unpacked)
