import itertools

import pytest

from judge.core.errors import BadInput, Unavailable
from judge.core.grade import CriterionGrade
from judge.core.item import Item
from judge.core.rubric import Rubric
from judge.grading.grades import answered
from tests.support.bench import ACCURACY, CLAUDE, GEMINI, GPT, RUBRIC, bench_of
from tests.support.provider import fault, in_turn, scores, verdict, with_probabilities

pytestmark = pytest.mark.anyio
ITEM = Item(output="Paris is in France.")
PAIR = Rubric(name="pair", compare=True, criteria={"better": {"question": "Which helps more?"}})
PANEL, CASCADE = (RUBRIC.changed(judge={"mode": mode}) for mode in ("panel", "cascade"))


def by_model(replies):
    return lambda call: replies[f"openai/{call.model}"]


@pytest.mark.parametrize(
    ("producer", "judges", "judge", "relation"),
    [
        ("azure/gpt-4o-mini-2024-07-18", [GPT, CLAUDE], CLAUDE, "other_family"),
        ("gpt-4.1", [GPT, CLAUDE], CLAUDE, "other_family"),
        ("gpt-4.1", [GPT], GPT, "same_family"),
        ("support-bot", [GPT, CLAUDE], CLAUDE, "other_family"),
        ("in-house", [GPT, CLAUDE], GPT, "unknown"),
        (None, [GPT, CLAUDE], GPT, "unknown"),
    ],
)
async def test_the_judge_is_of_another_family_where_possible(provider, producer, judges, judge, relation):
    bench = bench_of(*judges, aliases={"support-bot": "gpt-4o-mini"})
    grade = await bench.grade(RUBRIC, Item(output="Hello.", model=producer))
    assert (grade.judge, grade.cross_model) == (judge, relation)


async def test_no_model_grades_its_own_output(provider):
    bench = bench_of(GPT, CLAUDE)
    grades = [
        await bench.grade(RUBRIC.changed(producer="gpt-4o-mini"), ITEM, pinned=GPT),
        await bench.grade(PAIR, Item(output="A", output_b="B", model=GPT, model_b=CLAUDE)),
        await bench.grade(RUBRIC, Item(output="A", model=GPT), also_written_by=[CLAUDE]),
    ]
    assert [(grade.error.code, grade.passed) for grade in grades] == [("self_grading", None)] * 3
    assert provider.calls == []


async def test_only_the_operator_names_judges(provider):
    with pytest.raises(BadInput, match="JUDGE_MODELS"):
        await bench_of().grade(RUBRIC, ITEM, pinned=CLAUDE)
    with pytest.raises(BadInput, match="JUDGE_MODELS"):
        bench_of().validate(RUBRIC.changed(judge={"models": [CLAUDE]}))


async def test_the_next_eligible_judge_answers_when_one_fails(provider):
    provider.respond = by_model({CLAUDE: fault(401), GPT: scores(accuracy=5)})
    grade = await bench_of(GEMINI, GPT, CLAUDE).grade(
        RUBRIC, Item(output="Hello.", model="gpt-4.1"), also_written_by=[GEMINI]
    )
    assert (grade.judge, grade.cross_model, grade.passed) == (GPT, "same_family", True)
    assert [attempt.model for attempt in grade.attempts] == [CLAUDE, GPT]


async def test_when_every_judge_fails_the_error_gives_each_cause(provider):
    provider.respond = by_model({GPT: fault(401, "Wrong key."), CLAUDE: fault(404, "No such model.")})
    first, second = (await bench_of(GPT, CLAUDE).grade(RUBRIC, ITEM)).error.message.splitlines()
    assert (first.partition(":")[0], second.partition(":")[0]) == (GPT, CLAUDE)
    assert (first.endswith("Wrong key."), second.endswith("No such model.")) == (True, True)


@pytest.mark.parametrize("replies", list(itertools.permutations([scores(accuracy=5), fault(401), scores(accuracy=3)])))
async def test_a_split_panel_needs_review_in_any_order(provider, replies):
    provider.respond = by_model(dict(zip([GPT, CLAUDE, GEMINI], replies, strict=True)))
    grade = await bench_of(GPT, CLAUDE, GEMINI).grade(PANEL, ITEM)
    assert (grade.status, grade.passed, len(grade.attempts)) == ("needs_review", None, 3)


async def test_a_panel_leaves_out_the_producers_family(provider):
    grade = await bench_of(GPT, CLAUDE, GEMINI).grade(PANEL, Item(output="Hello.", model="gpt-4.1"))
    assert (grade.judge, grade.cross_model) == (f"panel({CLAUDE}, {GEMINI})", "other_family")


@pytest.mark.parametrize(
    ("cheap", "said", "judge"),
    [
        (with_probabilities(scores(accuracy=4), {"4": 0.5, "5": 0.5}), None, GPT),
        (with_probabilities(scores(accuracy=4), {"4": 0.6, "3": 0.4}), None, CLAUDE),
        (scores(accuracy=1), None, GPT),
        (scores(accuracy=3), None, CLAUDE),
        (scores(accuracy=3), True, GPT),
        (scores(accuracy=5), False, CLAUDE),
        (fault(401), True, CLAUDE),
    ],
)
async def test_a_cascade_asks_the_strong_judge_only_when_the_cheap_one_is_unsure(provider, cheap, said, judge):
    provider.respond = by_model({GPT: cheap, CLAUDE: scores(accuracy=2)})
    grade = await bench_of(GPT, CLAUDE).grade(CASCADE, ITEM, sure=lambda grade: said)
    assert (grade.judge, len(grade.attempts)) == (judge, 1 if judge == GPT else 2)


async def test_an_unsure_pass_does_not_stand_when_the_strong_judge_fails(provider):
    provider.respond = by_model({GPT: scores(accuracy=4), CLAUDE: fault(401)})
    assert (await bench_of(GPT, CLAUDE).grade(CASCADE, ITEM)).status == "error"


async def test_a_pair_is_judged_in_both_orders(provider):
    provider.logprobs = True
    answer = (await bench_of().grade(PAIR, Item(output="[bad]", output_b="Good"))).criteria["better"]
    assert (answer.score, answer.order_flipped, answer.probabilities["b"]) == ("b", False, pytest.approx(0.9))
    assert sorted(call.field("output_a") for call in provider.calls) == ["Good", "[bad]"]


async def test_a_verdict_that_follows_the_order_is_a_marked_tie(provider):
    provider.respond = lambda call: scores(better="a")
    answer = (await bench_of().grade(PAIR, Item(output="One", output_b="Two"))).criteria["better"]
    assert (answer.score, answer.expected, answer.order_flipped) == ("tie", 0.5, True)


async def test_one_order_alone_gives_no_verdict(provider):
    provider.respond = in_turn(verdict, fault(401))
    assert (await bench_of().grade(PAIR, Item(output="One", output_b="[bad]"))).status == "error"
    assert (await bench_of().grade(PAIR, Item(output="One"))).error.code == "missing_field"


async def test_five_samples_are_five_calls(provider):
    provider.respond = in_turn(*(scores(accuracy=level) for level in (5, 4, 4, 2, 5)))
    answer = (await bench_of().grade(RUBRIC.changed(judge={"samples": 5}), ITEM)).criteria["accuracy"]
    assert (answer.score, answer.expected, answer.method) == (4, 4, "samples")
    assert answer.probabilities == {"2": 0.2, "4": 0.4, "5": 0.4}
    assert [call.body["temperature"] for call in provider.calls] == [1] * 5


async def test_cached_samples_do_not_hide_a_split_at_a_new_pass_mark(provider):
    levels = itertools.cycle([4, 5])
    provider.respond = lambda call: scores(accuracy=next(levels))
    bench, sampled = bench_of(), RUBRIC.changed(judge={"samples": 2})
    assert (await bench.grade(sampled, ITEM)).passed
    stricter = sampled.changed(criteria={"accuracy": ACCURACY | {"pass_at": 5}})
    assert (await bench.grade(stricter, ITEM)).status == "needs_review"


async def test_a_criterion_without_its_required_field_is_reported_and_not_asked(provider):
    grounded = {"question": "Is it grounded?", "requires": ["context"]}
    examples = [{"output": "Shown.", "scores": {"grounded": True, "accuracy": 5}}]
    rubric = Rubric(name="rag", criteria={"grounded": grounded, "accuracy": ACCURACY}, examples=examples)
    grade = await bench_of().grade(rubric, Item(output="Hello.", context=" "))
    assert (grade.status, grade.rubric_version) == ("needs_review", rubric.version)
    assert (grade.criteria["grounded"].unscored, grade.criteria["accuracy"].score) == ("missing_field", 5)
    assert "grounded" not in provider.calls[0].prompt

    alone = await bench_of().grade(Rubric(name="rag", criteria={"grounded": grounded}), ITEM)
    assert (alone.error.code, alone.cost_usd, len(provider.calls)) == ("missing_field", 0, 1)


async def test_not_applicable_is_an_answer_only_where_allowed(provider):
    provider.respond = lambda call: scores(accuracy="not_applicable")
    rubric = Rubric(name="optional", criteria={"accuracy": ACCURACY | {"allow_not_applicable": True}})
    grade = await bench_of().grade(rubric, ITEM)
    assert (grade.error, grade.score, grade.criteria["accuracy"].unscored) == (None, None, "not_applicable")
    assert (await bench_of().grade(RUBRIC, ITEM)).error.code == "off_scale"


async def test_one_call_covers_all_criteria_and_starts_the_same_for_every_item(provider):
    labels = {"question": "Topic?", "labels": {"billing": "Money", 'a "b" > c': "Other"}}
    rubric = Rubric(name="all", criteria={"accuracy": ACCURACY, "สุภาพ": {"question": "Polite?"}, "topic": labels})
    bench = bench_of()
    await bench.grade(rubric, Item(output="One", model="claude-opus-4", tags=["vip"]))
    grade = await bench.grade(rubric, Item(output="[bad]", input=[{"role": "user", "content": "Hi"}]))
    assert [answer.score for answer in grade.criteria.values()] == [1, False, 'a "b" > c']
    first, second = provider.calls
    assert first.texts[0] == second.texts[0]
    assert first.body["response_format"]["json_schema"]["schema"]["required"] == list(rubric.criteria)
    assert "claude" not in first.prompt
    assert "vip" not in first.prompt


async def test_an_estimate_is_near_the_bill_and_calls_nothing(provider):
    bench, items = bench_of(), [Item(output=f"{number} " + "word " * 300) for number in range(3)]
    estimate = bench.estimate(RUBRIC, items)
    assert (estimate.calls, provider.calls) == (3, [])
    bill = sum([(await bench.grade(RUBRIC, item)).cost_usd for item in items])
    assert bill <= estimate.usd < 2 * bill


async def test_an_unknown_price_is_null_until_the_operator_gives_one(provider):
    name = "openai/in-house"
    unpriced = bench_of(name)
    assert [(await unpriced.grade(RUBRIC, ITEM)).cost_usd for _ in range(2)] == [None, 0]  # the second is cached
    estimate = bench_of(name, GPT).estimate(PAIR.changed(judge={"mode": "panel"}), [Item(output="A", output_b="B")])
    assert (estimate.calls, estimate.usd, estimate.unpriced) == (4, None, [name])

    priced = bench_of(name, model={name: {"usd_per_million_input": 1e6, "usd_per_million_output": 0}})
    grade = await priced.grade(RUBRIC, ITEM)
    assert grade.cost_usd == grade.attempts[0].input_tokens


async def test_free_text_is_retried_like_a_grade(provider):
    provider.respond = in_turn(fault(500), "", "A proposal.", fault(401))
    assert await bench_of().write("Propose.") == "A proposal."
    with pytest.raises(Unavailable, match="key"):
        await bench_of().write("Propose.")
    with pytest.raises(BadInput, match="JUDGE_MODELS"):
        await bench_of("embedded/flan-t5-large").write("Propose.")


async def test_an_embedded_judge_gets_both_orders_and_the_cache(monkeypatch):
    shown = []

    async def prefers_the_first(self, rubric, item):
        shown.append(item.output)
        return answered(rubric, item, self.name, {"better": CriterionGrade(score="a", expected=1)})

    monkeypatch.setattr("judge.grading.embedded.EmbeddedJudge.grade", prefers_the_first)
    bench, item = bench_of("embedded/flan-t5-large"), Item(output="One", output_b="Two")
    first, second = await bench.grade(PAIR, item), await bench.grade(PAIR, item)
    assert (first.criteria["better"].order_flipped, second.cached, shown) == (True, True, ["One", "Two"])


async def test_changing_what_the_embedded_judge_is_shown_misses_the_cache(monkeypatch):
    async def top_marks(self, rubric, item):
        return answered(rubric, item, self.name, {"accuracy": CriterionGrade(score=5, expected=5)})

    monkeypatch.setattr("judge.grading.embedded.EmbeddedJudge.grade", top_marks)
    bench, item = bench_of("embedded/flan-t5-large"), Item(output="One", context="Two", reference="Three")
    narrowed = RUBRIC.changed(criteria={"accuracy": ACCURACY | {"requires": ["context"]}})
    assert [(await bench.grade(rubric, item)).cached for rubric in (RUBRIC, RUBRIC, narrowed)] == [False, True, False]
