"""The calibration report as one HTML file: no scripts, and nothing to fetch."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from judge.core.report import Report
from judge.reports.outline import outline


def render_html(report: Report) -> str:
    return _template().render(page=outline(report))


@cache
def _template() -> Template:
    loader = PackageLoader("judge.reports")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.get_template("report.html")
