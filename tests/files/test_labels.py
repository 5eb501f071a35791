import pytest

from judge.core.errors import BadInput
from judge.core.rubric import Rubric
from judge.files.items import read_items
from judge.files.labels import read_reviews, read_scores


def answers(reviews):
    return [(each.item_id, each.reviewer, each.criterion, each.skipped or each.score) for each in reviews]


@pytest.mark.parametrize(
    "text",
    [
        "item_id,criterion,rater,score\n01,accuracy,expert-1,4\n01,polite,expert-1,true\n"
        "02,accuracy,expert-1,N/A\n02,polite,expert-1,\n",
        "Labels;;;\n\nID;Annotator;Accuracy;POLITE\n01;expert-1 ;4,0;Yes\n;;;\n02;expert-1;n/a;\n",
        "id,reviewer,accuracy_score,polite rating\n01,expert-1,4.0,Pass\n02,expert-1,not applicable,NaN\n",
    ],
)
def test_long_and_wide_tables_give_the_same_reviews(rubric, upload, text):
    reviews = read_reviews(upload(text), rubric)
    assert answers(reviews) == [
        ("01", "expert-1", "accuracy", 4),
        ("01", "expert-1", "polite", True),
        ("02", "expert-1", "accuracy", "not_applicable"),
    ]
    assert {(review.blind, review.by) for review in reviews} == {(False, "human")}


def test_a_criterions_own_critique_outranks_the_rows(rubric, upload):
    file = upload("id,accuracy,accuracy comment,polite,notes,by\n1,2,Wrong date,no,Poor,Model")
    assert [(each.critique, each.by, each.reviewer) for each in read_reviews(file, rubric)] == [
        ("Wrong date", "model", "imported"),
        ("Poor", "model", "imported"),
    ]


def test_a_mapping_names_a_criterions_column(rubric, upload):
    reviews = read_reviews(upload("ticket,Q1\nt1,5"), rubric, {"item_id": "ticket", "accuracy": "Q1"}, "expert-1")
    assert answers(reviews) == [("t1", "expert-1", "accuracy", 5)]


@pytest.mark.parametrize("names", [("language", "score"), ("context", "label"), ("Q1.1", "Q11")])
def test_criteria_may_be_named_like_other_columns(upload, names):
    rubric = Rubric(name="r", criteria={name: {"question": "?"} for name in names})
    first, second = names
    for text in (f"id,{first},{second}\n1,yes,no", f"id,criterion,score\n1,{first},yes\n1,{second},no"):
        for read in (read_reviews, read_scores):
            assert [(each.criterion, each.score) for each in read(upload(text), rubric)] == [
                (first, True),
                (second, False),
            ]


def test_one_criterion_needs_no_name(upload):
    rubric = Rubric(name="r", criteria={"good": {"question": "?"}})
    assert answers(read_reviews(upload("id,label\n1,0"), rubric)) == [("1", "imported", "good", False)]


def test_without_ids_a_label_finds_its_item_by_content(rubric, upload):
    file = upload("prompt,response,accuracy\nHi,Hello,3")
    assert read_reviews(file, rubric)[0].item_id == next(read_items(file)).name


def test_other_criteria_are_refused_unless_skipped(rubric, upload):
    file = upload("id,criterion,score\n1,accuracy,3\n1,fluency,9")
    for read in (read_reviews, read_scores):
        with pytest.raises(BadInput, match="line 3, column 'criterion': 'fluency' is not a criterion"):
            read(file, rubric)
        assert [each.score for each in read(file, rubric, skip_other_criteria=True)] == [3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,accuracy\n1,4\n2,6", "line 3, column 'accuracy': '6' is not on the scale"),
        ("id,accuracy\n1,3.5", "between levels"),
        ("id,accuracy\n,3", "item_id is missing"),
        ("id,acuracy,polite\n1,3,yes", "column 'acuracy'.*mean 'accuracy'"),
        ("id,accuracy\n1,3\n1,5", "Add a reviewer column"),
        ("id,rater,accuracy\n1,,3", "reviewer is missing"),
        ("id,accuracy,comment\n1,,Hard to say", "critique but no score"),
        ("id,score\n1,3", "found no scores"),
        ("id,accuracy\n1,", "no answers"),
    ],
)
def test_a_bad_row_refuses_the_file(rubric, upload, text, message):
    with pytest.raises(BadInput, match=message):
        read_reviews(upload(text), rubric)


def test_scores_may_be_fractional_missing_or_carry_probabilities(rubric, upload):
    file = upload('id;accuracy;accuracy probs;polite;output\n1;4,25;"{""4.0"": 0.75, ""5"": 0.25}";;Hi')
    assert [
        (each.judge, each.score, each.probabilities, each.output) for each in read_scores(file, rubric, judge="j")
    ] == [
        ("j", 4.25, {"4": 0.75, "5": 0.25}, "Hi"),
        ("j", None, None, "Hi"),
    ]


def test_a_judge_selects_its_rows_and_a_second_file_describes_the_items(rubric, upload):
    file = upload(
        '{"item_id": 1, "criterion": "accuracy", "judge": "a", "score": 2, "probs": {"2": 1}, "mass": 1}\n'
        '{"item_id": 1, "criterion": "accuracy", "judge": "b", "score": -1}',
        "judge.jsonl",
    )
    [score] = read_scores(file, rubric, judge="a", items=upload("id,producer,group\n1,m,g"))
    assert (score.score, score.probabilities, score.model, score.group) == (2, {"2": 1}, "m", "g")
    with pytest.raises(BadInput, match=r"no scores are by 'c'\. It has a, b"):
        read_scores(file, rubric, judge="c")
    with pytest.raises(BadInput, match="line 2, column 'score': '-1' is not on the scale"):
        read_scores(file, rubric)
