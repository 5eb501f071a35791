"""Tries the settings, the database and each judge, and says what is wrong."""

import asyncio
import os
import shutil
import time
from collections.abc import AsyncIterator
from contextlib import aclosing, closing
from difflib import get_close_matches
from typing import Literal, NamedTuple

from judge.core.errors import Refusal
from judge.core.identity import identify
from judge.core.item import Item
from judge.core.limits import MB
from judge.core.rubric import Criterion, Rubric
from judge.grading.bench import EMBEDDED, Bench
from judge.service.access import require_strong_admin_key
from judge.service.backup import sqlite_file
from judge.service.workspace import database_url
from judge.settings import Settings
from judge.store.database import Database

_LOW_ON_DISK = 500 * MB
_OTHER_VARIABLES = ["URL", "API_KEY", "MODEL_CACHE"]
_RUBRIC = Rubric(name="doctor", criteria={"polite": Criterion(question="Is the reply polite?")})
_ITEM = Item(input="Thanks for your help.", output="You are very welcome. Have a lovely day!")


class Finding(NamedTuple):
    subject: str
    state: Literal["ok", "warning", "failed"]
    detail: str


async def examine(settings: Settings) -> AsyncIterator[Finding]:
    for finding in _settings(settings):
        yield finding
    yield await asyncio.to_thread(_database, settings)
    async with aclosing(Bench(settings)) as bench:
        for name in dict.fromkeys(settings.models):
            yield await _judge(bench, name)


def _settings(settings: Settings) -> list[Finding]:
    warnings = [f"Nothing reads {name}. Did you mean {meant}?" for name, meant in _misspelt_variables()]
    try:
        require_strong_admin_key(settings)
    except Refusal as refusal:
        warnings.append(str(refusal))
    if settings.public_url and not settings.public_url.startswith("https://"):
        warnings.append("JUDGE_PUBLIC_URL is not https, so keys and item text travel unencrypted.")
    if unused := settings.model.keys() - set(settings.models):
        warnings.append(f"There are settings for {', '.join(sorted(unused))}, but JUDGE_MODELS does not name it.")
    if all(name.startswith(EMBEDDED) for name in settings.models):
        warnings.append("Only the embedded starter judge is configured. Name a stronger one in JUDGE_MODELS.")
    elif len({identify(name, settings.aliases) for name in settings.models}) == 1:
        warnings.append("With one judge, outputs that it wrote cannot be graded. Add another to JUDGE_MODELS.")
    return [Finding("settings", "warning", each) for each in warnings] or [Finding("settings", "ok", "")]


def _misspelt_variables() -> list[tuple[str, str]]:
    """Each with the one that it is most like. A misspelt JUDGE_DATABASE_URL would silently mean SQLite."""
    known = [name.upper() for name in Settings.model_fields] + _OTHER_VARIABLES
    given = [name.removeprefix("JUDGE_") for name in sorted(os.environ) if name.startswith("JUDGE_")]
    return [
        (f"JUDGE_{name}", f"JUDGE_{meant}")
        for name in given
        if name.upper() not in known
        for meant in get_close_matches(name.upper(), known, n=1)
    ]


def _database(settings: Settings) -> Finding:
    file = sqlite_file(settings)
    if file and not file.exists():
        # Only the data folder is made when it is missing.
        folder = file.parent if settings.database_url else next(each for each in file.parents if each.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            return Finding("database", "failed", f"{file} cannot be made: {folder} is not a folder open to writing.")
        return Finding("database", "warning", f"There is none at {file} yet. The first command makes it.")
    try:
        with closing(Database(database_url(settings))) as database:
            place = file or database.url.set(drivername="postgresql", query={}).render_as_string(hide_password=True)
    except Refusal as refusal:
        return Finding("database", "failed", str(refusal))
    if file and (free := shutil.disk_usage(file).free) < _LOW_ON_DISK:
        return Finding("database", "warning", f"{place} has only {free // MB} MB of disk left.")
    return Finding("database", "ok", str(place))


async def _judge(bench: Bench, name: str) -> Finding:
    started = time.monotonic()
    try:
        grade = await bench.grade(_RUBRIC, _ITEM, pinned=name, fresh=True)
    except Refusal as refusal:
        return Finding(name, "failed", str(refusal))
    if grade.error:
        return Finding(name, "failed", f"{grade.error.code}: {grade.error.message}")
    if not grade.passed:
        return Finding(name, "warning", "It answers, but called a plainly polite reply impolite.")
    method = str(grade.criteria["polite"].method).replace("_", " ")
    price = "price unknown" if grade.cost_usd is None else f"${grade.cost_usd:.6f}"
    return Finding(name, "ok", f"{time.monotonic() - started:.1f} s, {method}, {price}")
