"""The reviewer's pages in Chromium. The tests share one server, and each has a rubric and reviewers of its own."""

import pytest

from judge.core.rubric import Rubric
from tests.support.browser import TABLET, settle
from tests.support.provider import Provider
from tests.support.reviewing import id_of, next_item, press, round_of, stock
from tests.support.server import Server
from tests.support.workspace import JUDGE, RUBRIC

expect = pytest.importorskip("playwright.sync_api", reason="Browser tests need playwright").expect


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    with Provider() as provider, Server(folder, JUDGE_MODELS=JUDGE, **provider.env) as running:
        yield running


@pytest.fixture
def owner(server):
    with server.client() as client:
        yield client
        for rubric in client.rubrics():
            for round_ in client.rounds(rubric.name):
                client.close_round(rubric.name, round_.id)


@pytest.fixture
def invite(owner, visit, request):
    return lambda name="", **options: visit(owner.issue_key(f"{request.node.name} {name}", "reviewer").link, **options)


def answers(owner, rubric):
    """Every stored answer, oldest first, so that a doubled one shows."""
    return [(each.item_id, each.score, each.critique) for each in owner.reviews(rubric)]


def both(output, accuracy, polite, critique=None):
    return [(id_of(output), accuracy, critique), (id_of(output), polite, critique)]


def test_the_whole_loop_from_the_printed_link_to_a_calibrated_grade(server, owner, visit):
    accuracy = Rubric(name="loop", criteria={"accuracy": RUBRIC.criteria["accuracy"]})
    owner.put_rubric(accuracy)
    for number in range(16):
        owner.grade("loop", f"Reply number {number} is here. [score {2 + number % 4}]", language="en")
    owner.open_round("loop", size=16)
    page = visit(server.sign_in_link)
    agreement = page.locator(".cj-figures > div", has_text="Agreement (kappa)")
    expect(agreement).to_contain_text("–")

    page.get_by_test_id("stMainBlockContainer").get_by_role("link", name="Review", exact=True).click()
    for _ in range(16):
        # This reviewer is one level harsher than the judge.
        press(page, str(int(next_item(page)[-2]) - 1))
    expect(page.get_by_text("You have finished")).to_be_visible()

    page.get_by_role("link", name="Overview").click()
    expect(agreement).to_contain_text(f"{owner.report('loop').criteria['accuracy'].agreement.kappa.value:.2f}")
    assert owner.calibrate("loop").active
    grade = owner.grade("loop", "A new reply is here. [score 4]", language="en")
    assert grade.criteria["accuracy"].calibrated.score < grade.criteria["accuracy"].score == 4


def test_no_answer_is_lost_doubled_or_misplaced(server, owner, invite):
    round_of(owner, 5, RUBRIC.changed(name="mishaps"))
    page = invite()

    doubled = next_item(page)
    press(page, "4", "y", "y")
    # The worst double press: its second half lands just as the next item appears.
    page.evaluate(
        """(before) => new Promise((done) => {
          const look = () => {
            if (document.querySelector(".cj-judged").textContent.endsWith(before)) return requestAnimationFrame(look);
            for (const key of "1n") document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
            done();
          };
          look();
        })""",
        doubled,
    )

    refreshed = next_item(page)
    expect(page.locator("[aria-pressed=true].choice")).to_have_count(0)
    press(page, "2", "c")
    page.keyboard.type("Rude, 1 of 5; n")
    press(page, "Control+Enter")
    page.reload()
    assert next_item(page) == refreshed
    expect(page.get_by_label("Critique")).to_have_value("Rude, 1 of 5; n")
    press(page, "n")

    restarted = next_item(page)
    press(page, "3", "c")
    page.keyboard.type("Typed before the crash")
    server.stop(kill=True)
    press(page, "Escape", "y")
    expect(page.get_by_text("Still saving")).to_be_visible()
    server.start()

    later = next_item(page)
    press(page, "ArrowLeft")
    assert next_item(page) == restarted
    press(page, "5", "Enter")
    assert next_item(page) == later
    press(page, "l")
    skipped = next_item(page)
    page.evaluate("for (const key of 'xxu') document.body.dispatchEvent(new KeyboardEvent('keydown', {key}))")
    assert next_item(page) == later
    press(page, "1", "Backspace", "5", "n")
    expect(page.get_by_text("You have finished")).to_be_visible()

    assert answers(owner, "mishaps") == [
        *both(doubled, 4, True),
        *both(refreshed, 2, False, "Rude, 1 of 5; n"),
        *both(restarted, 3, True, "Typed before the crash"),
        (id_of(restarted), 5, "Typed before the crash"),
        *both(skipped, None, None),
        *both(later, 5, False),
    ]
    assert [each.skipped for each in owner.reviews("mishaps") if each.skipped] == ["cannot_judge", "rubric_unclear"]


def test_two_reviewers_at_once_stay_blind_until_they_finish(server, owner, invite):
    round_of(owner, 3, RUBRIC.changed(name="shared"))
    first, second = invite("first"), invite("second", viewport=TABLET)
    expected = []
    for _ in range(2):
        expected += both(next_item(first), 2, True, "SECRET critique") + both(next_item(second), 5, True)
        first.get_by_label("Critique").fill("SECRET critique")
        press(first, "Escape", "2", "y")
        second.get_by_role("button", name="5", exact=True).click()
        second.get_by_role("button", name="Yes").click()
    for page in (first, second):
        expect(page.get_by_text("You have finished")).to_be_visible()
    assert sorted(answers(owner, "shared"), key=str) == sorted(expected, key=str)
    assert len({item_id for item_id, _, _ in expected}) == 3

    second.goto(f"{server.url}/grades")
    expect(second.get_by_text("You have finished")).to_be_visible()
    expect(second.get_by_role("link", name="Grades")).to_have_count(0)
    sent = b"".join(second.received)
    assert b"Reply " in sent
    assert b"SECRET" not in sent

    press(first, "j")
    next_item(first)
    expect(first.get_by_text("Reviewers differ here too")).to_be_visible()
    expect(first.get_by_text("SECRET reason")).to_be_visible()
    first.get_by_label("Critique").fill("The judge missed the date")
    press(first, "Control+Enter")
    expect(first.get_by_text("2 of 2", exact=True)).to_be_visible()
    assert [(each.critique, each.blind) for each in owner.reviews("shared")[8:]] == [
        ("The judge missed the date", False)
    ] * 2


def test_markup_stays_text_and_nothing_is_fetched(server, owner, invite):
    markup = f"![a]({server.url}/a.png) <img src='{server.url}/a.png'> $x^2$ =1+1 **b** :red[c] :smile:"
    criteria = {"topic": {"question": markup, "labels": {markup: markup, "other": "Anything else"}}}
    conversation = [{"role": markup, "content": markup, "tool_calls": [{"name": markup, "arguments": {markup: 1}}]}]
    stock(
        owner,
        1,
        Rubric(name="markup", criteria=criteria),
        output=markup,
        input=conversation,
        context=[markup],
        reason=markup,
    )
    owner.open_round("markup", name=markup)
    page = invite()
    assert next_item(page) == markup
    page.get_by_label("Critique").fill(markup)
    press(page, "Escape", "1")
    page.get_by_role("button", name="See where the judge differed").click()
    expect(page.locator(".difference")).to_contain_text(markup)
    expect(page.get_by_label("Critique")).to_have_value(markup)
    expect(page.get_by_test_id("stMain").locator("img, .katex")).to_have_count(0)
    assert page.evaluate("performance.getEntriesByType('resource').filter(each => each.name.endsWith('/a.png'))") == []


def test_long_scales_work_in_the_queue_and_a_revoked_link_stops_at_once(server, owner, visit):
    criteria = {
        "score": {"question": "How good is it?", "levels": {0: "Useless", 100: "Perfect"}, "pass_at": 50},
        "topic": {"question": "What is it about?", "labels": {f"topic {number}": "…" for number in range(1, 15)}},
    }
    stock(owner, 2, Rubric(name="long", criteria=criteria))
    for item_id in ("SECRET-0", "SECRET-1"):
        owner.flag("long", item_id)
    key = owner.issue_key("Leaving", "reviewer")
    page = visit(key.link)
    expect(page.get_by_text("Nothing to review yet")).to_be_visible()
    settle(page)
    page.get_by_role("link", name="Queue").click()
    assert next_item(page) == "Reply 0"
    press(page, "7", "Enter", "1", "2")
    assert next_item(page) == "Reply 1"
    assert answers(owner, "long") == both("Reply 0", 7, "topic 12")
    [grade] = owner.grades("long", item_id="SECRET-0")
    assert (grade.passed, grade.decided_by) == (False, "person")

    owner.revoke_key(key.id)
    press(page, "4", "2", "3")
    expect(page.get_by_text("Your link no longer works")).to_be_visible()
    assert len(owner.reviews("long")) == 2
    page.context.clear_cookies()
    page.goto(server.url)
    expect(page.get_by_text("Open your link to sign in")).to_be_visible()
