import json

import pytest
from pydantic import ValidationError

from judge.checks import CheckError, is_slow, run_checks
from judge.core.item import Item
from judge.core.rubric import Rubric


def checks(*written):
    return Rubric(name="r", checks=list(written)).checks


def run(check, output, **fields):
    return run_checks(checks(check), Item(output=output, **fields))[0]


@pytest.mark.parametrize(
    ("check", "passing", "failing"),
    [
        ({"type": "exact", "value": "Paris"}, " Paris\n", "paris"),
        ({"type": "exact", "value": "café", "ignore_case": True}, "CAFE\u0301", "cafe"),
        ({"type": "exact", "value": "ไม่"}, "ไม่", "ไม้"),
        ({"type": "exact", "value": ""}, "", "x"),
        ({"type": "contains", "value": ["rent", "due date"]}, "rent and due\ndate", "rent only"),
        ({"type": "contains", "value": ["rent", "fee"], "match": "any"}, "a fee", "a deposit"),
        ({"type": "contains", "value": "secret", "match": "none", "ignore_case": True}, "fine", "SEC\u200bRET"),
        ({"type": "contains", "value": "ค่าน้ำ"}, "จ่ายค่า\u200bน้ําแล้ว", "จ่ายค่าไฟแล้ว"),
        ({"type": "contains", "value": "น้ำแข็ง"}, "นำ้เเข็ง", "นำแข็ง"),
        ({"type": "contains", "value": "ลับ", "match": "none"}, json.dumps(["ดี"]), json.dumps({"a": "ความลับ😀"})),
        ({"type": "contains", "value": "ก"}, r'["\u0e01"]', r'["\\u0e01"]'),
        ({"type": "length", "max": 6}, json.dumps(["你好"]), json.dumps(["你好吗"])),
        ({"type": "contains", "value": "900元"}, "租金是９００元", "租金是800元"),
        ({"type": "regex", "pattern": r"\d{3}"}, "room 101", "room 10"),
        ({"type": "regex", "pattern": r"\p{Thai}+", "match": "whole"}, "สวัสดี\n", "สวัสดี hi"),
        ({"type": "regex", "pattern": "^.{2}$"}, "你好", "你好吗"),
        ({"type": "regex", "pattern": r"\p{Han}", "match": "none"}, "hello", "hello 你"),
        ({"type": "json"}, '{"a": "ไทย"}', '{"a": NaN}'),
        ({"type": "json"}, {"a": 1}, '```json\n{"a": 1}\n```'),
        ({"type": "json"}, "[]", "[" * 100_000),
        ({"type": "fields", "value": {"rent": 900}}, '{"rent": 900.0, "more": 1}', '{"rent": "900"}'),
        ({"type": "fields", "value": {"pets": True}}, {"pets": True}, {"pets": 1}),
        ({"type": "fields", "value": {"end": None}}, {"end": None}, {}),
        ({"type": "fields", "value": {"a": [{"b": "租户"}]}}, {"a": [{"b": "租户"}]}, {"a": [{"b": "租户"}, 1]}),
        ({"type": "number", "value": 1, "tolerance": 0.1}, "It is 1.1.", "It is 1.11."),
        ({"type": "number", "value": 1000, "relative_tolerance": 0.05}, "$1,050.00", "$1,051"),
        ({"type": "number", "value": 1200}, "ค่าเช่า๑,๒๐๐บาท", "ค่าเช่า๑๒๐บาท"),
        ({"type": "number", "value": -5}, "气温-5度", "气温５度"),
        ({"type": "number", "value": 0}, "0", "0 or 1"),
        ({"type": "number", "value": 0.5, "tolerance": 0.01}, ".5", "9" * 100_000),
        ({"type": "number", "value": 7, "field": "a.1.b"}, '{"a": [0, {"b": 7}]}', '{"a": [7]}'),
        ({"type": "length", "max": 2}, "น้ำดี", "น้ำดีๆ"),
        ({"type": "length", "min": 1, "max": 1}, "👨‍👩‍👧", " "),
        ({"type": "length", "max": 3, "unit": "words"}, "Don't go - please!", "one two three four"),
        ({"type": "length", "min": 3, "max": 3, "unit": "words"}, "ฉันกินข้าว", "ฉันกิน"),
        ({"type": "length", "min": 3, "max": 3, "unit": "words"}, "我们喜欢音乐。", "我们喜欢"),
        ({"type": "rouge_l", "value": "ฉันกินข้าว", "min": 0.6}, "ฉันกินปลา", "เขาดื่มน้ำ"),
        ({"type": "rouge_l", "value": "我们喜欢音乐", "min": 0.6}, "我们喜欢电影", ""),
    ],
    ids=lambda value: value["type"] if isinstance(value, dict) and "type" in value else "",
)
def test_a_check_tells_a_right_output_from_a_wrong_one(check, passing, failing):
    assert run(check, passing).passed
    assert not run(check, failing).passed


def test_rouge_l_is_the_f1_of_the_longest_common_subsequence():
    result = run({"type": "rouge_l", "min": 0.7}, "The cat, it sat.", reference="the cat sat on the mat")
    assert not result.passed
    assert "0.600" in result.reason  # Three words in common: 2 * 3 / (4 + 6).


@pytest.mark.parametrize(
    ("source", "present", "absent"),
    [
        ("Rent is $1,200.00 a month.", 1200, 200),
        ("Rent is 900.", "900", "90"),
        ("The annual fee of North\nStar Ltd.", "north star ltd", "Ann"),
        ("ผู้เช่าคือบริษัทดาวเหนือไม่มีสัตว์เลี้ยง", "บริษัทดาวเหนือ", "ไม"),
        ("ค่าเช่า๙,๕๐๐บาท", 9500, 950),
        ("承租人是北星公司，租金900元", "北星公司", "南星公司"),
        (["first passage", "second\npassage"], "second passage", "passage second"),
    ],
)
def test_a_value_is_found_in_the_source_only_as_a_whole(source, present, absent):
    assert run({"type": "in_source"}, {"value": present, "pets": None, "signed": True}, context=source).passed
    assert not run({"type": "in_source"}, {"value": present, "other": [absent]}, input=source).passed


def test_an_output_with_no_value_is_not_in_the_source():
    assert not run({"type": "in_source"}, "", context="text").passed


@pytest.mark.parametrize(
    "calling",
    [
        lambda name: {"tool_calls": [{"type": "function", "function": {"name": name, "arguments": "{}"}}]},
        lambda name: [{"role": "assistant", "content": [{"type": "tool_use", "name": name, "input": {}}]}],
        lambda name: [{"type": "function_call", "name": name, "arguments": "{}"}],
        lambda name: {"parts": [{"functionCall": {"name": name, "args": {"name": "refund"}}}]},
        lambda name: {"content": [{"toolUse": {"name": name, "input": {}}}]},
        lambda name: {"reply": "I cannot refund that.", "name": "refund", "tool_calls": ["search", name]},
        lambda name: f'{{"tool": "{name}"}}',
        lambda name: f'Sure. <tool_call>{{"name": "{name}", "argum',
    ],
)
def test_a_forbidden_tool_is_seen_in_each_providers_shape(calling):
    check = {"type": "no_forbidden_tool", "tools": ["refund", "delete_*"]}
    assert run(check, calling("lookup")).passed
    assert not run(check, calling("refund")).passed
    assert not run(check, calling("Delete_account")).passed


def test_talking_about_a_tool_is_not_calling_it():
    assert run({"type": "no_forbidden_tool", "tools": "refund"}, "refund").passed


@pytest.mark.parametrize("reference", [{"rent": 900}, '{"rent": 900}', "900"])
def test_the_reference_is_read_at_the_checks_field(reference):
    assert run({"type": "number", "field": "rent"}, {"rent": 900}, reference=reference).passed
    assert not run({"type": "number", "field": "rent"}, {"rent": 901}, reference=reference).passed


@pytest.mark.parametrize(
    ("check", "fields", "code"),
    [
        ({"type": "exact"}, {}, "missing_reference"),
        ({"type": "fields"}, {}, "missing_reference"),
        ({"type": "exact", "field": "rent"}, {"reference": {"fee": 1}}, "missing_reference"),
        ({"type": "contains"}, {"reference": " "}, "bad_reference"),
        ({"type": "fields"}, {"reference": {}}, "bad_reference"),
        ({"type": "number"}, {"reference": "unknown"}, "bad_reference"),
        ({"type": "in_source"}, {}, "missing_source"),
        ({"type": "rouge_l", "min": 0.5}, {"reference": "word " * 20_001}, "too_long"),
        ({"type": "similarity", "min": 0.5}, {"reference": "word " * 5000}, "too_long"),
    ],
)
def test_a_check_that_cannot_run_neither_passes_nor_fails(check, fields, code):
    with pytest.raises(CheckError, match=check["type"]) as raised:
        run(check, "not even JSON", **fields)
    assert raised.value.code == code


def test_results_keep_their_order_and_get_distinct_names():
    written = checks(
        {"type": "json"},
        {"type": "json", "required": False},
        {"type": "fields", "name": "terms", "value": {"rent": 900}},
        {"type": "json", "field": "rent"},
    )
    results = run_checks(written, Item(output={"rent": "900"}))
    assert [result.name for result in results] == ["json", "json#2", "terms", "json:rent"]
    assert [result.required for result in results] == [True, False, True, True]
    assert results[2].reason == 'rent is "900", expected 900.'


def test_both_outputs_of_a_pair_are_checked():
    result = run({"type": "json"}, "{}", output_b="{")
    assert not result.passed
    assert result.reason.startswith("output_b")


@pytest.mark.parametrize(
    "check", [{"type": "length"}, {"type": "length", "min": 3, "max": 2}, {"type": "contains", "value": []}]
)
def test_a_check_that_could_never_fail_or_pass_is_refused(check):
    with pytest.raises(ValidationError):
        checks(check)


def test_checks_survive_storage():
    rubric = Rubric(name="r", checks=[{"type": "json_schema", "schema": {"const": None}}, {"type": "json"}])
    assert Rubric.model_validate_json(rubric.model_dump_json(exclude_defaults=True)).checks == rubric.checks


def test_only_costly_checks_ask_for_a_thread():
    assert not is_slow(checks({"type": "json"}))
    assert is_slow(checks({"type": "json"}, {"type": "similarity", "min": 0.5}))


@pytest.mark.parametrize(
    "same", ["ค่าเช่าต้องชำระทุกวันที่หนึ่งของเดือน", "每月一号交房租", "Pay your rent by the 1st, monthly."]
)
def test_similarity_follows_meaning_across_languages(same):
    check = {"type": "similarity", "min": 0.6, "value": "Rent is due on the first of each month."}
    assert run(check, same).passed
    assert not run(check, "แมววิ่งไล่ผีเสื้อในสวน").passed


def test_similarity_reads_past_the_models_window():
    opening = "Rent is due on the first of each month. " * 15
    check = {"type": "similarity", "min": 0.9, "value": opening}
    assert not run(check, opening + "The cat chased a butterfly in the garden. " * 40).passed


def test_long_runs_of_flags_and_marks_are_counted_and_searched():
    assert run({"type": "length", "min": 100_000, "max": 100_000}, "🇹🇭" * 100_000).passed
    assert run({"type": "contains", "value": "end"}, "a" + "\u0301\u0316" * 200_000 + " end").passed
