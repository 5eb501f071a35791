import shutil
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from judge.core.audit import Audit, AuditExample
from judge.core.drift import Drift, Finding
from judge.core.estimate import Estimate
from judge.core.report import OutcomeRate, Totals
from judge.core.rubric import Rubric
from judge.reports.html import render_html
from judge.reports.markdown import escape, render_markdown
from tests.support.reports import report_on, with_item
from tests.support.rounds import answered, open_round, with_reviews
from tests.support.simulated import CATEGORY, ORDINAL, PAIR, YES_NO, simulate

MARKUP = '<img src=x.png> ![a](x.png) a|b **c** `d` {{ 6*7 }} &amp; </style></svg> "e" ไทย'
markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def as_html(report):
    return Page(render_html(report))


def as_markdown(report):
    return Page(markdown.render(render_markdown(report)))


FORMATS = pytest.mark.parametrize("render", [as_html, as_markdown])


def full_report(rubric, words="words"):
    """Three rounds, with `words` wherever a user's text can go."""
    rounds, labelled = [], []
    for week in range(3):
        frame = simulate(
            rubric, 60, seed=week, quality=0.7, reviewers=("expert-1", "expert-2", words), model=f"{words}{week % 2}"
        )
        frame = [with_item(seen, tags=[words]) for seen in frame]
        rounds.append(open_round(rubric, frame, size=30, round_id=f"{week}{words}"))
        labelled += [with_reviews(seen, critique=words, seconds=30.0) for seen in answered(rounds[-1], frame)]
    findings = {cause: Finding(cause=cause, changed=True, summary=words) for cause in ("judge", "outputs", "reviewers")}
    effect = Estimate(value=0.3, low=0.1, high=0.5, method="test")
    examples = [AuditExample(item_id=words, effect=1)]
    return report_on(
        labelled,
        rubric,
        rounds=rounds,
        judges={words: 3},
        totals=Totals(grades=200, errors=20, cost_usd=0.5, unknown_cost=100),
        outcomes=[OutcomeRate(week=f"2026-W0{week}", signal=words, count=week, items=50) for week in (1, 2)],
        audits=[Audit(name="length", effect=effect, flagged=True, summary=words, examples=examples)],
        drift=Drift(**findings, calibration_holds=False, summary="The reviewers have become harsher."),
    )


@pytest.fixture(scope="module")
def report():
    criterion = ORDINAL.criteria["quality"].model_dump() | {"question": MARKUP}
    return full_report(
        Rubric(name="support", criteria=dict.fromkeys([MARKUP, "tone", "facts", "brevity"], criterion)), MARKUP
    )


@FORMATS
def test_the_verdict_and_alerts_come_before_the_evidence(render, report):
    text, verdict = render(report).text, report.criteria["brevity"].verdict
    opening = text[: text.index("Agreement with reviewers")]
    for words in (verdict.title, verdict.summary, verdict.action, "become harsher", "length", "no score for 20 of 200"):
        assert words in opening
    for title in (
        "Who said what",
        "Do the odds hold?",
        "round by round",
        "Slices",
        "Models compared",
        "What users did",
    ):
        assert title in text
    assert f"{report.criteria['tone'].agreement.kappa.value:.2f}" in text
    assert "$5.00" in text


@FORMATS
def test_users_text_stays_text(render, report):
    page = render(report)
    assert not page.tags & {"img", "script", "link", "code", "em"}
    assert f"“{MARKUP}”" in page.text
    assert page.text.count("a|b **c**") == page.text.count("a|b") == page.text.count(MARKUP)


@pytest.mark.parametrize(
    "text", [MARKUP, "# a", "- a", "1. a", "> a", "---", "~~a~~", "[a]: b", "a\\", "<!-- a", "_a_"]
)
def test_escaped_markdown_shows_as_it_was_written(text):
    page = Page(markdown.render(escape(text)))
    assert (page.tags, page.text.strip()) == ({"p"}, text)


def test_line_breaks_and_terminal_codes_do_not_survive_in_markdown():
    assert escape("a\n\n    b\x1bc") == "a b c"


@FORMATS
@pytest.mark.parametrize("rubric", [YES_NO, CATEGORY, PAIR], ids=lambda rubric: rubric.name)
def test_a_criterion_shows_only_the_figures_that_its_kind_has(render, rubric):
    text = render(full_report(rubric)).text
    assert "Who said what" in text
    assert "Within one level" not in text
    assert ("Failures caught" in text) == (rubric is YES_NO)


def test_a_pairs_figures_speak_of_a_and_b_not_of_harshness():
    report = full_report(PAIR)
    text = as_markdown(report).text
    assert f"give A a win rate of {report.criteria['quality'].mean.value:.0%}" in text
    assert "favours A" in text
    assert "Below 0 is harsher" not in text
    assert "average score" not in text.lower()


def test_one_review_makes_no_headline():
    assert "Reviewers would pass" not in render_html(report_on(simulate(count=1)))
    assert "Reviewers would pass" in render_html(report_on(simulate(count=30)))


def test_a_partly_reviewed_round_says_how_much_of_it_the_figures_rest_on():
    frame = simulate(count=100)
    drawn = open_round(ORDINAL, frame, size=30)
    report = report_on(answered(drawn, frame)[:12], frame=frame, rounds=[drawn], round=drawn)
    assert "12 of the 30 outputs drawn at random from 100" in as_html(report).text


def test_weeks_before_a_signal_was_first_sent_are_unknown_not_zero():
    sent = [("2026-W01", "downvote"), ("2026-W02", "downvote"), ("2026-W02", "drop_off")]
    outcomes = [OutcomeRate(week=week, signal=signal, count=5, items=50) for week, signal in sent]
    assert "| 2026-W01 | 10% | unknown" in render_markdown(report_on([], outcomes=outcomes))


@FORMATS
def test_an_empty_report_says_what_to_do(render):
    text = render(report_on([])).text
    assert "Too few reviews" in text
    assert "Review a round" in text
    assert "None" not in text


@FORMATS
def test_model_labels_are_named_at_the_top(render):
    text = render(report_on([with_reviews(seen, by="model") for seen in simulate(count=5)])).text
    assert text.index("5 of the 5 labels are model-labelled") < text.index("Agreement with reviewers")


def test_in_a_browser_it_fetches_nothing_and_every_verdict_is_on_the_first_screen(tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    rubric = Rubric(name="support", criteria=dict.fromkeys("abcd", ORDINAL.criteria["quality"]))
    file, requests = tmp_path / "report.html", []
    file.write_text(render_html(report_on(simulate(rubric, 60), rubric)), encoding="utf-8")
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page(viewport={"width": 1280, "height": 720})
        page.on("request", lambda request: requests.append(request.url))
        page.goto(file.as_uri())
        last = page.locator(".verdict").nth(3).bounding_box()
        assert last["y"] + last["height"] <= 720
        assert page.evaluate("document.documentElement.scrollWidth") <= 1280
    assert requests == [file.as_uri()]
