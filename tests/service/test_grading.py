from concurrent.futures import ThreadPoolExecutor

import pytest

from judge import local
from judge.core.errors import BadInput, NotFound
from tests.support.provider import verdict
from tests.support.workspace import JUDGE, RUBRIC


def test_a_grade_is_stored_as_it_was_answered(client):
    grade = client.grade("replies", "Fine. [score 3]", input="Well?", item_id="007", model="claude-sonnet-4-5")
    assert (grade.item_id, grade.judge, grade.cross_model) == ("007", JUDGE, "other_family")
    assert (grade.criteria["accuracy"].score, grade.passed, grade.score) == (3, False, 0.75)
    assert client.grades("replies") == [grade]
    assert client.grade_detail(grade.id).item.output == "Fine. [score 3]"


def test_a_failed_judge_gives_an_error_which_a_later_answer_replaces(client, provider):
    provider.respond = lambda _: "No verdict here."
    failed = client.grade("replies", "Hello")
    assert (failed.status, failed.passed, failed.score) == ("error", None, None)
    provider.respond = verdict
    answered = client.grade("replies", "Hello")
    assert client.grades("replies") == [answered]
    assert client.grade_detail(failed.id).grade.attempts == failed.attempts


def test_requests_for_one_item_share_a_call_and_a_grade(client, provider):
    provider.delay = 0.2
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda _: client.grade("replies", "Hello"), range(4)))
    with local.Client() as after_restart:
        again = after_restart.grade("replies", "Hello")
    assert {grade.id for grade in together} == {again.id}
    assert (again.cached, len(provider.calls), len(client.grades("replies"))) == (True, 1, 1)


def test_two_ids_with_equal_text_share_a_call_and_get_a_grade_each(client, provider):
    for item_id in "ab":
        client.grade("replies", "Hello", item_id=item_id)
    assert [grade.item_id for grade in client.grades("replies")] == ["a", "b"]
    assert len(provider.calls) == 1


def test_a_failed_required_check_spares_the_judge(client, provider):
    client.put_rubric(RUBRIC.changed(checks=[{"type": "json"}]))
    grade = client.grade("replies", "not JSON")
    assert (grade.passed, grade.decided_by, provider.calls) == (False, "checks", [])


def test_a_rubric_is_versioned_by_its_content_and_a_version_can_be_pinned(client):
    changed = RUBRIC.changed(description="Second thoughts")
    for rubric in (changed, RUBRIC, changed):
        client.put_rubric(rubric)
    assert [(each.version, each.active) for each in client.versions("replies")] == [
        (changed.version, True),
        (RUBRIC.version, False),
    ]
    assert client.grade("replies", "Hello").rubric_version == changed.version
    assert client.grade("replies", "Hello", rubric_version=RUBRIC.version).rubric_version == RUBRIC.version


def test_an_inline_rubric_does_not_displace_the_active_one(client):
    inline = RUBRIC.changed(description="Just trying")
    assert client.grade(inline, "Hello").rubric_version == inline.version
    assert client.rubric("replies").version == RUBRIC.version


def test_an_example_shows_the_judge_the_stored_item_that_it_points_to(client, provider):
    client.grade("replies", "A model answer", item_id="model")
    pointing = RUBRIC.changed(examples=[{"item_id": "model", "scores": {"accuracy": 5}}])
    client.put_rubric(pointing)
    assert client.grade("replies", "Another").rubric_version == pointing.version
    assert "A model answer" in provider.calls[-1].prompt


def test_a_starter_rubric_needs_no_setting_up(client):
    assert client.grade("tone", "Thank you for waiting.", input="Where is it?").status == "graded"


def test_mistakes_are_named(client):
    with pytest.raises(NotFound, match="Stored rubrics: replies"):
        client.grade("replys", "Hello")
    with pytest.raises(BadInput, match="compare: true"):
        client.grade("replies", "Hello", output_b="Hi")
    with pytest.raises(BadInput, match="ouput"):
        client.grade("replies", "Hello", ouput="Hi")


def test_pages_of_grades_skip_and_repeat_nothing(client):
    scores = [
        {"item_id": f"{n:02}", "judge": "j", "criterion": name, "score": score}
        for n in range(25)
        for name, score in (("accuracy", 1 + n % 5), ("polite", True))
    ]
    client.import_scores("replies", scores)
    seen, cursor = [], None
    for _ in range(3):
        page = client.page_of_grades("replies", limit=4, cursor=cursor, passed=True)
        seen, cursor = [*seen, *page.data], page.next_cursor
    assert cursor is None
    assert sorted(grade.item_id for grade in seen) == [f"{n:02}" for n in range(25) if n % 5 >= 3]
