"""Announcements, and their delivery to the operator's Slack-compatible webhook."""

import html
import json
import logging
import urllib.request
from datetime import timedelta
from http.client import HTTPException

from judge.core.announcement import Announcement
from judge.core.base import now
from judge.service.rubrics import served
from judge.service.workspace import Workspace
from judge.store import announcements

log = logging.getLogger(__name__)
STILL_NEWS = timedelta(days=3)
_MAX_CHARACTERS = 1500
"""Of one announcement in a message. Chat services refuse long ones."""


def announce(workspace: Workspace, rubric: str, event: str, text: str) -> None:
    """Only the first call for an event counts."""
    with workspace.db.write() as session:
        announcements.add(session, rubric, event, text)


def list_announcements(workspace: Workspace, rubric: str) -> list[Announcement]:
    served(workspace, rubric)
    with workspace.db.read() as session:
        return announcements.of_rubric(session, rubric)


def deliver(workspace: Workspace, rubric: str) -> None:
    """Post what is waiting as one message. If that fails, it waits for the next call."""
    if not (secret := workspace.settings.webhook_url):
        return
    url = secret.get_secret_value()
    if not url.startswith(("https://", "http://")):
        log.warning("Nothing is announced: JUDGE_WEBHOOK_URL must start with https:// or http://.")
        return
    with workspace.db.write() as session:
        waiting = announcements.take_unsent(session, rubric, now() - STILL_NEWS)
    if not waiting:
        return
    lines = [f"Rubric {rubric}", *(text[:_MAX_CHARACTERS] for text in waiting.values())]
    link = [workspace.base_url] if workspace.settings.public_url else []
    try:
        _post(url, "\n".join([*map(_as_plain_text, lines), *link]))
    except (OSError, HTTPException, ValueError) as error:
        # The address is a secret, and the error's own words may repeat it.
        log.warning("The webhook failed (%s), and will be tried again.", getattr(error, "code", type(error).__name__))
        with workspace.db.write() as session:
            announcements.put_back(session, waiting)


def _as_plain_text(text: str) -> str:
    """A name must not become a link or a mention. Slack writes those in angle brackets; others use @ and ](."""
    gap = "\N{ZERO WIDTH SPACE}"
    return html.escape(text, quote=False).replace("@", f"@{gap}").replace("](", f"]{gap}(").replace("://", f":{gap}//")


def _post(url: str, text: str) -> None:
    """Not with httpx, which logs every address that it calls."""
    body = json.dumps({"text": text, "mrkdwn": False, "unfurl_links": False}).encode()
    headers = {"Content-Type": "application/json", "User-Agent": "calibrated-judge"}
    urllib.request.urlopen(urllib.request.Request(url, body, headers), timeout=10).close()
