"""What a calibration report says and in which order, whatever the format."""

from collections import Counter
from dataclasses import dataclass

from judge.core.estimate import Estimate
from judge.core.glossary import GLOSSARY
from judge.core.report import Report, Totals
from judge.reports.charts import over_time
from judge.reports.criterion import criterion_section
from judge.reports.layout import Cell, Panel, Section, brief, count, figure

_MOST_SIGNALS_DRAWN = 4
_MOST_EXAMPLES = 3
_MANY_ERRORS = 0.05


@dataclass(frozen=True)
class Outline:
    title: str
    facts: list[str]
    alerts: list[str]
    """What a reader of the first screen must not miss."""
    basis: str
    criteria: list[Section]
    rest: list[Section]


def outline(report: Report) -> Outline:
    facts = [
        f"Judge: {report.judge or 'none yet'}",
        f"Rubric version {report.rubric_version}",
        f"Round {report.round.name}" if report.round else "All labels",
        f"{report.population:,} outputs",
        f"{report.created_at:%Y-%m-%d %H:%M} UTC",
    ]
    parts = (_audits, _drift, _outcomes, _cost, _rounds)
    panels = [panel for part in parts if (panel := part(report)).rows or panel.lines]
    return Outline(
        title=report.rubric,
        facts=facts,
        alerts=_alerts(report),
        basis=_basis(report),
        criteria=[criterion_section(name, criterion) for name, criterion in report.criteria.items()],
        rest=[Section("The judge and the outputs", panels=panels)],
    )


def _basis(report: Report) -> str:
    if not any(criterion.labels.reviews for criterion in report.criteria.values()):
        return report.basis
    kappa = GLOSSARY["kappa"].explanation
    return f"{report.basis} {GLOSSARY['interval'].explanation} Kappa is {kappa[0].lower()}{kappa[1:]}"


def _alerts(report: Report) -> list[str]:
    alerts = [] if report.criteria else ["This rubric has checks only, so there is no judge to trust or distrust."]
    labels = [criterion.labels for criterion in report.criteria.values()]
    if by_model := sum(each.model_labelled for each in labels):
        alerts.append(f"{by_model:,} of the {sum(each.reviews for each in labels):,} labels are model-labelled.")
    if report.totals.errors > _MANY_ERRORS * report.totals.grades:
        alerts.append(f"The judge gave no score for {report.totals.errors:,} of {report.totals.grades:,} outputs.")
    if report.drift and (report.drift.action != "none" or any(each.changed for each in report.drift.findings)):
        alerts.append(report.drift.summary)
    if report.stale_grades:
        alerts.append(
            f"{report.stale_grades:,} reviewed outputs were graded before the judge changed, so the verdicts may no "
            "longer hold. `judge recalibrate` grades them again."
        )
    if flagged := sorted({audit.title.lower() for audit in report.audits if audit.flagged}):
        alerts.append(f"Audits found that the judge is swayed by what should not matter: {', '.join(flagged)}.")
    return alerts


def _audits(report: Report) -> Panel:
    end = max(
        (abs(number or 0) for audit in report.audits for number in (audit.effect.low, audit.effect.high)), default=0
    )
    rows = []
    for audit in sorted(report.audits, key=lambda audit: (not audit.flagged, audit.effect.value is None)):
        examples = ", ".join(example.item_id for example in audit.examples[:_MOST_EXAMPLES])
        effect = brief(audit.effect, "signed", axis=(-end, end) if end else None)
        finding = f"{audit.summary} For example: {examples}." if audit.flagged and examples else audit.summary
        name = Cell(audit.title, audit.criterion or "")
        rows.append(
            [name, effect, Cell(detail=audit.unit), Cell("Flagged" * audit.flagged, finding, marked=audit.flagged)]
        )
    explanation = "How far things that should not matter move the judge."
    lines = [] if rows else ["The judge has not been audited yet."]
    return Panel("Audits", explanation, ["Audit", "Effect", "Unit", "Finding"], rows, lines=lines, wide=bool(rows))


def _drift(report: Report) -> Panel:
    if not report.drift:
        return Panel("Drift")
    states = {True: "Changed", False: "No change found", None: "Cannot tell yet"}
    rows = [
        [Cell(f"The {each.cause}"), Cell(states[each.changed], each.summary, marked=bool(each.changed))]
        for each in report.drift.findings
    ]
    return Panel("Drift", report.drift.summary, ["Cause", "Finding"], rows)


def _outcomes(report: Report) -> Panel:
    shares = {
        (each.week, each.signal): Estimate(value=each.count / each.items, method="count")
        for each in report.outcomes
        if each.items
    }
    unsent = Estimate.undefined("not yet recorded", method="count")
    weeks = sorted({week for week, _ in shares})
    totals: Counter[str] = Counter()
    for each in report.outcomes:
        totals[each.signal] += each.count
    rates = {signal: [shares.get((week, signal), unsent) for week in weeks] for signal, _ in totals.most_common()}
    highest = max((rate.value or 0 for own in rates.values() for rate in own), default=0)
    top = next((top for top in (0.04, 0.08, 0.2, 0.4) if highest <= top), 1)
    plot = over_time(weeks, rates, (0, top), "{:.0%}".format) if len(rates) <= _MOST_SIGNALS_DRAWN else None
    rows = [[Cell(week), *(figure(own[at], "percent") for own in rates.values())] for at, week in enumerate(weeks)]
    explanation = "The share of each week's outputs that drew each signal from users."
    return Panel("What users did", explanation, ["Week", *rates], rows, plot, wide=plot is None)


def _cost(report: Report) -> Panel:
    totals = report.totals
    counts = {
        "Judge errors, left out of agreement": totals.errors,
        "Grades of unknown cost": totals.unknown_cost,
        "Judge of the producer's own family": totals.same_family,
        "Producer unknown, so self-grading is not ruled out": totals.unknown_producer,
    }
    rows = [[Cell("Grades"), count(totals.grades)], *_dollars(totals)]
    rows += [[Cell(title), count(number)] for title, number in counts.items() if number]
    others = [f"{name} ({grades:,})" for name, grades in report.judges.items() if name != report.judge]
    lines = [f"Other judges have grades too, and a report of their own: {', '.join(others)}."] if others else []
    active = report.calibration if report.calibration and report.calibration.active else None
    lines.append(
        f"The calibration in use is from {active.created_at:%Y-%m-%d}." if active else "No calibration is in use."
    )
    return Panel("Grades and cost", "", ["", "Total"], rows, lines=lines)


def _dollars(totals: Totals) -> list[list[Cell]]:
    priced = totals.grades - totals.unknown_cost
    if totals.cost_usd is None or priced <= 0:
        return [[Cell("Cost"), Cell("unknown", is_figure=True)]]
    amounts = {"Known cost": totals.cost_usd, "Cost of 1,000 grades": 1000 * totals.cost_usd / priced}
    return [
        [Cell(title), Cell("under $0.01" if 0 < usd < 0.01 else f"${usd:,.2f}", is_figure=True)]
        for title, usd in amounts.items()
    ]


def _rounds(report: Report) -> Panel:
    rows = [
        [
            Cell(each.name),
            count(each.population),
            Cell(f"{each.reviewed} of {each.drawn}", is_figure=True),
            Cell(f"{max(each.minutes, 1):.0f} min" if each.minutes else "unknown", is_figure=True),
        ]
        for each in reversed(report.rounds)
    ]
    explanation = "The time is for one pass through the round, at the reviewers' usual pace."
    return Panel("Rounds", explanation, ["Round", "Drawn from", "Reviewed", "Time"], rows)
