import sys
from pathlib import Path

import click

from judge.cli.calibration import print_fit, print_report
from judge.cli.serve import announce, port_option
lazy from judge import local
lazy from judge.cli.terminal import note, say
lazy from judge.client import Client
lazy from judge.core.errors import Unavailable
lazy from judge.files.items import read_items
lazy from judge.files.labels import read_reviews
lazy from judge.grading.embedded import STARTER_NOTICE
lazy from judge.server import run
lazy from judge.settings import EMBEDDED_JUDGE, load_settings

RUBRIC = "support-reply"
SAMPLES = Path(__file__).parents[1] / "demo"


@click.command()
@port_option
def demo(port: int) -> None:
    """Try the whole loop on 60 sample replies.

    It grades them, calibrates, and opens a round for you to review.
    Its data is kept apart from yours: in .judge-demo, or in JUDGE_HOME/demo.
    """
    own = load_settings()
    home = own.home / "demo" if "home" in own.model_fields_set else Path(".judge-demo")
    apart = {"home": home, "database_url": None, "webhook_url": None, "public_url": None}
    if EMBEDDED_JUDGE in own.models:
        note(f"{STARTER_NOTICE}\n")
    with local.Client(**apart) as client:
        _grade_samples(client)
        _calibrate(client)
        drawn = client.open_round(RUBRIC, name="demo")
    say(f"\nA round of {len(drawn.items)} replies is waiting: open the link below and choose Review. Ctrl+C stops.")

    run.serve(load_settings(**apart), "127.0.0.1", port, _announce_and_open)


def _grade_samples(client: Client) -> None:
    say("Grading sample replies. Each gets a verdict, for which every criterion must pass, and a score from 0 to 1.")
    for item in read_items(SAMPLES / "items.jsonl"):
        grade = client.grade(RUBRIC, item)
        if grade.error:
            raise Unavailable(f"The judge could not grade {item.name}. {grade.error.message}")
        verdict = {True: "pass", False: "FAIL", None: "ask"}[grade.passed]
        say(f"{item.name}  {verdict:4}  {grade.score or 0:.2f}  {item.output[:90]}")


def _calibrate(client: Client) -> None:
    say("\nCalibrating on sample labels. They are model-labelled: no person wrote them.")
    if not client.reviews(RUBRIC):
        client.add_reviews(RUBRIC, read_reviews(SAMPLES / "labels.csv", client.rubric(RUBRIC)))
    active = [each for each in client.calibrations(RUBRIC) if each.active]
    print_fit(active[0] if active else client.calibrate(RUBRIC))
    say("")
    print_report(client.report(RUBRIC))


def _announce_and_open(link: str, admin_key: str | None) -> None:
    announce(link, admin_key)
    if sys.stdout.isatty():
        click.launch(link)


COMMANDS = [demo]
