import pytest

from judge.core.errors import BadInput
from judge.suites.files import read_cases
from judge.suites.recordings import Recording


@pytest.fixture
def write(tmp_path):
    def written(text, name="cases.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return written


@pytest.mark.parametrize(
    ("column", "field"),
    [("chekcs", "checks"), ("Contxt", "context"), ("Expected ouput", "reference"), ("faults", "fault")],
)
def test_a_misspelt_column_is_refused(write, column, field):
    with pytest.raises(BadInput, match=f"cases.csv.*{column}.*Did you mean '{field}'"):
        read_cases(write(f"input,{column}\nHi,x\n"))


def test_a_misspelt_key_is_refused_with_its_line(write):
    with pytest.raises(BadInput, match=r"line 2.*Did you mean 'reference'"):
        read_cases(write('{"input": "a"}\n{"input": "b", "refrence": "c"}\n', "cases.jsonl"))


def test_other_columns_are_passed_over(write):
    (case,) = read_cases(write("Question,output,notes,owner,context,context_id\nHi,Hello,Old,qa,Facts,7\n"))
    assert case.model_dump(exclude_defaults=True) == {"input": "Hi", "context": "Facts"}


@pytest.mark.parametrize("text", ["id,utterance\n1,Hi\n", "prompt,question\nHi,Hello\n"])
def test_a_refusal_offers_no_mapping(write, text):
    for read in read_cases, lambda file: Recording(file, []):
        with pytest.raises(BadInput, match=r"Rename one$"):
            read(write(text))
