from datetime import datetime

from sqlalchemy import Index, UniqueConstraint
from sqlmodel import Field, SQLModel

from judge.store.tables.columns import item_number, row_number, time_of_writing


class TextRow(SQLModel, table=True):
    """Item text, stored once and apart, so that scans of items stay quick and erasure has one place to go."""

    __tablename__ = "texts"

    hash: str = Field(primary_key=True)
    body: str


class ItemRow(SQLModel, table=True):
    __tablename__ = "items"
    __table_args__ = (
        UniqueConstraint("rubric", "item_id", "content_hash", name="one_item_per_id_and_content"),
        # Rounds and reports list a whole population. In order of id, that would jump all over the table.
        Index("items_by_source", "rubric", "source", "number"),
    )

    number: int = row_number()
    rubric: str = Field(foreign_key="rubrics.name")
    item_id: str
    content_hash: str
    # Null for an item known only from imported scores.
    text_hash: str | None = None
    source: str
    occurred_at: datetime = time_of_writing()
    # The round in whose population it was, drawn or not.
    population_of: str | None = None
    facts: str


class GradeRow(SQLModel, table=True):
    """A raw grade. Calibration and reviews are applied when it is read."""

    __tablename__ = "grades"
    __table_args__ = (
        # With a page's filters, so that one that matches little reads no rows in vain.
        Index("grades_in_order", "rubric", "number", "judge", "version"),
        # Covers the report's totals, which then never touch a body.
        Index("grades_totals", "rubric", "version", "judge", "superseded", "status", "cross_model", "cost_usd"),
    )

    number: int = row_number()
    id: str = Field(unique=True)
    item: int = item_number(index=True)
    rubric: str
    version: str
    judge: str
    status: str
    cross_model: str
    cost_usd: float | None = None
    imported: bool = False
    # A later grade stands for this item. This one stays on record but is not counted.
    superseded: bool = False
    body: str


class CacheRow(SQLModel, table=True):
    __tablename__ = "cache"

    key: str = Field(primary_key=True)
    text_hash: str
    body: str
