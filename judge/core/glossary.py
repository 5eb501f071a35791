"""Plain words for every figure of a report, shared by the report's files and the review app."""

from typing import Literal, NamedTuple

from judge.core.estimate import Estimate
from judge.core.scale import Kind

Style = Literal["number", "percent", "signed", "points"]


class Term(NamedTuple):
    title: str
    explanation: str
    style: Style = "number"


GLOSSARY = {
    "mean": Term("Average score", "The average score that reviewers would give if they read every output."),
    "pass_rate": Term("Pass rate", "The share of outputs that reviewers would pass if they read them all.", "percent"),
    "kappa": Term("Kappa", "Agreement beyond luck: 1 is perfect, and 0 is no better than guessing."),
    "exact": Term("Same answer", "How often both gave the same answer, lucky matches included.", "percent"),
    "within_one": Term("Within one level", "How often the two scores were at most one level apart.", "percent"),
    "alpha": Term("Krippendorff's alpha", "Another measure of agreement beyond luck, usual in research: 1 is perfect."),
    "spearman": Term("Same order (Spearman)", "Whether both rank outputs alike, even if one is harsher: 1 is perfect."),
    "pearson": Term("Correlation (Pearson)", "How closely the two scores rise and fall together: 1 is perfect."),
    "bias": Term("Bias", "How much higher the judge scores than reviewers, on average. Below 0 is harsher.", "signed"),
    "rmse": Term("Typical gap (RMSE)", "The typical distance between the two scores, with large gaps counting more."),
    "true_negative_rate": Term(
        "Failures caught", "Of the outputs that reviewers fail, the share that the judge fails too.", "percent"
    ),
    "true_positive_rate": Term(
        "Passes kept", "Of the outputs that reviewers pass, the share that the judge passes too.", "percent"
    ),
    "ceiling": Term("Reviewers with each other", "Kappa between two people. A judge rarely does better than this."),
    "severity": Term(
        "Severity", "A reviewer's score minus their colleagues' on the same outputs. Below 0 is harsher.", "signed"
    ),
    "winning_rate": Term(
        "Reviewers it could replace",
        "The share of reviewers whom the judge is shown to rival in matching their colleagues. Half passes the test.",
        "percent",
    ),
    "advantage": Term(
        "As close as a reviewer",
        "How often the judge is at least as close to the other reviewers as one of them is.",
        "percent",
    ),
    "confusion": Term("Who said what", "Reviews by the reviewer's answer and the judge's. The diagonal is agreement."),
    "reliability": Term("Do the odds hold?", "Of the outputs given an 80% chance of passing, about 80% should pass."),
    "interval": Term("Range", "The range beside a figure holds the true value in about 95 reports out of 100."),
}
_OF_PAIRS = {
    "mean": Term("Win rate of A", "How often reviewers would prefer A, with a tie counting as half.", "percent"),
    "bias": Term("Bias", "How much more the judge favours A than reviewers do. Below 0, it favours B.", "signed"),
    "severity": Term("Leaning", "How much more a reviewer favours A than their colleagues do. Below 0 is B.", "signed"),
}


def term_for(figure: str, kind: Kind) -> Term:
    """A pair has no better or worse end, so some figures mean something else."""
    return _OF_PAIRS.get(figure, GLOSSARY[figure]) if kind == "pair" else GLOSSARY[figure]


def format_number(number: float, style: Style = "number") -> str:
    if style == "percent":
        # Rounding must not turn "nearly all" into "all", or "a few" into "none".
        return f"{number:.1%}" if 0 < min(number, 1 - number) < 0.01 else f"{number:z.0%}"
    if style == "points":
        return f"{100 * number:+z.0f}"
    return f"{number:+z.2f}" if style == "signed" else f"{number:z.2f}"


def format_range(estimate: Estimate, style: Style = "number") -> str:
    """Such as 0.41 to 0.63, or nothing where there is no interval."""
    if estimate.low is None or estimate.high is None:
        return ""
    return f"{format_number(estimate.low, style)} to {format_number(estimate.high, style)}"


def format_estimate(estimate: Estimate, style: Style = "number") -> str:
    """Such as 0.52 (0.41 to 0.63), or the word unknown."""
    if estimate.value is None:
        return "unknown"
    value, interval = format_number(estimate.value, style), format_range(estimate, style)
    return f"{value} ({interval})" if interval else value
