import io
import zipfile

import openpyxl
import pytest

from judge.core.errors import BadInput
from judge.core.item import Item
from judge.core.rubric import Rubric
from judge.files.round_sheet import read_sheet, write_sheet
from judge.files.tables import Upload

ITEMS = [
    Item(item_id=f"secret-{n}", model="secret", tags=["secret"], input="=1+1", output=f"Reply {n}") for n in range(3)
]


def opened(rubric, items=ITEMS, name="expert-1"):
    book = openpyxl.load_workbook(io.BytesIO(write_sheet(rubric, "r1", items)))
    next(row for row in book["Instructions"].rows if row[0].value == "Your name")[1].value = name
    return book


def saved(book):
    book.save(data := io.BytesIO())
    return Upload("round.xlsx", data.getvalue())


def test_the_sheet_is_blind_and_holds_no_formula(rubric):
    archive = zipfile.ZipFile(io.BytesIO(write_sheet(rubric, "r1", ITEMS)))
    content = b"".join(map(archive.read, archive.namelist())).decode()
    for hidden in ("secret", "For the judge alone", "<f>"):
        assert hidden not in content
    for shown in ("=1+1", "Is it right?", "Wrong", "Reply 2"):
        assert shown in content


def test_each_question_has_its_own_drop_down(rubric):
    book = opened(rubric)
    offered = {
        str(rule.sqref): [cell.value for (cell,) in book["Round"][rule.formula1.split("!")[1].replace("$", "")]][:-2]
        for rule in book["Review"].data_validations.dataValidation
    }
    assert offered == {"D2:D4": list("12345"), "E2:E4": ["Yes", "No"], "F2:F4": ["billing", "cancel, now"]}


def test_answers_survive_sorting_and_saving_again(rubric):
    book = opened(rubric)
    sheet = book["Review"]
    sheet["D2"], sheet["E2"], sheet["G2"], sheet["F4"] = 4, "Cannot judge", "Too short", "cancel, now"
    rows = list(sheet.iter_rows(min_row=2, values_only=True))
    sheet.delete_rows(2, 3)
    for row in reversed(rows):
        sheet.append(row)
    assert read_sheet(saved(book), rubric) == (
        "r1",
        "expert-1",
        [
            (1, "accuracy", 4, None, "Too short", False),
            (1, "polite", None, "cannot_judge", "Too short", False),
            (3, "intent", "cancel, now", None, None, False),
        ],
    )


def test_pairs_are_shuffled_and_their_answers_turned_back():
    rubric = Rubric(name="pairs", compare=True, criteria={"output": {"question": "Which is better?"}})
    book = opened(rubric, [Item(output=f"worse {n}", output_b=f"better {n}") for n in range(40)])
    swapped = []
    for _, first, _, answer, _ in book["Review"].iter_rows(min_row=2):
        swapped.append(first.value.startswith("better"))
        answer.value = "A" if swapped[-1] else "B"
    answers = read_sheet(saved(book), rubric).answers
    assert set(swapped) == {True, False}
    assert [(answer.score, answer.swapped) for answer in answers] == [("b", shown) for shown in swapped]


@pytest.mark.parametrize("text", ["word " * 9000, "字" * 40_000, "a\n" * 200], ids=["words", "no spaces", "lines"])
def test_a_long_text_says_so_and_is_there_in_full(rubric, text):
    book = opened(rubric, [Item(output=text)])
    assert "Long texts" in book["Review"]["B2"].value
    assert "".join(row[2] for row in book["Long texts"].iter_rows(min_row=2, values_only=True)) == text


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"D3": 9}, "line 3, column 'Q1: accuracy': '9' is not on the scale"),
        ({"D2": 4, "A2": 2, "A3": 1}, "another item's text"),
        ({"D2": 4, "A2": None}, "the item's number"),
        ({"D2": 4, "D3": 5, "A3": 1, "C3": "Reply 0"}, "also on line 2"),
        ({"D2": 4, "E1": "Manners"}, "'Q2: polite' is gone"),
        ({"G2": "Hmm"}, "critique but no answer"),
        ({}, "no answers"),
    ],
)
def test_a_spoilt_sheet_is_refused_with_the_cause(rubric, cells, message):
    book = opened(rubric)
    for address, value in cells.items():
        book["Review"][address] = value
    with pytest.raises(BadInput, match=message):
        read_sheet(saved(book), rubric)


def test_a_sheet_needs_a_name_and_the_questions_it_was_made_for(rubric, workbook):
    book = opened(rubric, name=None)
    book["Review"]["D2"] = 4
    file = saved(book)
    assert read_sheet(file, rubric, "expert-2").reviewer == "expert-2"
    with pytest.raises(BadInput, match="write your name"):
        read_sheet(file, rubric)
    with pytest.raises(BadInput, match="'accuracy' was changed"):
        read_sheet(file, rubric.changed(criteria={"accuracy": {"question": "Other?"}}), "expert-2")
    with pytest.raises(BadInput, match="not a round's spreadsheet"):
        read_sheet(workbook([["id"]]), rubric)
