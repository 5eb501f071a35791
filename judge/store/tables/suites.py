from sqlmodel import Field, SQLModel

from judge.store.tables.columns import row_number


class SuiteRunRow(SQLModel, table=True):
    __tablename__ = "suite_runs"

    number: int = row_number()
    id: str = Field(unique=True)
    suite: str = Field(index=True)
    body: str
