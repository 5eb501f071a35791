from datetime import datetime

from sqlalchemy import Index, UniqueConstraint
from sqlmodel import Field, SQLModel

from judge.store.tables.columns import item_number, optional_time, row_number, time_of_writing


class JobRow(SQLModel, table=True):
    __tablename__ = "jobs"

    number: int = row_number()
    id: str = Field(unique=True)
    rubric: str = Field(foreign_key="rubrics.name", index=True)
    # A fingerprint of what was asked, so that asking again joins the job.
    request: str
    # Renewed while a process works on it, and null once it has ended.
    held_until: datetime | None = optional_time()
    body: str


class TrialRow(SQLModel, table=True):
    __tablename__ = "trials"

    number: int = row_number()
    id: str = Field(unique=True)
    rubric: str = Field(foreign_key="rubrics.name", index=True)
    body: str


class FindingRow(SQLModel, table=True):
    """What audits and drift checks have learnt of a judge. The newest row of each kind stands."""

    __tablename__ = "findings"
    __table_args__ = (Index("findings_by_subject", "rubric", "kind", "version", "judge"),)

    number: int = row_number()
    rubric: str = Field(foreign_key="rubrics.name")
    kind: str
    # Either is empty where the finding holds for all.
    version: str
    judge: str
    body: str


class OutcomeRow(SQLModel, table=True):
    __tablename__ = "outcomes"

    item: int = item_number(primary_key=True, ondelete="CASCADE")
    signal: str = Field(primary_key=True)
    rubric: str = Field(index=True)


class AnnouncementRow(SQLModel, table=True):
    __tablename__ = "announcements"
    __table_args__ = (UniqueConstraint("rubric", "event", name="one_announcement_per_event"),)

    number: int = row_number()
    rubric: str = Field(foreign_key="rubrics.name")
    event: str
    text: str
    created_at: datetime = time_of_writing()
    sent: bool = False
