import io
import zipfile

import openpyxl
import pytest

from judge.core.errors import BadInput
from judge.files import sheet_layout as layout
from tests.support.reviewing import id_of, round_of, work
from tests.support.workspace import RUBRIC


def fill(data, answer):
    """`answer(output)` gives a row's two answers."""
    book = openpyxl.load_workbook(io.BytesIO(data))
    rows = list(book[layout.REVIEW].iter_rows())
    top = next(at for at, row in enumerate(rows) if layout.NUMBER in [cell.value for cell in row])
    columns = {cell.value: at for at, cell in enumerate(rows[top])}
    for row in rows[top + 1 :]:
        if (output := row[columns["Output"]].value or "").startswith("Reply"):
            for number, (name, given) in enumerate(zip(RUBRIC.criteria, answer(output), strict=True), 1):
                row[columns[layout.answer_heading(number, name)]].value = given
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def test_a_sheet_holds_nothing_of_the_judges_and_no_formula(client):
    round_ = round_of(client, 3, input="=SUM(1,1)")
    with zipfile.ZipFile(io.BytesIO(client.round_sheet("replies", round_.name))) as parts:
        everything = b"".join(map(parts.read, parts.namelist()))
    assert b"Reply 2" in everything
    assert b"=SUM(1,1)" in everything
    assert b"SECRET" not in everything
    assert b"<f>" not in everything


def test_answers_come_back_to_their_own_items_once_even_after_the_rubric_changed(client):
    round_ = round_of(client, 5, output=lambda number: f"Reply {number}" if number else None)
    filled = fill(client.round_sheet("replies", round_.id), lambda output: (int(output[-1]), "Yes"))
    client.put_rubric(RUBRIC.changed(criteria={"new": {"question": "Is it new?"}}))
    back, again = (client.return_sheet("replies", filled, reviewer="Expert") for _ in range(2))
    assert (back.items, back.rows, back.left_out, again.rows) == (4, 8, 0, 0)
    stored = {each.item_id: each.score for each in client.reviews("replies") if each.criterion == "accuracy"}
    assert stored == {id_of(f"Reply {number}"): number for number in range(1, 5)}
    assert client.round_progress("replies", round_.id).reviewed == 4


def test_a_name_typed_with_other_capitals_or_spacing_is_the_same_reviewer(client, client_with):
    round_, reviewer = round_of(client, 2), client_with("reviewer", "First Reviewer")
    filled = fill(client.round_sheet("replies", round_.id), lambda _: (1, "No"))
    work(reviewer, round_)
    reviewer.reveal("replies", round_.id)
    revealed = client.return_sheet("replies", filled, reviewer="first  reviewer")
    assert (revealed.reviewer, revealed.rows, revealed.left_out) == ("First Reviewer", 4, 4)
    assert [client.return_sheet("replies", filled, reviewer=name).rows for name in ("Expert", "EXPERT")] == [4, 0]


def test_a_bad_sheet_is_refused_whole(client):
    round_ = round_of(client, 3)
    filled = fill(client.round_sheet("replies", round_.id), lambda output: (9 if output == "Reply 1" else 4, "No"))
    for data, cause in ((filled, "not on the scale"), (b"not a sheet", "week.xlsx")):
        with pytest.raises(BadInput, match=cause):
            client.return_sheet("replies", data, file_name="week.xlsx", reviewer="Expert")
    assert client.reviews("replies") == []


def test_the_commands_send_a_sheet_and_say_when_it_came_back_too_late(client, run, tmp_path):
    round_, file = round_of(client, 2), tmp_path / "week.xlsx"
    assert run("round", "sheet", round_.name, file, "-r", "replies").exit_code == 0
    file.write_bytes(fill(file.read_bytes(), lambda _: (4, "No")))
    assert "may hold answers" in run("round", "sheet", round_.name, file, "-r", "replies").output
    client.close_round("replies", round_.id)
    assert "4 do not count in the round" in run("round", "return", file, "-r", "replies", "--reviewer", "Expert").output
    assert "0 of 2 reviewed" in run("round", "progress", round_.name, "-r", "replies").output
