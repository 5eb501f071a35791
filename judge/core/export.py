"""What can be exported, and in which form."""

from typing import Literal

Exported = Literal["grades", "reviews", "rounds"]
ExportFormat = Literal["csv", "jsonl", "rows"]
"""`jsonl` holds whole values, one a line. `rows` holds the CSV's flat rows as JSON Lines, so they keep their types."""
