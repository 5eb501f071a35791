"""Outputs kept in a file: written by one run, and graded again as the target of another."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic_core import to_json

from judge.core.base import fingerprint
from judge.core.suite import Case
from judge.core.suite_target import Reply
from judge.files.columns import FixedColumns
from judge.files.items import ITEM_COLUMNS, ItemReader
from judge.suites.app import App, TargetError

_NONE: list[Reply | str] = ["no output is recorded for this input."]
_FACTS = ("cost_usd", "latency_ms", "refused", "fake")
_COLUMNS = {
    **{field: ITEM_COLUMNS[field] for field in ("item_id", "input", "output", "context", "model")},
    **dict.fromkeys((*_FACTS, "error"), ()),
}


class Recording(App):
    """A row belongs to the case with its id, its input, or both. Each row is one repeat: none is made up."""

    def __init__(self, file: Path, cases: Sequence[Case]) -> None:
        self._originals = {case.name: case.content_hash for case in cases}
        self._rows: dict[tuple[str | None, str | None], list[Reply | str]] = defaultdict(list)
        reader = ItemReader(file, FixedColumns(_COLUMNS))
        for record in reader.records():
            fields = reader.fields(record)
            if "input" not in fields and "item_id" not in fields:
                raise record.lacks("input")
            name = str(fields.get("item_id"))
            asked = fingerprint(fields["input"], fields.get("context")) if "input" in fields else None
            rows = self._rows[name if name in self._originals else None, asked]
            if error := record.name("error"):
                rows.append(str(error))
            elif "output" in fields:
                facts = {fact: value for fact in _FACTS if (value := record.name(fact)) is not None}
                rows.append(record.build(Reply, {"output": fields["output"], "model": fields.get("model"), **facts}))
            else:
                raise record.lacks("output")

    def can_stage(self, case: Case) -> bool:
        return self._find(case) is not _NONE

    def repeats(self, case: Case, wanted: int) -> int:
        return min(len(self._find(case)), 100)

    async def answer(self, case: Case, repeat: int, seed: int) -> Reply:
        if isinstance(row := self._find(case)[repeat], str):
            raise TargetError(row)
        return row

    def _find(self, case: Case) -> list[Reply | str]:
        asked: list[str | None] = [fingerprint(case.input, case.context)]
        if self._originals[case.name] == case.content_hash:  # A looser match would hand a changed case the old output.
            asked += [fingerprint(case.input, None), None]
        keys = ((name, each) for each in asked for name in (case.name, None) if name or each)
        return next((self._rows[key] for key in keys if key in self._rows), _NONE)


def recording(samples: Iterable[tuple[Case, Reply | None, str | None]]) -> str:
    """JSON Lines, from each call's case, reply and error."""
    rows = (
        {"id": case.name, "input": case.input, "context": case.context}
        | (reply.model_dump(exclude_defaults=True) if reply else {"error": error})
        for case, reply, error in samples
    )
    return "".join(to_json(row).decode() + "\n" for row in rows)
