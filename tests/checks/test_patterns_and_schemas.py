import pytest

from judge.checks import CheckError, run_checks, validate_checks
from judge.core.errors import BadInput
from judge.core.item import Item
from judge.core.rubric import Rubric


def checks(**check):
    return Rubric(name="r", checks=[check]).checks


def fits(schema, output):
    written = checks(type="json_schema", schema=schema)
    validate_checks(written)
    return run_checks(written, Item(output=output))[0]


def nested(depth, core=1):
    return [nested(depth - 1, core)] if depth else core


def test_a_schema_failure_names_the_field():
    schema = {"properties": {"rent": {"$ref": "#/$defs/money"}}, "$defs": {"money": {"type": "number"}}}
    assert fits(schema, '{"rent": 900}').passed
    assert fits(schema, '{"rent": "900"}').reason == 'rent: "900" is not of type "number".'
    assert not fits(schema, "nine hundred").passed


def test_a_schema_counts_characters_and_checks_formats():
    assert fits({"maxLength": 2}, '"你好"').passed
    assert not fits({"format": "date"}, '"31 February"').passed


def test_a_recursive_schema_describes_a_tree():
    tree = {"anyOf": [{"type": "integer"}, {"type": "array", "items": {"$ref": "#"}}]}
    assert fits(tree, nested(30)).passed
    assert not fits(tree, nested(30, "leaf")).passed


def test_a_property_may_be_named_like_a_keyword():
    assert not fits({"properties": {"id": {"type": "integer"}, "$ref": {"type": "string"}}}, {"id": "7"}).passed


def test_a_pattern_that_would_backtrack_for_ever_gives_an_answer():
    text = "a" * 100_000 + "!"
    assert not run_checks(checks(type="regex", pattern="^(a+)+$"), Item(output=text))[0].passed
    assert not fits({"pattern": "^(a+)+$"}, f'"{text}"').passed


@pytest.mark.parametrize("pattern", ["(", r"(a)\1", "(?=a)", "(a{1000}){1000}"])
def test_a_bad_pattern_is_refused_with_the_rubric(pattern):
    with pytest.raises(BadInput, match=r"checks\.0 \(regex\).*RE2"):
        validate_checks(checks(type="regex", pattern=pattern))


def test_a_huge_pattern_is_not_run_on_a_huge_output():
    with pytest.raises(CheckError, match="too long"):
        run_checks(checks(type="regex", pattern="[ab]*a[ab]{1000}c"), Item(output="ab" * 500_000))


DOUBLING = {f"d{level}": {"allOf": [{"$ref": f"#/$defs/d{level + 1}"}] * 2} for level in range(40)} | {"d40": {}}


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        ({"type": "integr"}, "not a valid JSON Schema"),
        ({"properties": 3}, "not a valid JSON Schema"),
        ({"pattern": "(?=a)"}, "lookaround"),
        ({"$ref": "#/$defs/absent"}, "points to nothing"),
        ({"$ref": "#"}, "loop"),
        ({"$dynamicRef": "#node"}, "not supported"),
        ({"$ref": "#/$defs/d0", "$defs": DOUBLING}, "simplify"),
    ],
)
def test_a_bad_schema_is_refused_with_the_rubric(schema, cause):
    with pytest.raises(BadInput, match=cause):
        validate_checks(checks(type="json_schema", schema=schema))


@pytest.mark.parametrize("keyword", ["$ref", "$schema"])
def test_a_schema_reads_no_file(tmp_path, keyword):
    other = tmp_path / "other.json"
    other.write_text('{"$schema": "https://json-schema.org/draft/2020-12/schema"}')
    with pytest.raises(BadInput):
        validate_checks(checks(type="json_schema", schema={keyword: other.as_uri()}))


def test_a_schema_whose_work_doubles_with_depth_is_not_run_on_a_deep_output():
    schema = {"type": "array", "anyOf": [{"items": {"$ref": "#"}}, {"items": {"$ref": "#"}}]}
    assert not fits(schema, nested(3)).passed
    with pytest.raises(CheckError, match="too deep"):
        fits(schema, nested(30))
