"""Suite files, case files and baseline files."""

from pathlib import Path

from pydantic import ValidationError
from pydantic_core import to_json

from judge.checks.subject import structure
from judge.core.base import Given
from judge.core.errors import BadInput, explain
from judge.core.item import Item
from judge.core.suite import Case, Suite
from judge.core.suite_run import GateSettings, Measurements
from judge.core.suite_target import Target
from judge.files.columns import FixedColumns, Record, is_blank
from judge.files.items import ITEM_COLUMNS, ItemReader
from judge.files.source import bad_input, open_bytes
from judge.files.yaml_file import parse_yaml, read_yaml
from judge.language import detect_language, normalise_language
from judge.suites.gate import too_many_errors

STARTER = Path(__file__).parent / "starter" / "hostile.yaml"

_OWN_COLUMNS = ("checks", "people", "variants", "fault", "origin")
_COLUMNS = {
    **{field: ITEM_COLUMNS[field] for field in ("item_id", "input", "context", "reference", "language", "tags")},
    **dict.fromkeys(_OWN_COLUMNS, ()),
}


class CaseFile(Given):
    cases: list[Case]


def read_suite(path: Path) -> Suite:
    """With the cases of its other files, and each case's language settled."""
    suite = read_yaml(path, Suite)
    cases = [*suite.cases, *(case for name in suite.cases_from for case in read_cases(path.parent / name))]
    try:
        return Suite.model_validate({**vars(suite), "cases": list(map(_with_language, cases)), "cases_from": []})
    except ValidationError as error:
        raise bad_input(path.name, explain(error)) from None


def overridden(suite: Suite, *, target: str | None, model: str | None, repeats: int | None) -> Suite:
    """`target` is YAML, whose paths start from the working folder, or a YAML file, whose paths start from its own."""
    app = suite.target
    if target:
        is_file = ": " not in target and Path(target).suffix.lower() in (".yaml", ".yml")
        app = read_yaml(Path(target), Target) if is_file else parse_yaml(target, Target, "--target")
        folder = Path(target).parent.resolve() if is_file else Path.cwd()
        app.recorded = app.recorded and str(folder / app.recorded)
        if app.python and ".py:" in app.python:
            app.python = str(folder / app.python)
    try:
        app = Target.model_validate({**vars(app), "model": model or app.model})
        return Suite.model_validate(
            {**vars(suite), "target": app, "repeats": suite.repeats if repeats is None else repeats}
        )
    except ValidationError as error:
        raise BadInput(explain(error)) from None


def read_cases(path: Path) -> list[Case]:
    if path.suffix.lower() in (".yaml", ".yml"):
        return read_yaml(path, CaseFile).cases
    reader = ItemReader(path, FixedColumns(_COLUMNS))
    return [_case(reader, record) for record in reader.records()]


def _case(reader: ItemReader, record: Record) -> Case:
    fields = reader.fields(record)
    if "input" not in fields:
        raise record.lacks("input")
    own = {name: structure(cell) for name in _OWN_COLUMNS if not is_blank(cell := record.get(name))}
    return record.build(Case, {"id": fields.pop("item_id", None), **fields, **own})


def _with_language(case: Case) -> Case:
    found = normalise_language(case.language) if case.language else detect_language(Item(input=case.input, output=""))
    return case.model_copy(update={"language": found})


def read_baseline(path: Path) -> Measurements:
    with open_bytes(path) as stream:
        text = stream.read().decode("utf-8-sig")
    try:
        return Measurements.model_validate_json(text)
    except ValidationError as error:
        raise BadInput(f"{path.name} is not a baseline ({explain(error)}). Write one with --save-baseline.") from None


def write_baseline(path: Path, measurements: Measurements, settings: GateSettings) -> str | None:
    """Gives the reason where a run is no fit baseline, and then leaves the file alone."""
    if not (errors := too_many_errors(measurements, settings)):
        path.write_text(_baseline_text(measurements), encoding="utf-8")
    return errors


def _baseline_text(measurements: Measurements) -> str:
    """JSON with a line for each case, so that a diff shows which cases moved."""
    fields = measurements.model_dump(mode="json")
    blocks = {
        name: ",\n".join(
            f"    {to_json(key).decode()}: {to_json(value).decode()}" for key, value in fields.pop(name).items()
        )
        for name in ("metrics", "cases")
    }
    lines = [f'  "{name}": {to_json(value).decode()}' for name, value in fields.items()]
    lines += [f'  "{name}": {{\n{block}\n  }}' for name, block in blocks.items()]
    return "{\n" + ",\n".join(lines) + "\n}\n"
