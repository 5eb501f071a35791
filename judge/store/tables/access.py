from datetime import datetime

from sqlmodel import Field, SQLModel

from judge.store.tables.columns import row_number, time_of_writing


class KeyRow(SQLModel, table=True):
    __tablename__ = "keys"

    id: str = Field(primary_key=True)
    hash: str = Field(unique=True)
    body: str


class ChangeRow(SQLModel, table=True):
    __tablename__ = "changes"

    number: int = row_number()
    actor: str
    action: str
    subject: str
    created_at: datetime = time_of_writing()
