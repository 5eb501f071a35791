"""The owner's pages in Chromium. The tests share one server, and each has a rubric of its own."""

import re
from io import BytesIO

import pytest
from openpyxl import load_workbook

from judge.core.errors import Unauthorized
from judge.files.sheet_layout import REVIEW, answer_heading
from tests.support.browser import keep_still, settle, sign_in
from tests.support.provider import Provider, scores
from tests.support.server import ADMIN_KEY, Server
from tests.support.workspace import JUDGE, RUBRIC

expect = pytest.importorskip("playwright.sync_api").expect

MARKUP = "![x](/fetched.png)<img src=/fetched.png>"
PAGES = {
    "Overview": "Agreement (kappa)",
    "Rubric": "Try it on an output",
    "Add data": "A row for each output",
    "Grades": "Decided by",
    "Rounds": "Reviewed twice",
    "Disagreements": "The largest disagreements",
    "Calibration": "The judge alone",
    "Improve the judge": "Nothing is on trial",
    "Report": "Markdown",
    "People and keys": "Invite a reviewer",
}


@pytest.fixture(scope="module")
def provider():
    with Provider() as running:
        yield running


@pytest.fixture(scope="module")
def server(tmp_path_factory, provider):
    with Server(tmp_path_factory.mktemp("owner"), JUDGE_MODELS=JUDGE, **provider.env) as running:
        yield running


@pytest.fixture(scope="module")
def api(server):
    with server.client() as owner:
        yield owner


@pytest.fixture(scope="module")
def page(browser, server):
    signed_in = sign_in(browser, f"{server.url}/sign-in#{ADMIN_KEY}")
    yield signed_in
    assert signed_in.outside == []
    assert not re.search("traceback", server.log.read_text(), re.IGNORECASE)


def go(page, title):
    page.keyboard.press("Escape")  # A test that failed may have left a dialog open.
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
    expect(page.get_by_role("heading", name=title, level=2)).to_be_visible()
    settle(page)


def choose(page, rubric, title):
    go(page, "Add data" if title != "Add data" else "Grades")
    page.get_by_role("combobox", name="Which rubric").click()
    page.get_by_role("option", name=rubric, exact=True).click()
    go(page, title)


def press(page, name):
    keep_still(page)
    page.get_by_role("button", name=name).filter(visible=True).first.click()


def see(page, text):
    expect(page.get_by_text(text).filter(visible=True).first).to_be_visible()


def upload(page, name, content):
    data = content.encode() if isinstance(content, str) else content
    field = page.get_by_test_id("stFileUploader").filter(visible=True).locator("input[type=file]")
    field.set_input_files({"name": name, "mimeType": "application/octet-stream", "buffer": data})


def test_an_owner_goes_from_nothing_to_a_calibrated_judge(page, api):
    see(page, "Start with a rubric")
    page.get_by_label("Name it").fill("no spaces")
    press(page, "Create rubric")
    see(page, "A name has up to 100 letters")
    page.get_by_label("Name it").fill("first")
    press(page, "Create rubric")
    see(page, "Upload outputs to grade")
    api.put_rubric(RUBRIC.changed(name="first"))

    go(page, "Add data")
    upload(page, "bad.csv", "id,words\n1,Hello\n")
    see(page, "bad.csv")
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("output")
    upload(page, "replies.csv", "id,output\n" + "".join(f"{n},Reply {n} [score {2 + n % 4}]\n" for n in range(48)))
    see(page, "Estimated cost")
    assert api.grades("first") == []
    press(page, "Grade 48 outputs")
    see(page, "48 graded, 0 not scored")

    go(page, "Rounds")
    press(page, "Open the round")
    see(page, "0 of 48")
    harsher = [{"item_id": n, "reviewer": "one", "criterion": "accuracy", "score": 1 + n % 4} for n in range(48)]
    api.add_reviews("first", [*harsher, {"item_id": 0, "reviewer": "two", "criterion": "accuracy", "score": 5}])
    press(page, "Close the round")
    press(page, "Close and recalibrate")
    see(page, "is closed")
    assert api.grade("first", "[score 4]").decided_by == "calibration"

    go(page, "Disagreements")
    page.get_by_role("tab", name="Between reviewers").click()
    page.get_by_text("3: Partly").click()
    press(page, "Settle")
    see(page, "There is nothing to settle")
    assert api.grades("first", item_id="0")[0].criteria["accuracy"].person == 3

    go(page, "Calibration")
    see(page, "Calibrated, on unseen reviews")
    page.get_by_role("tab", name="History").click()
    press(page, "Withdraw")
    see(page, "No calibration is in use")
    assert api.grade("first", "[score 4]").decided_by == "judge"

    go(page, "Report")
    expect(page.frame_locator("iframe").get_by_text("Can we trust the judge on first?")).to_be_visible()
    page.frame_locator("iframe").get_by_role("link", name="polite").click()
    expect(page.frame_locator("iframe").locator("#section-2")).to_be_in_viewport()
    with page.expect_download() as markdown:
        press(page, "Markdown")
    assert markdown.value.path().read_text().startswith("# Can we trust the judge on first?")


def test_scores_labels_and_a_filled_spreadsheet_come_in_from_files(page, api):
    api.put_rubric(RUBRIC.changed(name="imported"))
    choose(page, "imported", "Add data")
    page.get_by_role("tab", name="Judge scores").click()
    upload(
        page, "scores.csv", "id,judge,output,accuracy,polite\nold,other,First words,2,yes\nnew,other,Last words,5,no\n"
    )
    press(page, "Import 4 scores")
    see(page, "Imported 4 scores for 2 outputs")
    page.get_by_role("tab", name="Labels").click()
    upload(page, "labels.csv", "id,reviewer,polite\nold,a model,no\n")
    page.get_by_text("A model gave these labels").click()
    settle(page)
    press(page, "Import 1 label")
    see(page, "Imported 1 label")
    assert [(each.by, each.score) for each in api.reviews("imported")] == [("model", False)]

    go(page, "Grades")
    see(page, "First words")
    see(page, "model-labelled")
    page.get_by_test_id("stDataFrame").click(position={"x": 60, "y": 88})
    see(page, "Last words")

    api.open_round("imported", name="by sheet")
    go(page, "Rounds")
    with page.expect_download() as sheet:
        press(page, "Download the blind spreadsheet")
    workbook, filled = load_workbook(BytesIO(sheet.value.path().read_bytes())), BytesIO()
    rows = workbook[REVIEW]
    heading = next(cell for row in rows.iter_rows() for cell in row if cell.value == answer_heading(1, "accuracy"))
    rows.cell(rows.max_row, heading.column, 4)
    workbook.save(filled)
    upload(page, "filled.xlsx", filled.getvalue())
    page.get_by_label("Who filled it in").fill("Offline reviewer")
    press(page, "Take in the answers")
    see(page, "Took in 1 new answer from Offline reviewer for round by sheet")


def test_an_edit_is_tried_without_being_saved_then_saved_and_undone(page, api):
    original = api.put_rubric(RUBRIC.changed(name="edited")).version
    choose(page, "edited", "Rubric")
    editor = page.get_by_label("The rubric, as YAML")
    editor.fill(editor.input_value().replace("pass_at: 4", "pass_at: 3"))
    page.get_by_label("Output", exact=True).fill("[score 3]")
    see(page, "Put it on trial first")
    press(page, "Try it")
    see(page, "Passed")
    assert (api.rubric("edited").version, api.grades("edited")) == (original, [])

    press(page, "Save as the active version")
    see(page, "is now the active one")
    assert api.rubric("edited").criteria["accuracy"].pass_at == 3
    page.get_by_role("tab", name="Versions").click()
    see(page, "What would change")
    press(page, "Make this version active")
    see(page, f"Version {original} is active")
    page.get_by_role("tab", name="Edit and try").click()
    expect(editor).to_have_value(re.compile("pass_at: 4"))


def test_a_candidate_is_priced_tried_promoted_and_rolled_back(page, api):
    rubric = api.put_rubric(RUBRIC.changed(name="tried")).rubric
    api.grade_many("tried", [{"item_id": n, "output": f"Reply {n} [score {1 + n % 5}]"} for n in range(30)])
    api.open_round("tried", name="week")
    choose(page, "tried", "Rubric")
    editor = page.get_by_label("The rubric, as YAML")
    example = "examples:\n- {output: A curt reply, scores: {polite: false}, note: It has no greeting.}\n"
    editor.fill(editor.input_value().replace("pass_at: 4", "pass_at: 4\n    guidance: Be strict.") + example)
    editor.blur()
    press(page, "Put it on trial first")
    see(page, "This calls no model")
    assert api.trials("tried") == []
    press(page, "Start")
    see(page, "Waiting for reviews")

    api.add_reviews("tried", [{"item_id": n, "criterion": "accuracy", "score": 1 + n % 4} for n in range(30)])
    api.close_round("tried", "week")
    go(page, "Improve the judge")
    press(page, "Use the newest reviews")
    see(page, "judge calls on 30 items")
    press(page, "Start")
    see(page, "0 fixed, 0 broken")
    see(page, "Be strict.")
    page.get_by_text("The examples that the judge would see").click()
    expect(page.get_by_text("It has no greeting.", exact=True).last).to_be_visible()
    press(page, "Promote without proof")
    see(page, "Roll back")
    assert api.rubric("tried").criteria["accuracy"].guidance == "Be strict."
    press(page, "Roll back")
    expect(page.get_by_role("button", name="Roll back")).to_be_hidden()
    assert api.rubric("tried").version == rubric.version


def test_a_flagged_audit_is_advised_on_the_overview_and_shown_with_an_output(page, api, provider, monkeypatch):
    api.put_rubric(RUBRIC.changed(name="audited"))
    monkeypatch.setattr(
        provider, "respond", lambda call: scores(accuracy=5 if len(call.field("output")) > 40 else 1, polite=True)
    )
    api.grade_many("audited", [{"item_id": n, "output": f"Short reply {n}."} for n in range(20)])
    api.wait_for_job(api.start_job("audited", "audit"))
    choose(page, "audited", "Overview")
    see(page, "swayed by what should not matter")
    go(page, "Improve the judge")
    page.get_by_role("tab", name="Audits").click()
    see(page, "scores are 4.00 higher")
    see(page, "Short reply")


def test_a_grade_to_which_no_criterion_applies_is_not_shown_as_failed(page, api, provider, monkeypatch):
    criteria = {"polite": {"question": "Is it polite?", "allow_not_applicable": True}}
    api.put_rubric(RUBRIC.changed(name="waived", criteria=criteria))
    monkeypatch.setattr(provider, "respond", lambda call: scores(polite="not_applicable"))
    api.grade("waived", "404")
    choose(page, "waived", "Grades")
    expect(page.locator(".cj-badge")).to_have_text("Not applicable")


def test_an_invited_reviewer_reaches_no_owners_page_and_can_be_revoked(page, visit, server):
    go(page, "People and keys")
    page.get_by_label("Name").first.fill("Second reviewer")
    press(page, "Invite a reviewer")
    link = page.get_by_test_id("stCode").inner_text().strip()
    theirs = visit(link)
    theirs.goto(f"{server.url}/people")
    see(theirs, "Page not found")
    assert not any(b"Invite a reviewer" in frame for frame in theirs.received)

    press(page, "Revoke")
    press(page, "Yes, revoke")
    see(page, "Second reviewer no longer has access")
    with server.client(link.partition("#")[2]) as revoked, pytest.raises(Unauthorized):
        revoked.me()


def test_markup_in_every_name_and_text_stays_text_on_every_page(page, api):
    criteria = {MARKUP: {"question": MARKUP, "labels": {MARKUP: MARKUP, "other": "Other"}}}
    criteria[f"{MARKUP} 2"] = {"question": MARKUP, "levels": {1: MARKUP, 5: MARKUP}, "pass_at": 4}
    api.put_rubric(RUBRIC.changed(name="marked", description=MARKUP, criteria=criteria))
    ids = [f"{MARKUP}{n}" for n in range(6)]
    item = {"output": MARKUP, "model": MARKUP, "judge": f"{MARKUP} judge", "reason": MARKUP}
    answers = {MARKUP: (MARKUP, "other"), f"{MARKUP} 2": (5, 1)}
    rows = [(item_id, name, both) for item_id in ids for name, both in answers.items()]
    api.import_scores(
        "marked", [item | {"item_id": id, "criterion": name, "score": both[0]} for id, name, both in rows]
    )
    api.open_round("marked", name=MARKUP)
    for at, reviewer in enumerate((MARKUP, f"{MARKUP} 2")):
        review = {"reviewer": reviewer, "critique": MARKUP}
        api.add_reviews(
            "marked", [review | {"item_id": id, "criterion": name, "score": both[at]} for id, name, both in rows]
        )
    api.add_reviews(
        "marked", [{"item_id": ids[0], "reviewer": "m", "criterion": MARKUP, "score": "other", "by": "model"}]
    )
    api.issue_key(MARKUP, "reviewer", tags=[MARKUP])
    requested = []
    page.on("request", lambda request: requested.append(request.url))

    choose(page, "marked", "Overview")
    see(page, "1 of the 25 labels are model-labelled")
    for title, landmark in PAGES.items():
        go(page, title)
        see(page, landmark)
        if title not in ("Rubric", "Add data", "Improve the judge", "Report"):
            see(page, MARKUP)
        assert page.get_by_test_id("stMain").locator("img").count() == 0, title
    assert not [url for url in requested if "fetched" in url]
