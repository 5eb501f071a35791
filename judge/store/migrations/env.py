"""Alembic's entry point. The caller supplies a connection that is already in a transaction."""

from alembic import context
from sqlmodel import SQLModel

import judge.store.tables  # noqa: F401  (fills the metadata)

context.configure(
    connection=context.config.attributes["connection"], target_metadata=SQLModel.metadata, render_as_batch=True
)
context.run_migrations()
