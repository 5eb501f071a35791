import gzip
import io
import tracemalloc
import zipfile

import pytest
import xlsxwriter

from judge.core.errors import BadInput, TooLarge
from judge.files.grid import MAX_EMPTY_ROWS
from judge.files.items import read_items
from judge.files.rubrics import parse_rubric
from judge.files.source import ALWAYS_UNPACKED, MAX_ROW_CHARACTERS
from judge.files.tables import Upload
from judge.files.workbook import MAX_ELEMENTS


def test_yaml_aliases_cannot_multiply_without_end():
    levels = "".join(f"k{level + 1}: &k{level + 1} [{f'*k{level}, ' * 9}]\n" for level in range(20))
    with pytest.raises(BadInput, match="aliases repeat more than"):
        parse_rubric(f"k0: &k0 x\n{levels}")


@pytest.mark.parametrize(
    "text",
    ["a: " + "[" * 100_000, "k0: &k0 x\n" + "".join(f"k{n + 1}: &k{n + 1} [*k{n}]\n" for n in range(99))],
    ids=["brackets", "aliases"],
)
def test_yaml_nesting_is_bounded(text):
    with pytest.raises(BadInput, match="nested more than"):
        parse_rubric(text)


@pytest.mark.parametrize("depth", [40, 100_000])
def test_json_nesting_is_bounded(upload, depth):
    with pytest.raises(BadInput, match=r"line 1.*nested more than 32"):
        list(read_items(upload(f'{{"id": 1, "output": {"[" * depth}{"]" * depth}}}', "a.jsonl")))


@pytest.mark.parametrize(("name", "start"), [("a.csv", 'output\n"'), ("a.jsonl", '\n{"output": "')])
def test_a_row_has_a_greatest_length(upload, name, start):
    with pytest.raises(TooLarge, match="line 2: a row may have at most"):
        list(read_items(upload(start + "x" * (MAX_ROW_CHARACTERS + 1), name)))


def test_empty_rows_are_not_read_without_end(upload):
    with pytest.raises(TooLarge, match="empty rows"):
        list(read_items(upload("output\n" + "\n" * (MAX_EMPTY_ROWS + 1))))


def test_gzip_expansion_is_refused_before_any_row():
    with pytest.raises(TooLarge, match="unpacks to more than"):
        next(read_items(Upload("a.csv.gz", gzip.compress(b"output\n" + b"x\n" * (ALWAYS_UNPACKED // 2)))))


@pytest.mark.parametrize(
    ("unit", "count", "message"), [(b" ", ALWAYS_UNPACKED + 1, "unpacks"), (b"<c/>", MAX_ELEMENTS + 1, "elements")]
)
def test_workbook_expansion_is_refused_before_parsing(unit, count, message):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", unit * count)
    with pytest.raises(TooLarge, match=message):
        next(read_items(Upload("a.xlsx", data.getvalue())))


def test_one_stored_text_cannot_fill_a_sheet_without_end():
    with xlsxwriter.Workbook(data := io.BytesIO(), {"in_memory": True}) as book:
        book.add_worksheet().write_column(0, 0, ["output", *["x" * 32_000] * 1000])
    with pytest.raises(TooLarge, match="expands past"):
        list(read_items(Upload("a.xlsx", data.getvalue())))


@pytest.mark.parametrize(
    ("name", "start", "row", "end"),
    [
        ("a.csv", "output\n", "%s\n", ""),
        ("a.jsonl", "", '{"output": "%s"}\n', ""),
        ("a.json", "[", '{"output": "%s"},', "]"),
    ],
)
def test_a_file_is_streamed(tmp_path, name, start, row, end):
    path = tmp_path / name
    path.write_text(start + row % ("x" * 10_000) * 1000 + end)
    next(read_items(path))
    tracemalloc.start()
    try:
        assert sum(1 for _ in read_items(path)) == 1000
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 4
    finally:
        tracemalloc.stop()
