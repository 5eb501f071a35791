"""Dates as people and programs write them. One that could be two days is never guessed."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

lazy from dateutil import parser

_DAY_AND_MONTH = re.compile(r"(?<![\d/.:-])(\d\d?)([/.-])(\d\d?)\2(\d{4}|\d\d)(?!\d)")
_NUMBER = re.compile(r"(\d+)([.,]\d+)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


class AmbiguousDate(ValueError):
    pass


def shows_day_first(written: object) -> bool | None:
    """True for 25/01/2024, False for 01/25/2024, and None where the date does not tell."""
    if not (match := _DAY_AND_MONTH.search(str(written))):
        return None
    first, second = int(match[1]), int(match[3])
    if (first > 12) != (second > 12):
        return first > 12
    return True if match[2] == "." else None  # No country writes the month first with dots.


def read_date(written: object, day_first: bool | None = None) -> datetime:
    """`day_first` settles 01/02/2024. Raises ValueError."""
    text = str(written).strip()
    try:
        if len(text) <= 64:
            return _from_number(text) or _from_text(text, day_first)
    except AmbiguousDate:
        raise
    except ValueError, OverflowError:
        pass
    raise ValueError(f"{text!r:.70} is not a full date with a known time zone. Write it as 2024-01-31 14:30+01:00")


def _from_number(text: str) -> datetime | None:
    if not (match := _NUMBER.fullmatch(text)):
        return None
    digits, number = len(match[1]), float(text.replace(",", "."))
    if digits == 5:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if digits in (10, 13, 16, 19):  # Unix time, from seconds to nanoseconds.
        return datetime.fromtimestamp(number / 10 ** (digits - 10), UTC)
    if digits in (8, 14):
        return datetime.fromisoformat(f"{text[:8]}T{text[8:] or '00'}")
    raise ValueError(text)


def _from_text(text: str, day_first: bool | None) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if match := _DAY_AND_MONTH.search(text):
        day_first = day_first if (shown := shows_day_first(text)) is None else shown
        if day_first is None and int(match[1]) != int(match[3]):
            raise AmbiguousDate(f"{text!r} could have the day or the month first. Write dates as 2024-01-31")
    # dateutil reads GMT+2 as two hours behind, as POSIX does; people mean ahead.
    text = re.sub(r"(GMT|UTC)\s?(?=[+-]\d)", "", text)
    # It also fills in missing parts from a default, so two defaults show whether any were missing.
    one: datetime
    one, other = (
        parser.parse(text, default=default, dayfirst=bool(match and day_first), tzinfos=_known_offset)
        for default in (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 3, tzinfo=UTC))
    )
    if one != other:
        raise ValueError(text)
    return one if one.tzinfo else one.replace(tzinfo=UTC)


def _known_offset(zone: str | None, offset: int | None) -> int:
    if zone and offset is None:  # CST and IST each name several zones.
        raise ValueError(zone)
    return offset or 0
