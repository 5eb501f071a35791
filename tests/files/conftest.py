import io

import openpyxl
import pytest

from judge.files.rubrics import parse_rubric
from judge.files.tables import Upload


@pytest.fixture(scope="session")
def rubric():
    return parse_rubric("""
name: support
criteria:
  accuracy: {question: Is it right?, levels: {1: Wrong, 5: Right}, pass_at: 4, guidance: For the judge alone}
  polite: {question: Is it polite?}
  intent: {question: What is wanted?, labels: {billing: A charge, "cancel, now": To end}}
""")


@pytest.fixture(scope="session")
def upload():
    return lambda text, name="data.csv": Upload(name, text.encode())


@pytest.fixture(scope="session")
def workbook():
    def build(*sheets, edit=lambda sheet: None):
        book = openpyxl.Workbook()
        for number, rows in enumerate(sheets):
            sheet = book.create_sheet() if number else book.active
            for row in rows:
                sheet.append(row)
        edit(sheet)
        book.save(data := io.BytesIO())
        return Upload("data.xlsx", data.getvalue())

    return build
