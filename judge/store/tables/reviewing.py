from datetime import datetime

from sqlalchemy import Index, UniqueConstraint
from sqlmodel import Field, SQLModel

from judge.store.tables.columns import item_number, optional_time, row_number, time_of_writing


class RoundRow(SQLModel, table=True):
    __tablename__ = "rounds"
    __table_args__ = (UniqueConstraint("rubric", "name", name="one_round_per_name"),)

    number: int = row_number()
    id: str = Field(unique=True)
    rubric: str = Field(foreign_key="rubrics.name")
    name: str
    closed_at: datetime | None = optional_time()
    body: str


class DrawRow(SQLModel, table=True):
    """An item is in one population at most, so one round at most draws it."""

    __tablename__ = "draws"

    item: int = item_number(primary_key=True)
    round_id: str = Field(foreign_key="rounds.id", index=True)
    position: int


class ReviewRow(SQLModel, table=True):
    __tablename__ = "reviews"

    number: int = row_number()
    item: int = item_number(index=True)
    rubric: str = Field(index=True)
    criterion: str
    # `Rubric.wording_key` of the criterion as the reviewer saw it.
    wording: str
    reviewer: str
    round_id: str | None = Field(default=None, index=True)
    body: str


class TaskRow(SQLModel, table=True):
    """An item handed to a reviewer. The answers themselves are reviews."""

    __tablename__ = "tasks"
    __table_args__ = (Index("tasks_of_pool", "rubric", "pool", "reviewer"),)

    id: str = Field(primary_key=True)
    item: int = item_number(index=True)
    rubric: str
    # The rubric version whose questions are shown.
    version: str
    # A round's id, or "queue".
    pool: str
    reviewer: str
    swapped: bool
    # "held", "later" or "answered", and since when.
    state: str
    since: datetime = time_of_writing()


class RevealRow(SQLModel, table=True):
    """This reviewer has been shown the judge's answer for this item."""

    __tablename__ = "reveals"

    item: int = item_number(primary_key=True)
    reviewer: str = Field(primary_key=True)


class FlagRow(SQLModel, table=True):
    __tablename__ = "flags"
    __table_args__ = (Index("flags_waiting", "rubric", "answered"),)

    number: int = row_number()
    item: int = item_number(index=True)
    rubric: str
    note: str | None = None
    flagged_by: str
    created_at: datetime = time_of_writing()
    answered: bool = False


class SiftRow(SQLModel, table=True):
    """Which items in one block of grades need a person. A cache: it holds while `basis` is unchanged."""

    __tablename__ = "sifts"

    rubric: str = Field(primary_key=True)
    block: int = Field(primary_key=True)
    basis: str
    items: str
