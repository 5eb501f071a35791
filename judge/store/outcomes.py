"""Outcome signals, and their weekly rates."""

from collections import Counter
from collections.abc import Collection
from datetime import date

from sqlalchemy import func
from sqlmodel import Session, col, select

from judge.core.item import Source
from judge.core.report import OutcomeRate
from judge.core.round import week_of
from judge.store.database import insert_new
from judge.store.tables.grading import ItemRow
from judge.store.tables.refinement import OutcomeRow


def add(session: Session, rubric: str, signals: Collection[tuple[int, str]]) -> None:
    rows = [{"item": item, "signal": signal, "rubric": rubric} for item, signal in sorted(signals)]
    insert_new(session, OutcomeRow, rows)


def weekly_rates(session: Session, rubric: str, source: Source) -> list[OutcomeRate]:
    """By the week of the item, not of the signal. A signal's rates start in its first week: earlier, nobody sent it."""
    day = func.date(ItemRow.occurred_at)
    signalled = select(day, OutcomeRow.signal, func.count()).select_from(OutcomeRow).join(ItemRow)
    signalled = signalled.where(OutcomeRow.rubric == rubric, ItemRow.source == source)
    counts: Counter[tuple[str, str]] = Counter()
    for when, signal, count in session.exec(signalled.group_by(day, col(OutcomeRow.signal))):
        counts[_week(when), signal] += count
    if not counts:
        return []
    sizes: Counter[str] = Counter()
    every = select(day, func.count()).where(ItemRow.rubric == rubric, ItemRow.source == source)
    for when, count in session.exec(every.group_by(day)):
        sizes[_week(when)] += count
    first_weeks = {signal: week for week, signal in sorted(counts, reverse=True)}
    return [
        OutcomeRate(week=week, signal=signal, count=counts[week, signal], items=size)
        for week, size in sorted(sizes.items())
        for signal, first in sorted(first_weeks.items())
        if week >= first
    ]


def _week(day: date | str) -> str:
    """SQLite gives a day as text."""
    return week_of(date.fromisoformat(str(day)))
