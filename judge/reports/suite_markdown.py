"""Suite results as a comment for a pull request."""

import re

from judge.reports.suite_tables import Summary

# GitHub refuses a comment of more than 65,536 characters.
_MOST_CHARACTERS = 60_000
# Any symbol but the plainest, an underscore at a word's edge, or the dot or colon of an address.
_ACTIVE = re.compile(r"""[^\wก-๎,;%()+·'".:-]|\b_|_\b|\.[^\W\d]|:.""")


def markdown(summary: Summary) -> str:
    lines = [f"## {_text(summary.headline)}", "", *(f"- {_text(line)}" for line in summary.lines)]
    for table in summary.tables:
        lines += ["", f"### {table.title}", "", _row(table.header), "|" + "---|" * len(table.header)]
        lines += map(_row, table.rows)
    whole = "\n".join(lines) + "\n"
    if len(whole) > _MOST_CHARACTERS:
        return whole[:_MOST_CHARACTERS].rpartition("\n")[0] + "\n\nThe rest is left out, to fit in a comment.\n"
    return whole


def _row(cells: list[str]) -> str:
    return "| " + " | ".join(_text(cell).replace("|", "\\|") for cell in cells) + " |"


def _text(text: str) -> str:
    """Whatever could be markup goes in a code span. Backslashes would not stop a bare link or an @mention."""
    words = "".join(letter if letter.isprintable() else " " for letter in text).split()
    words = [word.replace("`", "'") for word in words]
    if text.startswith("tests.") and not text.endswith("."):  # A metric's name, which may have spaces.
        return f"`{' '.join(words)}`"
    return " ".join(map(_word, words)).replace("` `", " ")


def _word(word: str) -> str:
    return f"`{word}`" if _ACTIVE.search(word) else word
