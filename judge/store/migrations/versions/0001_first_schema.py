"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

ROW_NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "cache",
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("text_hash", sa.String(), nullable=False),
        sa.Column("body", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_table(
        "changes",
        sa.Column("number", ROW_NUMBER, nullable=False),
        sa.Column("actor", sa.String(), nullable=False),
        sa.Column("action", sa.String(), nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_table(
        "idempotent_answers",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("request", sa.String(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.Column("status", sa.Integer(), nullable=True),
        sa.Column("content_type", sa.String(), nullable=True),
        sa.Column("body", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("idempotent_answers_by_expiry", "idempotent_answers", ["expires_at"], unique=False)
    op.create_table(
        "keys",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("hash", sa.String(), nullable=False),
        sa.Column("body", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("hash"),
    )
    op.create_table(
        "rubrics",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("version", sa.String(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "sifts",
        sa.Column("rubric", sa.String(), nullable=False),
        sa.Column("block", sa.Integer(), nullable=False),
        sa.Column("basis", sa.String(), nullable=False),
        sa.Column("items", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("rubric", "block"),
    )
    op.create_table(
        "suite_runs",
        sa.Column("number", ROW_NUMBER, nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("suite", sa.String(), nullable=False),
        sa.Column("body", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("number"),
        sa.UniqueConstraint("id"),
    )
    op.create_index(op.f("ix_suite_runs_suite"), "suite_runs", ["suite"], unique=False)
    op.create_table(
        "texts",
        sa.Column("hash", sa.String(), nullable=False),
        sa.Column("body", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("hash"),
    )
    op.create_table(
        "workers",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("beats", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "announcements",
        sa.Column("number", ROW_NUMBER, nullable=False),
        sa.Column("rubric", sa.String(), nullable=False),
        sa.Column("event", sa.String(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("sent", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["rubric"],
            ["rubrics.name"],
        ),
        sa.PrimaryKeyConstraint("number"),
        sa.UniqueConstraint("rubric", "event", name="one_announcement_per_event"),
    )
    op.create_table(
        "calibrations",
        sa.Column("number", ROW_NUMBER, nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("rubric", sa.String(), nullable=False),
        sa.Column("version", sa.String(), nullable=False),
        sa.Column("judge", sa.String(), nullable=False),
        sa.Column("active", sa.Boolean(), nullable=False),
        sa.Column("body", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["rubric"],
            ["rubrics.name"],
        ),
        sa.PrimaryKeyConstraint("number"),
        sa.UniqueConstraint("id"),
    )
    op.create_index(op.f("ix_calibrations_rubric"), "calibrations", ["rubric"], unique=False)
    op.create_table(
        "carry_overs",
        sa.Column("rubric", sa.String(), nullable=False),
        sa.Column("criterion", sa.String(), nullable=False),
        sa.Column("old_wording", sa.String(), nullable=False),
        sa.Column("new_wording", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["rubric"],
            ["rubrics.name"],
        ),
        sa.PrimaryKeyConstraint("rubric", "criterion", "old_wording", "new_wording"),
    )
    op.create_table(
        "findings",
        sa.Column("number", ROW_NUMBER, nullable=False),
        sa.Column("rubric", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("version", sa.String(), nullable=False),
        sa.Column("judge", sa.String(), nullable=False),
        sa.Column("body", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["rubric"],
            ["rubrics.name"],
        ),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_index("findings_by_subject", "findings", ["rubric", "kind", "version", "judge"], unique=False)
    op.create_table(
        "items",
        sa.Column("number", ROW_NUMBER, nullable=False),
        sa.Column("rubric", sa.String(), nullable=False),
        sa.Column("item_id", sa.String(), nullable=False),
        sa.Column("content_hash", sa.String(), nullable=False),
        sa.Column("text_hash", sa.String(), nullable=True),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("occurred_at", sa.DateTime(), nullable=False),
        sa.Column("population_of", sa.String(), nullable=True),
        sa.Column("facts", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["rubric"],
            ["rubrics.name"],
        ),
        sa.PrimaryKeyConstraint("number"),
        sa.UniqueConstraint("rubric", "item_id", "content_hash", name="one_item_per_id_and_content"),
    )
    op.create_index("items_by_source", "items", ["rubric", "source", "number"], unique=False)
    op.create_table(
        "jobs",
        sa.Column("number", ROW_NUMBER, nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("rubric", sa.String(), nullable=False),
        sa.Column("request", sa.String(), nullable=False),
        sa.Column("held_until", sa.DateTime(), nullable=True),
        sa.Column("body", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["rubric"],
            ["rubrics.name"],
        ),
        sa.PrimaryKeyConstraint("number"),
        sa.UniqueConstraint("id"),
    )
    op.create_index(op.f("ix_jobs_rubric"), "jobs", ["rubric"], unique=False)
    op.create_table(
        "rounds",
        sa.Column("number", ROW_NUMBER, nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("rubric", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("closed_at", sa.DateTime(), nullable=True),
        sa.Column("body", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["rubric"],
            ["rubrics.name"],
        ),
        sa.PrimaryKeyConstraint("number"),
        sa.UniqueConstraint("id"),
        sa.UniqueConstraint("rubric", "name", name="one_round_per_name"),
    )
    op.create_table(
        "rubric_versions",
        sa.Column("rubric", sa.String(), nullable=False),
        sa.Column("version", sa.String(), nullable=False),
        sa.Column("body", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["rubric"],
            ["rubrics.name"],
        ),
        sa.PrimaryKeyConstraint("rubric", "version"),
    )
    op.create_table(
        "runs",
        sa.Column("number", ROW_NUMBER, nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("rubric", sa.String(), nullable=False),
        sa.Column("version", sa.String(), nullable=False),
        sa.Column("options", sa.String(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("reason", sa.String(), nullable=True),
        sa.Column("chunk_size", sa.Integer(), nullable=False),
        sa.Column("total", sa.Integer(), nullable=False),
        sa.Column("graded", sa.Integer(), nullable=False),
        sa.Column("errors", sa.Integer(), nullable=False),
        sa.Column("unpriced", sa.Integer(), nullable=False),
        sa.Column("spent_usd", sa.Float(), nullable=False),
        sa.Column("max_usd", sa.Float(), nullable=True),
        sa.Column("attended_until", sa.DateTime(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["rubric"],
            ["rubrics.name"],
        ),
        sa.PrimaryKeyConstraint("number"),
        sa.UniqueConstraint("id"),
    )
    op.create_index(op.f("ix_runs_status"), "runs", ["status"], unique=False)
    op.create_table(
        "trials",
        sa.Column("number", ROW_NUMBER, nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("rubric", sa.String(), nullable=False),
        sa.Column("body", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["rubric"],
            ["rubrics.name"],
        ),
        sa.PrimaryKeyConstraint("number"),
        sa.UniqueConstraint("id"),
    )
    op.create_index(op.f("ix_trials_rubric"), "trials", ["rubric"], unique=False)
    op.create_table(
        "draws",
        sa.Column("item", ROW_NUMBER, nullable=False),
        sa.Column("round_id", sa.String(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["item"],
            ["items.number"],
        ),
        sa.ForeignKeyConstraint(
            ["round_id"],
            ["rounds.id"],
        ),
        sa.PrimaryKeyConstraint("item"),
    )
    op.create_index(op.f("ix_draws_round_id"), "draws", ["round_id"], unique=False)
    op.create_table(
        "flags",
        sa.Column("number", ROW_NUMBER, nullable=False),
        sa.Column("item", ROW_NUMBER, nullable=False),
        sa.Column("rubric", sa.String(), nullable=False),
        sa.Column("note", sa.String(), nullable=True),
        sa.Column("flagged_by", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("answered", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["item"],
            ["items.number"],
        ),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_index("flags_waiting", "flags", ["rubric", "answered"], unique=False)
    op.create_index(op.f("ix_flags_item"), "flags", ["item"], unique=False)
    op.create_table(
        "grades",
        sa.Column("number", ROW_NUMBER, nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("item", ROW_NUMBER, nullable=False),
        sa.Column("rubric", sa.String(), nullable=False),
        sa.Column("version", sa.String(), nullable=False),
        sa.Column("judge", sa.String(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("cross_model", sa.String(), nullable=False),
        sa.Column("cost_usd", sa.Float(), nullable=True),
        sa.Column("imported", sa.Boolean(), nullable=False),
        sa.Column("superseded", sa.Boolean(), nullable=False),
        sa.Column("body", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["item"],
            ["items.number"],
        ),
        sa.PrimaryKeyConstraint("number"),
        sa.UniqueConstraint("id"),
    )
    op.create_index("grades_in_order", "grades", ["rubric", "number", "judge", "version"], unique=False)
    op.create_index(
        "grades_totals",
        "grades",
        ["rubric", "version", "judge", "superseded", "status", "cross_model", "cost_usd"],
        unique=False,
    )
    op.create_index(op.f("ix_grades_item"), "grades", ["item"], unique=False)
    op.create_table(
        "outcomes",
        sa.Column("item", ROW_NUMBER, nullable=False),
        sa.Column("signal", sa.String(), nullable=False),
        sa.Column("rubric", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["item"], ["items.number"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("item", "signal"),
    )
    op.create_index(op.f("ix_outcomes_rubric"), "outcomes", ["rubric"], unique=False)
    op.create_table(
        "reveals",
        sa.Column("item", ROW_NUMBER, nullable=False),
        sa.Column("reviewer", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["item"],
            ["items.number"],
        ),
        sa.PrimaryKeyConstraint("item", "reviewer"),
    )
    op.create_table(
        "reviews",
        sa.Column("number", ROW_NUMBER, nullable=False),
        sa.Column("item", ROW_NUMBER, nullable=False),
        sa.Column("rubric", sa.String(), nullable=False),
        sa.Column("criterion", sa.String(), nullable=False),
        sa.Column("wording", sa.String(), nullable=False),
        sa.Column("reviewer", sa.String(), nullable=False),
        sa.Column("round_id", sa.String(), nullable=True),
        sa.Column("body", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["item"],
            ["items.number"],
        ),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_index(op.f("ix_reviews_item"), "reviews", ["item"], unique=False)
    op.create_index(op.f("ix_reviews_round_id"), "reviews", ["round_id"], unique=False)
    op.create_index(op.f("ix_reviews_rubric"), "reviews", ["rubric"], unique=False)
    op.create_table(
        "run_items",
        sa.Column("run", sa.String(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("item", ROW_NUMBER, nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("grade_id", sa.String(), nullable=True),
        sa.Column("reused", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["item"],
            ["items.number"],
        ),
        sa.ForeignKeyConstraint(
            ["run"],
            ["runs.id"],
        ),
        sa.PrimaryKeyConstraint("run", "position"),
    )
    op.create_index("run_items_by_state", "run_items", ["run", "state", "position"], unique=False)
    op.create_table(
        "tasks",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("item", ROW_NUMBER, nullable=False),
        sa.Column("rubric", sa.String(), nullable=False),
        sa.Column("version", sa.String(), nullable=False),
        sa.Column("pool", sa.String(), nullable=False),
        sa.Column("reviewer", sa.String(), nullable=False),
        sa.Column("swapped", sa.Boolean(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("since", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["item"],
            ["items.number"],
        ),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(op.f("ix_tasks_item"), "tasks", ["item"], unique=False)
    op.create_index("tasks_of_pool", "tasks", ["rubric", "pool", "reviewer"], unique=False)
    if op.get_bind().dialect.name == "postgresql":
        # Its planner would keep samples of these columns, where erasing does not reach.
        for table in ("texts", "cache", "grades", "reviews", "idempotent_answers"):
            op.execute(f"ALTER TABLE {table} ALTER COLUMN body SET STATISTICS 0")
        op.execute("ALTER TABLE flags ALTER COLUMN note SET STATISTICS 0")
