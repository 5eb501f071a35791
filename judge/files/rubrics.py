"""Rubric files, and the starter rubrics that ship with the product."""

import re
import shutil
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

from ruamel.yaml.error import YAMLError

from judge.core.base import new_id
from judge.core.errors import BadInput, TooLarge
from judge.core.rubric import Rubric
from judge.files.source import File, bad_input
from judge.files.yaml_file import dump, editor, parse_yaml, read_text, read_yaml, styled, to_yaml

STARTERS = Path(__file__).parents[2] / "rubrics"


def read_rubric(file: File) -> Rubric:
    """A file without a `name` takes its own: "Support reply.yaml" is `Support-reply`."""
    name = re.sub(r"[^A-Za-z0-9_.-]+", "-", PurePath(file.name).stem).strip("_.-")
    return read_yaml(file, Rubric, {"name": name} if name else None)


def parse_rubric(text: str) -> Rubric:
    return parse_yaml(text, Rubric, "rubric")


def rubric_yaml(rubric: Rubric) -> str:
    return to_yaml(rubric)


def write_rubric(rubric: Rubric, path: Path) -> None:
    """Replace the file in one step. An existing file keeps its comments and the layout of what did not change."""
    path = path.resolve()
    draft = path.with_name(f".{new_id()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(_edited(path, rubric) or rubric_yaml(rubric), encoding="utf-8")
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise bad_input(path.name, f"cannot be written ({error.strerror})") from None


def starters() -> dict[str, Rubric]:
    return {rubric.name: rubric for rubric in map(read_rubric, sorted(STARTERS.glob("*.yaml")))}


def starter(name: str) -> Rubric | None:
    return next((read_rubric(path) for path in STARTERS.glob("*.yaml") if path.stem == name), None)


def _edited(path: Path, rubric: Rubric) -> str | None:
    """The file with only the changes made, or None if it holds no rubric that can be edited into this one."""
    with suppress(BadInput, TooLarge, YAMLError):
        before, after = (
            version.model_dump(mode="json", exclude_defaults=True) for version in (read_rubric(path), rubric)
        )
        text = dump(_patched(editor().load(read_text(path)), before, after))
        # Editing an anchored value also changes its aliases.
        if parse_yaml(text, Rubric, defaults={"name": before["name"]}).version == rubric.version:
            return text
    return None


def _patched(written: Any, before: Any, after: Any) -> Any:
    if before == after:
        return written
    if all(isinstance(value, dict) for value in (written, before, after)):
        keys = {str(key).lower() if isinstance(key, bool) else str(key): key for key in written}
        for name in before.keys() - after.keys():
            written.pop(keys.get(name), None)
        for name, value in after.items():
            if name in keys:
                written[keys[name]] = _patched(written[keys[name]], before.get(name), value)
            elif value != before.get(name):
                written.update(styled({name: value}))
        return written
    if all(isinstance(value, list) for value in (written, before, after)):
        for index in reversed(range(len(after), len(written))):
            del written[index]
        for index, value in enumerate(after[: len(written)]):
            written[index] = _patched(written[index], before[index], value)
        written.extend(styled(after[len(written) :]))
        return written
    return styled(after)
