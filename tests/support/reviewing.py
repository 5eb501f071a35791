"""Graded items for people to review. Whatever a reviewer must not see holds the word SECRET."""

from tests.support.workspace import RUBRIC

GOOD = {"accuracy": {"score": 5}, "polite": {"score": True}}
BAD = {"accuracy": {"score": 1}, "polite": {"score": False}}


def stock(client, count, rubric=RUBRIC, scores=None, **fields):
    """Items with the outputs "Reply 0", "Reply 1"... A field may be a function of that number."""
    client.put_rubric(rubric)
    rows = []
    for number in range(count):
        item = {"item_id": f"SECRET-{number}", "output": f"Reply {number}", "model": "SECRET-model"}
        item |= {"tags": ["SECRET-tag"], "judge": "SECRET-judge", "reason": "SECRET reason"}
        item |= {name: value(number) if callable(value) else value for name, value in fields.items()}
        given = scores(number) if scores else {name: scale.levels[-1] for name, scale in rubric.scales.items()}
        rows += [item | {"criterion": name, "score": score} for name, score in given.items()]
    client.import_scores(rubric.name, rows)


def round_of(client, count, rubric=RUBRIC, **fields):
    stock(client, count, rubric, **fields)
    return client.open_round(rubric.name, size=count, seed=1)


def id_of(text):
    return text.replace("Reply ", "SECRET-")


def work(reviewer, round_=None, answers=GOOD, at_most=1000):
    """Answer what is handed out, from a round or from the queue, and give the tasks."""
    done = []
    while len(done) < at_most and (task := reviewer.next_task(RUBRIC.name, round_ and round_.id).task):
        done.append(reviewer.answer_task(task.id, answers, seconds=12))
    return done


def ids(tasks):
    return [id_of(task.item.output) for task in tasks]


def next_item(page):
    """In a browser: wait until the panel takes keys, and give the output on screen."""
    page.locator(".panel[data-ready][aria-busy=false]:not(.finished)").wait_for()
    return page.locator(".cj-judged .cj-text").first.inner_text()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
