import gzip
import json
from datetime import UTC, datetime

import pytest

from judge.core.errors import BadInput
from judge.core.item import Item
from judge.files.items import ignored_columns, read_items
from judge.files.tables import Upload

ITEMS = [Item(item_id="007", input="ไทย, é?", output="One\nTwo"), Item(item_id="8", input="Hi", output="")]
ROWS = [{"id": "007", "input": "ไทย, é?", "output": "One\nTwo"}, {"id": 8.0, "input": "Hi", "output": ""}]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'id,input,output\n007,"ไทย, é?","One\nTwo"\n8,Hi,\n'),
        (
            "a.CSV",
            '\ufeffsep=;\r\nWeek 3;;\r\n;;\r\nID;Prompt;Actual Output\r\n007;ไทย, é?;"One\r\nTwo"\r\n;;\r\n8;Hi;',
        ),
        ("a.txt", 'Outputs\nid\tquestion\tresponse\t\n007\tไทย, é?\t"One\nTwo"\t\n8\tHi\t\t\n'),
        ("a.csv", 'id, input, output\n007, "ไทย, é?", "One\nTwo"\n8, Hi, \n'),
        ("a.csv", ',id,input,output\n0,007,"ไทย, é?","One\nTwo"\n,id,input,output\n1,8,Hi,\n'),
        ("a.jsonl", "\ufeff" + "\r\n\r\n".join(map(json.dumps, ROWS))),
        ("a.json", json.dumps(ROWS, indent=2)),
        ("pasted", json.dumps(ROWS)),
        ("a.json", json.dumps({"version": 1, "data": ROWS})),
        ("a.json", json.dumps({key: [row[key] for row in ROWS] for key in ROWS[0]})),
        ("a.json", json.dumps({key: dict(enumerate(row[key] for row in ROWS)) for key in ROWS[0]})),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_items(upload, name, text):
    assert list(read_items(upload(text, name))) == ITEMS
    assert list(read_items(Upload(f"{name}.gz", gzip.compress(text.encode())))) == ITEMS


def test_a_workbook_is_read_from_the_sheet_with_the_data_as_it_is_shown(workbook):
    def pad_with_zeros(sheet):
        sheet["A4"].number_format = "000"

    data = [["Week 3"], [], ["Id", "Input", "Output"], [7, "ไทย, é?", "One_x000D_\nTwo"], [], [8.0, "Hi"]]
    assert list(read_items(workbook([["Read me"]], data, edit=pad_with_zeros))) == ITEMS


@pytest.mark.parametrize(("cell", "cause"), [("=1+1", "formula"), ("#NAME?", "spreadsheet error")])
def test_a_cell_that_lost_its_text_is_refused_only_where_it_is_used(workbook, cell, cause):
    assert next(read_items(workbook([["output", "other"], ["Hi", cell]]))).output == "Hi"
    with pytest.raises(BadInput, match=f"line 2, column 'output'.*{cause}"):
        list(read_items(workbook([["output"], [cell]])))


def test_two_sheets_of_data_are_not_chosen_between(workbook):
    with pytest.raises(BadInput, match="both look like the data"):
        list(read_items(workbook([["output"], ["a"]], [["output"], ["b"]])))


@pytest.mark.parametrize("output", ["Here:\n| Question | Answer | Model |\n| a | b | c |", "x|question|answer|model"])
def test_a_table_inside_an_output_is_not_taken_for_the_header(upload, output):
    assert list(read_items(upload(f'input,output\nq,"{output}"\n'))) == [Item(input="q", output=output)]


def test_json_keeps_structure_and_rows_may_differ(upload):
    text = '{"output": {"a": [1]}, "context": ["x"], "reference": NaN}\n{"response": "b", "producer": "m"}'
    assert list(read_items(upload(text, "a.jsonl"))) == [
        Item(output={"a": [1]}, context=["x"]),
        Item(output="b", model="m"),
    ]


def test_rows_longer_than_any_buffer_are_read_whole(upload):
    outputs = ["é\\" * size for size in (10, 70_000, 33_333, 5)]
    files = (
        upload(json.dumps([{"output": text} for text in outputs]), "a.json"),
        upload("\n".join(["output", *outputs])),
    )
    for file in files:
        assert [item.output for item in read_items(file)] == outputs


def test_a_mapping_settles_rival_columns_and_unused_ones_can_be_listed(upload):
    file = upload("id,item_id,answer,response,source,latency\n1,a,right,said,web,3\n")
    mapping = {"reference": "Answer", "source": ""}
    assert list(read_items(file, mapping)) == [Item(item_id="a", output="said", reference="right")]
    assert ignored_columns(file, mapping) == ["id", "source", "latency"]


@pytest.mark.parametrize(("ids", "expected"), [("7.0 8.0", "7 8"), ("1.0 1.1", "1.0 1.1")])
def test_ids_lose_a_decimal_ending_only_if_all_are_whole(upload, ids, expected):
    file = upload("id,output\n" + "".join(f"{name},x\n" for name in ids.split()))
    assert [item.item_id for item in read_items(file)] == expected.split()


@pytest.mark.parametrize("tags", ["a, b", "a;b", "['a', 'b']", '[""a"", ""b""]'])
def test_tags_in_a_cell_are_a_list(upload, tags):
    assert next(read_items(upload(f'output,tags\nx,"{tags}"'))).tags == ["a", "b"]


def test_rows_without_an_output_can_be_left_out(upload):
    file = upload('{"id": 1}\n{"id": 2, "output": "x"}', "a.jsonl")
    assert [item.item_id for item in read_items(file, skip_without_output=True)] == ["2"]


@pytest.mark.parametrize(
    "written",
    [
        *("2024-02-13T12:00:00Z", "2024-02-13 14:00+02:00", "2024/02/13 12:00", "13/02/2024 12:00", "13.02.24 12:00"),
        *("2/13/2024 12:00 PM", "Feb 13, 2024 12:00 UTC", "Tue, 13 Feb 2024 14:00 GMT+2", "13-Feb-24 12:00"),
        *("1707825600", "1707825600000", "45335.5", "20240213120000"),
    ],
)
def test_dates_are_read_as_people_write_them(upload, written):
    assert next(read_items(upload(f'output,date\nx,"{written}"'))).occurred_at == datetime(2024, 2, 13, 12, tzinfo=UTC)


@pytest.mark.parametrize(("other", "month"), [("25/01/2024", 2), ("01/25/2024", 1)])
def test_a_later_row_settles_whether_the_day_comes_first(upload, other, month):
    assert next(read_items(upload(f"output,date\nx,01/02/2024\ny,{other}"))).occurred_at.month == month


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "output,date\nx,01/02/2024", "a.csv, line 2, column 'date': .*day or the month first"),
        ("a.csv", "output,date\nx,March 3", "not a full date"),
        ("a.csv", "output,date\nx,2024-01-01 10:00 CST", "known time zone"),
        ("a.csv", "output,response\na,b", "'output' and 'response' could both be the output"),
        ("a.csv", "output,output\na,b", "could both be the output"),
        ("a.csv", "input,result\na,b", "no output column among 'input', 'result'"),
        ("a.csv", 'input,output\na,"b\nb"\nc,d,e', "line 4: 3 cells under 2"),
        ("a.csv", 'input,output\na,"b\nc,d\n', "line 2: a quoted cell"),
        ("a.csv", "input,output\ncut off", "line 2, column 'output': the output is missing"),
        ("a.csv", "id,output\n1.23457E+11,x", "column 'id': a spreadsheet has rounded"),
        ("a.csv", "source,output\nweb,x", "column 'source': must be production or eval"),
        ("a.csv", "input,output\n", "no rows"),
        ("a.csv", "```csv\noutput\nx\n```", "code fence"),
        ("a.jsonl", '{"output": "a"}\n\n{"output": oops}', "line 3, column 12: not valid JSON"),
        ("a.jsonl", '{"output": null}', "the output is missing"),
        ("a.jsonl", '{"output": "a", "output": "b"}', "appears twice"),
        ("a.jsonl", '{"output": "\\ud83d"}', "column 'output': must be valid Unicode"),
        ("a.json", '[{"output": "a"},', "cut off"),
        ("a.json", '["a"]', "must be a JSON object"),
        ("a.xlsx", "output\nx", "not a readable xlsx"),
        ("a.xls", "", "Save it as xlsx"),
        ("a.csv.gz", "output\nx", "gzip"),
    ],
)
def test_a_bad_file_is_refused_with_the_place_and_the_cause(upload, name, text, message):
    with pytest.raises(BadInput, match=message):
        list(read_items(upload(text, name)))


@pytest.mark.parametrize(("mapping", "message"), [({"ouput": "x"}, "mean 'output'"), ({"input": "ask"}, "mean 'asks'")])
def test_a_mistyped_mapping_is_refused(upload, mapping, message):
    with pytest.raises(BadInput, match=message):
        list(read_items(upload("asks,output\na,b"), mapping))


def test_a_missing_file_and_another_encoding_are_named(tmp_path):
    with pytest.raises(BadInput, match=r"gone\.csv: cannot be read"):
        list(read_items(tmp_path / "gone.csv"))
    with pytest.raises(BadInput, match="CSV UTF-8"):
        list(read_items(Upload("a.csv", "output\ncafé".encode("cp1252"))))
