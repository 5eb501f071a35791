"""Run this file as a script to write rubrics/rubric.schema.json again."""

import csv
import json
from pathlib import Path

import jsonschema_rs
import pytest
from ruamel.yaml import YAML

from judge.core.item import Item
from judge.core.rubric import Rubric
from judge.files.rubrics import read_rubric

ROOT = Path(__file__).parents[2]
SCHEMA = ROOT / "rubrics/rubric.schema.json"
STARTERS = ["task-completion", "factuality", "tone", "refusal", "support-reply", "summary"]


def current_schema():
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Rubric.model_json_schema()}


def test_the_schema_for_editors_is_current():
    assert json.loads(SCHEMA.read_bytes()) == current_schema(), "run: python -m tests.rubrics.test_starters"


@pytest.mark.parametrize("name", STARTERS)
def test_a_starter_is_valid_for_us_and_for_editors_and_fits_one_screen(name):
    path = ROOT / f"rubrics/{name}.yaml"
    lines = path.read_text("utf-8").splitlines()
    assert read_rubric(path).name == name
    assert lines[0] == "# yaml-language-server: $schema=rubric.schema.json"
    assert len(lines) <= 40
    jsonschema_rs.validate(current_schema(), json.loads(json.dumps(YAML(typ="safe").load(path))))


def test_an_editor_flags_a_misspelt_check_field():
    validator = jsonschema_rs.validator_for(current_schema())
    assert validator.is_valid({"name": "r", "checks": [{"type": "contains", "value": "rent"}]})
    assert not validator.is_valid({"name": "r", "checks": [{"type": "contains", "valeu": "rent"}]})


def test_every_demo_reply_has_a_model_made_label_on_each_criterion():
    rubric = read_rubric(ROOT / "rubrics/support-reply.yaml")
    items = [Item.model_validate_json(line) for line in (ROOT / "judge/demo/items.jsonl").read_bytes().splitlines()]
    labels = list(csv.DictReader((ROOT / "judge/demo/labels.csv").read_text("utf-8").splitlines()))
    assert sorted((label["item_id"], label["criterion"]) for label in labels) == sorted(
        (item.item_id, criterion) for item in items for criterion in rubric.criteria
    )
    assert {(label["reviewer"], label["by"]) for label in labels} == {("sample-labels", "model")}
    for name, scale in rubric.scales.items():
        assert {scale.read(label["score"]) for label in labels if label["criterion"] == name} == set(scale.levels)


if __name__ == "__main__":
    SCHEMA.write_text(json.dumps(current_schema(), indent=2) + "\n", "utf-8")
