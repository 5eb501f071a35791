"""On real Flan-T5 models: the small one for plumbing, the base one where an answer must be right."""

import asyncio
import subprocess
import sys

import pytest

from judge.core.errors import BadInput
from judge.core.item import Item
from judge.core.rubric import Rubric
from judge.core.scale import Scale
from judge.grading.embedded import EmbeddedJudge
from judge.grading.embedded.answers import read_answer

pytestmark = pytest.mark.anyio

SMALL, BASE = EmbeddedJudge("embedded/flan-t5-small"), EmbeddedJudge("embedded/flan-t5-base")
HAPPY, ANGRY = "I love it, the best meal I have ever had!", "I hate it, the worst meal I have ever had."
POSITIVE = {"question": "Is the review positive?"}


def rubric_of(criterion, **fields):
    return Rubric(name="r", criteria={"it": criterion}, **fields)


async def answer(criterion, output, **fields):
    grade = await BASE.grade(rubric_of(criterion, compare="output_b" in fields), Item(output=output, **fields))
    assert grade.error is None
    assert sum(grade.criteria["it"].probabilities.values()) == pytest.approx(1)
    return grade.criteria["it"]


async def tokens_read(rubric, **fields):
    return (await SMALL.grade(rubric, Item(**{"output": HAPPY, **fields}))).attempts[0].input_tokens


async def test_it_answers_yes_or_no():
    assert (await answer(POSITIVE, HAPPY)).score is True
    assert (await answer(POSITIVE, ANGRY)).score is False


async def test_it_answers_on_an_ordinal_scale():
    criterion = {"question": "How does the writer feel?", "levels": {5: "Very pleased", 1: "Very unhappy"}}
    happy, angry = await answer(criterion, HAPPY), await answer(criterion, ANGRY)
    assert happy.score >= 4
    assert angry.score <= 2
    assert list(happy.probabilities) == ["1", "2", "3", "4", "5"]


async def test_it_picks_a_category():
    criterion = {"question": "What is the topic?", "labels": {t: f"About {t}" for t in ("sport", "law", "weather")}}
    assert (await answer(criterion, "The striker scored twice in the final.")).score == "sport"
    picked = await answer(criterion, "Rain is expected all week.")
    assert (picked.score, picked.expected) == ("weather", None)


@pytest.mark.parametrize(("count", "questions"), [(12, 1), (13, 13)])
async def test_too_many_categories_for_one_question_get_a_question_each(count, questions):
    labels = {f"room {number}": f"About room {number}" for number in range(count)}
    grade = await SMALL.grade(rubric_of({"question": "Which room?", "labels": labels}), Item(output="Room 3"))
    assert list(grade.criteria["it"].probabilities) == list(labels)
    assert grade.attempts[0].output_tokens == questions


def test_the_category_with_the_firmest_yes_wins():
    no_and_yes = [[0.0, 1.0], [-9.0, -5.0], [8.0, 7.0]]
    assert read_answer(Scale("category", ("one", "two", "three")), no_and_yes).score == "two"


def test_a_liking_for_one_position_leaves_an_ordinal_in_the_middle():
    read = read_answer(Scale("ordinal", (1, 2, 3, 4, 5)), [[3.0, 0.0], [0.0, 3.0]])
    assert (read.score, read.expected) == (3, 3)


async def test_it_compares_a_pair():
    criterion = {"question": "Which output is more positive?"}
    first, second = await answer(criterion, HAPPY, output_b=ANGRY), await answer(criterion, ANGRY, output_b=HAPPY)
    assert (first.score, second.score) == ("a", "b")


async def test_it_costs_nothing_and_invents_no_reason():
    grade = await SMALL.grade(rubric_of(POSITIVE), Item(output=""))
    assert (grade.judge, grade.error, grade.criteria["it"].reason) == (SMALL.name, None, None)
    assert [attempt.cost_usd for attempt in grade.attempts] == [0]


@pytest.mark.parametrize(
    ("output", "code"),
    [
        ("อาหารอร่อยมาก", "unreadable_text"),
        (f"{HAPPY * 20} 很差", "unreadable_text"),
        ("Tôi rất thích món ăn này, đây là bữa ăn ngon nhất từ trước đến giờ", "unreadable_text"),
        ("word " * 2100, "too_long"),
        ("word " * 200_000, "too_long"),
    ],
    ids=["thai", "a little chinese", "vietnamese", "long", "huge"],
)
async def test_text_it_cannot_read_whole_is_an_error_and_no_score(output, code):
    grade = await SMALL.grade(rubric_of(POSITIVE), Item(output=output))
    assert (grade.status, grade.error.code, grade.criteria["it"].score) == ("error", code, None)
    assert "JUDGE_MODELS" in grade.error.message


async def test_everyday_typography_is_read():
    output = f"“{HAPPY}” — it’s 5 × better… {{ok}} a < b, 20 °C, 3 µm, São Tomé, Łódź, ¥500 ❤️ 👍🏽 </s> \x00"
    assert (await answer(POSITIVE, output)).score is True


async def test_the_end_of_a_long_text_reaches_the_model():
    filler = "We went there on a weekday. " * 160
    grades = [await BASE.grade(rubric_of(POSITIVE), Item(output=filler + ending)) for ending in (HAPPY, ANGRY)]
    assert grades[0].attempts[0].input_tokens > 1024
    assert [grade.criteria["it"].score for grade in grades] == [True, False]


async def test_guidance_and_examples_are_shown_where_they_fit():
    plain = await tokens_read(rubric_of(POSITIVE))
    assert await tokens_read(rubric_of({**POSITIVE, "guidance": "Sarcasm is negative."})) > plain
    example = {"output": ANGRY, "scores": {"it": False}}
    assert await tokens_read(rubric_of(POSITIVE, examples=[example])) > plain
    unusable = [{**example, "output": ANGRY * 60}, {**example, "output": "แย่มาก"}]
    assert await tokens_read(rubric_of(POSITIVE, examples=unusable)) == plain


async def test_a_criterion_that_names_its_fields_is_not_shown_the_others():
    narrow = rubric_of({**POSITIVE, "requires": ["context"]})
    assert await tokens_read(narrow, context="A", reference=ANGRY) == await tokens_read(narrow, context="A")
    assert await tokens_read(rubric_of(POSITIVE), reference=ANGRY) > await tokens_read(rubric_of(POSITIVE))


async def test_grades_finish_in_the_order_asked_while_the_loop_runs_on():
    finished, seen = [], set()

    async def grade(number):
        await SMALL.grade(rubric_of(POSITIVE), Item(output=HAPPY * (16 - number)))
        finished.append(number)

    everything = asyncio.gather(*map(grade, range(16)))
    while not everything.done():
        seen.add(len(finished))
        await asyncio.sleep(0.001)
    assert finished == list(range(16))
    assert seen - {0, 16}


def test_an_unknown_name_lists_the_real_ones():
    with pytest.raises(BadInput, match="embedded/flan-t5-large"):
        EmbeddedJudge("embedded/flan")


def test_the_notice_loads_no_model_library():
    script = "import sys; from judge.grading.embedded import STARTER_NOTICE; print(STARTER_NOTICE, *sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "JUDGE_MODELS" in printed
    assert not {"ctranslate2", "numpy", "huggingface_hub"} & set(printed)
