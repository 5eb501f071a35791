import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judge.core.errors import BadInput
from judge.core.rubric import Rubric
from judge.files.rubrics import parse_rubric, read_rubric, rubric_yaml, starter, starters, write_rubric

COMMENTED = """\
# Agreed with support.
criteria:
  accuracy:  # The one that matters.
    question: "Is it right?"
    levels: {1: Wrong, 5: Right}
    weight: 1
  polite:
    question: Is it polite?
"""


def test_keys_and_wording_that_yaml_would_convert_stay_as_written():
    rubric = parse_rubric("""
name: 2024-01-01
compare: no
criteria:
  on:
    question: 1.10
    labels: {yes: Yes, no: No, true: True, null: 007, 1.50: 12:30}
    weight: 0.50
""")
    criterion = rubric.criteria["on"]
    assert (rubric.name, rubric.compare, criterion.question, criterion.weight) == ("2024-01-01", False, "1.10", 0.5)
    assert criterion.labels == {"yes": "Yes", "no": "No", "true": "True", "null": "007", "1.50": "12:30"}


def test_anchors_and_merges_share_a_scale():
    rubric = parse_rubric("name: r\ncriteria:\n  a: &a {question: A, levels: {1: x, 2: y}}\n  b: {<<: *a, question: B}")
    assert (rubric.criteria["b"].question, rubric.criteria["b"].levels) == ("B", {1: "x", 2: "y"})


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("    questoin: x", "line 4, column 5: criteria.a.questoin: unknown field. Did you mean `question`"),
        ("    question: x\n    question: y", "line 5.*repeated; it is also on line 4"),
        ("    weight: 2", "line 3.*`question` is missing"),
        ("    question: x\n    weight: heavy", "line 5.*criteria.a.weight"),
        ("    question: x\n    levels: {1: Bad, very, 2: Good}", "line 5.*comma"),
        ("    question: Answer this: why", "line 4.*put quotes"),
        ('    question: "Open\n    weight: 1\n', "line 4"),
        ("    question: [draft]", "must be text"),
        ("\tquestion: x", "line 4.*not tabs"),
        ("\xa0\xa0question: x", "line 4.*no-break space"),
        ("    question: x\x00", "line 4.*control character"),
        ("    question: !custom x", "tags"),
        ("    question: &self [*self]", "refers to nothing"),
        ("    question: x\n---\nname: s", "line 6.*second document"),
        ("    question: x\nchecks:\n  - type: contains\n    requird: true", "line 7.*Did you mean `required`"),
    ],
)
def test_a_mistake_is_named_with_its_line(body, message):
    with pytest.raises(BadInput, match=message):
        parse_rubric(f"name: r\ncriteria:\n  a:\n{body}")


def test_a_name_with_a_space_is_explained_in_words():
    with pytest.raises(BadInput, match=r"line 1.*name: use only the letters"):
        parse_rubric("name: Support reply\ncriteria: {a: {question: x}}")


def test_a_windows_file_without_a_name_takes_its_own(upload):
    rubric = read_rubric(upload("\ufeff" + COMMENTED.replace("\n", "\r\n"), "Support reply.yml"))
    assert rubric == parse_rubric(f"name: Support-reply\n{COMMENTED}")


tricky = st.sampled_from(
    ["yes", "true", "~", "007", "1.10", "-0", "1e3", "<<", "a: b", "# c", "x\n", "x\n\n", " x\ny", "="]
)
wording = tricky | st.text(min_size=1, max_size=12) | st.text("a \n#:", min_size=1, max_size=8)
names = wording.filter(lambda text: min(text) >= " ")
content = st.recursive(
    wording | st.booleans() | st.integers(-9, 9) | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(wording, inner, max_size=2),
    max_leaves=3,
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(names, wording, content)
def test_any_rubric_reads_back_as_the_same_version(name, question, output):
    examples = [{"output": output, "scores": {name: True}}]
    rubric = Rubric(name="r", criteria={name: {"question": question}}, examples=examples)
    assert parse_rubric(rubric_yaml(rubric)).version == rubric.version


def test_starters_are_found_by_name_and_read_back():
    assert starter("../rubrics/tone") is None
    assert starter("tone") == starters()["tone"]
    for rubric in starters().values():
        assert parse_rubric(rubric_yaml(rubric)).version == rubric.version


def test_writing_changes_only_what_changed(tmp_path):
    path = tmp_path / "support.yaml"
    path.write_text(COMMENTED)
    fields = read_rubric(path).model_dump(exclude_defaults=True)
    fields["criteria"]["accuracy"]["levels"][5] = "Complete"
    fields["criteria"]["polite"]["guidance"] = "One.\nTwo."
    write_rubric(Rubric(**fields), path)
    assert path.read_text() == COMMENTED.replace("Right}", "Complete}") + "    guidance: |-\n      One.\n      Two.\n"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("old", [None, "not: [a rubric", "criteria:\n  accuracy: &a {question: x}\n  polite: *a"])
def test_what_is_written_is_always_the_rubric(tmp_path, rubric, old):
    path = tmp_path / "other.yaml"
    if old:
        path.write_text(old)
    write_rubric(rubric, path)
    assert read_rubric(path).version == rubric.version
