from datetime import datetime

from sqlalchemy import Index
from sqlmodel import Field, SQLModel

from judge.store.tables.columns import item_number, optional_time, row_number, time_of_writing


class RunRow(SQLModel, table=True):
    __tablename__ = "runs"

    number: int = row_number()
    id: str = Field(unique=True)
    rubric: str = Field(foreign_key="rubrics.name")
    version: str
    options: str
    status: str = Field(index=True)
    reason: str | None = None
    chunk_size: int
    total: int = 0
    graded: int = 0
    errors: int = 0
    unpriced: int = 0
    spent_usd: float = 0
    max_usd: float | None = None
    # Set while a process with no server grades the run itself, and renewed by it. Workers leave such a run alone.
    attended_until: datetime | None = optional_time()
    created_at: datetime = time_of_writing()


class RunItemRow(SQLModel, table=True):
    __tablename__ = "run_items"
    __table_args__ = (Index("run_items_by_state", "run", "state", "position"),)

    run: str = Field(primary_key=True, foreign_key="runs.id")
    position: int = Field(primary_key=True)
    item: int = item_number()
    # pending, graded or error.
    state: str
    grade_id: str | None = None
    # The grade was stored before, and this run paid nothing for it.
    reused: bool = False


class WorkerRow(SQLModel, table=True):
    """A live worker keeps raising its count. Counts, unlike times, need no agreement between machines' clocks."""

    __tablename__ = "workers"

    id: str = Field(primary_key=True)
    beats: int
