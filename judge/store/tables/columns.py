"""Column types that behave alike on SQLite and PostgreSQL."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import BigInteger, DateTime, Dialect, Integer, TypeDecorator
from sqlmodel import Field

from judge.core.base import now

# SQLite numbers rows by itself only for a column declared exactly INTEGER.
RowNumber: Any = BigInteger().with_variant(Integer(), "sqlite")


class UtcTime(TypeDecorator[datetime]):
    """SQLite drops time zones, so times are stored in UTC without one and get it back when read."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.astimezone(UTC).replace(tzinfo=None) if value else None

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.replace(tzinfo=UTC) if value else None


def row_number() -> Any:
    return Field(default=None, primary_key=True, sa_type=RowNumber)


def item_number(**options: Any) -> Any:
    return Field(foreign_key="items.number", sa_type=RowNumber, **options)


def time_of_writing() -> Any:
    return Field(default_factory=now, sa_type=UtcTime)


def optional_time() -> Any:
    return Field(default=None, sa_type=UtcTime)
