"""The examples in the docs, so that tests run what readers copy."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"
SHOWN_URL = "127.0.0.1:8000"


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", (DOCS / page).read_text(), re.DOTALL | re.MULTILINE)


def example(page, title):
    """The one whose first line is the comment `# title`."""
    (found,) = [code for code in examples(page, r"\w+") if code.startswith(f"# {title}\n")]
    return found
