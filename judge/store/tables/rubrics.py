from datetime import datetime

from sqlmodel import Field, SQLModel

from judge.store.tables.columns import row_number, time_of_writing


class RubricRow(SQLModel, table=True):
    __tablename__ = "rubrics"

    name: str = Field(primary_key=True)
    version: str
    # Raised whenever what is served changes, so every process can tell from one row that its copy is stale.
    revision: int = 0


class VersionRow(SQLModel, table=True):
    __tablename__ = "rubric_versions"

    rubric: str = Field(primary_key=True, foreign_key="rubrics.name")
    version: str = Field(primary_key=True)
    body: str
    created_at: datetime = time_of_writing()


class CarryOverRow(SQLModel, table=True):
    """A person's word that reviews given under one wording of a criterion still apply under another."""

    __tablename__ = "carry_overs"

    rubric: str = Field(primary_key=True, foreign_key="rubrics.name")
    criterion: str = Field(primary_key=True)
    old_wording: str = Field(primary_key=True)
    new_wording: str = Field(primary_key=True)


class CalibrationRow(SQLModel, table=True):
    __tablename__ = "calibrations"

    number: int = row_number()
    id: str = Field(unique=True)
    rubric: str = Field(foreign_key="rubrics.name", index=True)
    version: str
    judge: str
    active: bool = False
    body: str
