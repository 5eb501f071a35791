"""The examples in the docs, so that tests run what readers copy."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"
SHOWN_URL = "127.0.0.1:8000"


def blocks(page):
    """Each fenced block's language and code, in order."""
    return re.findall(r"^```(\w*)\n(.*?)^```$", (DOCS / page).read_text("utf-8"), re.DOTALL | re.MULTILINE)


def examples(page, language):
    return [code for written_in, code in blocks(page) if written_in == language]


def example(page, title):
    """The one whose first line is the comment `# title`."""
    (found,) = [code for _, code in blocks(page) if code.startswith(f"# {title}\n")]
    return found
