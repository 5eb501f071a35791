from datetime import datetime

from sqlalchemy import UniqueConstraint
from sqlmodel import Field, SQLModel

from judge.store.tables.columns import item_number, optional_time, row_number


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
