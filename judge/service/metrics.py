"""Prometheus metrics: requests as this process saw them, and grades and reviews as the database holds them."""

from collections.abc import Iterator
from contextlib import suppress

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from judge.core.errors import Unavailable
from judge.service.workspace import Workspace
from judge.store import totals

_SECONDS = (0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120)


class Metrics:
    def __init__(self, workspace: Workspace) -> None:
        self._db = workspace.db
        registry = self._registry = CollectorRegistry()
        self.requests = Counter("judge_requests", "API requests.", ["method", "route", "status"], registry=registry)
        self.seconds = Histogram(
            "judge_request_seconds", "Time to answer.", ["route"], buckets=_SECONDS, registry=registry
        )
        self.in_flight = Gauge("judge_requests_in_flight", "API requests being answered.", registry=registry)
        ProcessCollector(registry=registry)
        registry.register(self)

    def as_text(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        grades = CounterMetricFamily("judge_grades", "Grades stored.", labels=["rubric", "judge", "status"])
        cost = CounterMetricFamily(
            "judge_cost_usd", "Known cost of stored grades.", labels=["rubric", "judge", "status"]
        )
        reviews = CounterMetricFamily("judge_reviews", "Reviews stored.", labels=["rubric"])
        is_up = False
        with suppress(Unavailable), self._db.read() as session:
            for *labels, count, usd in totals.of_grades(session):
                grades.add_metric(labels, count)
                if usd is not None:
                    cost.add_metric(labels, usd)
            for rubric, count in totals.of_reviews(session):
                reviews.add_metric([rubric], count)
            is_up = True
        yield from (grades, cost, reviews, GaugeMetricFamily("judge_database_up", "1 if it answers.", is_up))
