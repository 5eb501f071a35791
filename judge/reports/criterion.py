"""The section of a report about one criterion. A panel with nothing to show is left out."""

from judge.core.glossary import GLOSSARY, Style, format_estimate, format_number, term_for
from judge.core.report import CriterionReport, Slice
from judge.language import language_name
from judge.reports.charts import against_diagonal, over_time
from judge.reports.layout import Cell, Panel, Section, answer, brief, count, figure, quote

_KAPPA_AXIS = (-0.2, 1.0)
_MOST_LEVELS_SHOWN = 12
_WIDEST_HEADLINE = 0.6
"""As a share of the scale. A reader takes the figure and skips its range, so a wider one is not worth stating."""
_PASS_FIGURES = ("true_negative_rate", "true_positive_rate")
_FIGURES = {
    "ordinal": ("kappa", *_PASS_FIGURES, "exact", "within_one", "bias", "spearman", "alpha"),
    "yes_no": ("kappa", *_PASS_FIGURES, "exact", "bias", "alpha"),
    "pair": ("kappa", "exact", "bias", "alpha"),
    "category": ("kappa", "exact", "alpha"),
}


def criterion_section(name: str, criterion: CriterionReport) -> Section:
    parts = (_agreement, _quality, _confusion, _reliability, _history, _trend, _reviewers, _slices, _models, _worst)
    panels = [panel for part in parts if (panel := part(criterion)).rows or panel.lines]
    return Section(name, quote(criterion.question), criterion.verdict, _headline(criterion), criterion.notes, panels)


def _headline(criterion: CriterionReport) -> str:
    name, (start, end) = _main_figure(criterion)
    corrected, raw = getattr(criterion, name), getattr(criterion, f"judge_{name}")
    if corrected.low is None or corrected.high - corrected.low > _WIDEST_HEADLINE * (end - start):
        return ""
    told = "pass {} of outputs" if _gates(criterion) else "give an average of {}"
    if criterion.kind == "pair":
        told = "give A a win rate of {}"
    style = term_for(name, criterion.kind).style
    judged = "" if raw.value is None else f" The raw judge says {format_estimate(raw, style)}."
    return f"Reviewers would {told.format(format_estimate(corrected, style))}.{judged}"


def _main_figure(criterion: CriterionReport) -> tuple[str, tuple[float, float]]:
    """Its name and its axis."""
    return ("pass_rate", (0, 1)) if _gates(criterion) else ("mean", _mean_axis(criterion))


def _gates(criterion: CriterionReport) -> bool:
    return criterion.pass_rate.value is not None or criterion.judge_pass_rate.value is not None


def _mean_axis(criterion: CriterionReport) -> tuple[float, float]:
    return (float(criterion.levels[0]), float(criterion.levels[-1])) if criterion.kind == "ordinal" else (0, 1)


def _agreement(criterion: CriterionReport) -> Panel:
    sides: dict[str, object] = {"Raw judge": criterion.agreement}
    if criterion.calibrated_agreement:
        sides["Calibrated, on unseen reviews"] = criterion.calibrated_agreement
    if criterion.reviewers.shared_items:
        sides[GLOSSARY["ceiling"].title] = criterion.reviewers
    rows = []
    for name in _FIGURES[criterion.kind] if criterion.agreement.confusion else ():
        term, estimates = term_for(name, criterion.kind), [getattr(side, name, None) for side in sides.values()]
        if name not in _PASS_FIGURES or _gates(criterion):
            cells = [figure(estimate, term.style) if estimate else Cell() for estimate in estimates]
            rows.append([Cell(term.title, term.explanation), *cells])
    basis = f"From {criterion.labels.reviews:,} reviews of {criterion.labels.items:,} outputs."
    return Panel("Agreement with reviewers", basis, ["", *sides], rows, wide=True)


def _quality(criterion: CriterionReport) -> Panel:
    rows = [[Cell(label), brief(share, "percent", axis=(0, 1))] for label, share in criterion.shares.items()]
    compared = {"pass_rate": (criterion.judge_pass_rate, criterion.pass_rate)}
    if criterion.kind != "yes_no":
        compared["mean"] = (criterion.judge_mean, criterion.mean)
    for name, (raw, corrected) in compared.items():
        (title, _, style), axis = term_for(name, criterion.kind), _mean_axis(criterion) if name == "mean" else (0, 1)
        if raw.value is not None or corrected.value is not None:
            rows.append([Cell(title, "by the raw judge"), figure(raw, style, axis=axis)])
            rows.append([Cell(title, "corrected by reviews", marked=True), figure(corrected, style, axis=axis)])
    known = [
        each for each in (criterion.mean, criterion.pass_rate, *criterion.shares.values()) if each.value is not None
    ]
    lines = list(dict.fromkeys(each.reason for each in known if each.reason))
    wanted = {need.figure: need for need in reversed(criterion.precision) if need.more_reviews}
    for name, need in wanted.items():
        title, _, style = term_for(name, criterion.kind)
        margin = f"{need.margin * 100:g} points" if style == "percent" else f"{need.margin:g}"
        what = title[0].lower() + title[1:]
        lines.append(f"To know the {what} to within {margin} either way, review about {need.more_reviews:,} more.")
    explanation = "Corrected figures are what reviewers would say if they read every output."
    return Panel("How good the outputs are", explanation, ["", "Estimate and range"], rows, lines=lines)


def _confusion(criterion: CriterionReport) -> Panel:
    term, table = GLOSSARY["confusion"], criterion.agreement.confusion
    if not table:
        return Panel(term.title)
    shown = list(range(len(table.levels)))
    if len(shown) > _MOST_LEVELS_SHOWN:
        shown = [index for index in shown if any(table.counts[index]) or any(row[index] for row in table.counts)]
    if len(shown) > _MOST_LEVELS_SHOWN:
        return Panel(term.title, lines=["Too many different answers to draw. The JSON report has the whole table."])
    darkest = max(map(max, table.shares))
    rows = [
        [
            Cell(answer(table.levels[row])),
            *(
                Cell(f"{table.counts[row][column]:,}", shade=table.shares[row][column] / darkest, marked=row == column)
                for column in shown
            ),
        ]
        for row in shown
    ]
    return Panel(
        term.title, term.explanation, ["Reviewer ↓ Judge →", *(answer(table.levels[at]) for at in shown)], rows
    )


def _reliability(criterion: CriterionReport) -> Panel:
    term = GLOSSARY["reliability"]
    sides = {"Raw judge": criterion.reliability, "Calibrated": criterion.calibrated_reliability}
    points = {side: [(each.predicted, each.observed) for each in bins] for side, bins in sides.items()}
    rows = [
        [Cell(side), Cell(f"{predicted:.0%}", is_figure=True), figure(observed, "percent")]
        for side, own in points.items()
        for predicted, observed in own
    ]
    plot = against_diagonal(points, "Predicted chance of passing, against the share that reviewers passed")
    return Panel(term.title, term.explanation, ["", "Predicted", "Passed by reviewers"], rows, plot)


def _history(criterion: CriterionReport) -> Panel:
    rounds = [each for each in criterion.history if each.items]
    series = {
        "Judge with reviewers": [each.kappa for each in rounds],
        "Reviewers with each other": [each.ceiling for each in rounds],
    }
    lowest = min((each.value or 0 for estimates in series.values() for each in estimates), default=0)
    plot = over_time([each.name for each in rounds], series, (0 if lowest >= 0 else -1, 1), format_number)
    rows = [[Cell(each.name), count(each.items), brief(each.kappa), brief(each.ceiling)] for each in rounds]
    explanation = "Kappa in each round. A judge rarely does better than reviewers do with each other."
    return Panel("Agreement, round by round", explanation, ["Round", "Outputs", *series], rows, plot)


def _trend(criterion: CriterionReport) -> Panel:
    name, axis = _main_figure(criterion)
    rounds = [each for each in criterion.history if getattr(each, name).value is not None]
    term, estimates = term_for(name, criterion.kind), [getattr(each, name) for each in rounds]
    names = [each.name for each in rounds]
    plot = over_time(names, {term.title: estimates}, axis, lambda number: format_number(number, term.style))
    rows = [[Cell(label), figure(each, term.style)] for label, each in zip(names, estimates, strict=True)]
    return Panel("Quality, round by round", term.explanation, ["Round", term.title], rows if plot else [], plot)


def _reviewers(criterion: CriterionReport) -> Panel:
    reviewers, test = criterion.reviewers, criterion.reviewers.alternative_annotator
    half = (_mean_axis(criterion)[1] - _mean_axis(criterion)[0]) / 3
    rows = [
        [Cell(each.reviewer), count(each.reviews), figure(each.offset, "signed", axis=(-half, half))]
        for each in reviewers.severity
        if each.offset.value is not None
    ]
    lines = []
    if test.winning_rate.value is not None:
        lines.append(
            f"The alternative annotator test is {'passed' if test.passed else 'not passed'}: with a head start for "
            f"being cheaper, the judge rivals {round(test.winning_rate.value * test.winning_rate.n)} of "
            f"{test.winning_rate.n} reviewers. It is at least as close to their colleagues as they are "
            f"{format_estimate(test.advantage, 'percent')} of the time. The test does not ask whether it catches "
            "failures, so it does not decide the verdict."
        )
    if reviewers.count and not reviewers.shared_items:
        lines.append("No output has been reviewed by two people, so we cannot say how well people agree.")
    term = term_for("severity", criterion.kind)
    return Panel(
        "The reviewers", term.explanation if rows else "", ["Reviewer", "Reviews", term.title], rows, lines=lines
    )


def _slices(criterion: CriterionReport) -> Panel:
    shown = [*(_PASS_FIGURES if _gates(criterion) else ["exact"]), *([] if criterion.kind == "category" else ["bias"])]
    rows = [
        [
            Cell(_slice_name(part), f"{part.by}: {part.verdict.title.lower()}" if part.verdict else part.by),
            count(part.items),
            brief(part.kappa, axis=_KAPPA_AXIS),
            *(brief(getattr(part, name), GLOSSARY[name].style) for name in shown),
        ]
        for part in criterion.slices
        if not part.too_few
    ]
    unknown = [f"{part.by} {_slice_name(part)} ({part.items})" for part in criterion.slices if part.too_few]
    headers = ["Slice", "Outputs", *(GLOSSARY[name].title for name in ["kappa", *shown])]
    lines = [f"Too few to tell, with the outputs reviewed so far: {', '.join(unknown)}."] if unknown else []
    explanation = "The raw judge, by language, producing model and tag. Each row uses its own reviews alone."
    return Panel("Slices", explanation, headers, rows, lines=lines, wide=True)


def _slice_name(part: Slice) -> str:
    return language_name(part.name) if part.by == "language" else part.name


def _models(criterion: CriterionReport) -> Panel:
    if not criterion.differences:
        return Panel("Models compared")
    span = (_mean_axis(criterion)[1] - _mean_axis(criterion)[0]) * 3 / 4
    columns: dict[str, tuple[Style, float]] = {"mean": ("signed", span)} if criterion.kind == "ordinal" else {}
    if _gates(criterion):
        columns["pass_rate"] = ("points", 1)
    rows = [
        [
            Cell(each.model),
            *(brief(getattr(each, name), style, axis=(-end, end)) for name, (style, end) in columns.items()),
        ]
        for each in criterion.differences
    ]
    explanation = (
        f"By the reviewers' standard, minus the figure for {criterion.differences[0].baseline}. "
        "A range that crosses zero shows no difference."
    )
    titles = {"mean": "Average score", "pass_rate": "Pass rate, in points"}
    return Panel("Models compared", explanation, ["Model", *(titles[name] for name in columns)], rows, wide=True)


def _worst(criterion: CriterionReport) -> Panel:
    rows = [
        [
            Cell(detail=each.item_id),
            Cell(answer(each.judge_score), quote(each.reason)),
            Cell(
                ", ".join(f"{answer(given.score)} ({given.reviewer})" for given in each.answers),
                " ".join(f"{given.reviewer}: “{quote(given.critique)}”" for given in each.answers if given.critique),
            ),
        ]
        for each in criterion.disagreements
    ]
    explanation = "Read these first: they show what the rubric fails to tell the judge."
    return Panel("Worst disagreements", explanation, ["Item", "Judge", "Reviewers"], rows, wide=True)
