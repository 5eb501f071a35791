"""From production to test: items that failed or were flagged become cases, with what reviewers said of them."""

from collections.abc import Iterable
from pathlib import Path

from judge.core.base import new_id
from judge.core.errors import BadInput
from judge.core.queries import GradeDetail
from judge.core.suite import Case, Suite
from judge.files.yaml_file import dump, editor, parse_yaml, read_text, styled
from judge.suites.files import CaseFile, read_cases, read_suite

TAG = "from-production"


def cases_from(details: Iterable[GradeDetail]) -> list[Case]:
    """One case for each input. The bad output is kept for readers, and never becomes the reference."""
    cases: dict[str, Case] = {}
    for detail in details:
        if (item := detail.item) is None or item.input is None:
            continue
        case = Case(input=item.input, context=item.context, reference=item.reference, language=item.language)
        case.tags = [TAG, *item.tags[:49]]
        said = {"reviewer", "criterion", "score", "skipped", "critique"}
        seen = {
            "item_id": detail.grade.item_id,
            "output": item.output,
            "verdict": "failed" if detail.grade.passed is False else "flagged",
            "reviews": [review.model_dump(include=said, exclude_none=True) for review in detail.reviews],
        }
        kept = cases.setdefault(case.content_hash, case)
        kept.origin = [*(kept.origin or []), seen]
    return list(cases.values())


def add_cases(path: Path, cases: list[Case]) -> list[Case]:
    """Append to a suite file, or to a YAML file of cases, those that it lacks. Comments and layout are kept."""
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise BadInput(f"{path.name}: cases are added to a YAML file: the suite's, or one that its cases_from names.")
    text = read_text(path) if path.exists() else ""
    is_suite = any(line.startswith("target:") for line in text.splitlines())
    present = read_suite(path).cases if is_suite else read_cases(path) if text.strip() else []
    known = {case.content_hash for case in present}
    if not (new := [case for case in cases if case.content_hash not in known]):
        return []

    document = editor().load(text) or {}
    if isinstance(document.get("cases"), str):
        document["cases_from"] = document.pop("cases")
    rows = [{"id": case.name, **case.model_dump(mode="json", exclude_defaults=True)} for case in new]
    document.setdefault("cases", []).extend(styled(rows))
    edited = dump(document)
    parse_yaml(edited, Suite if is_suite else CaseFile, path.name)
    draft = path.resolve().with_name(f".{new_id()}.tmp")
    draft.write_text(edited, encoding="utf-8")
    if path.exists():
        draft.chmod(path.stat().st_mode)
    draft.replace(path.resolve())
    return new
