"""Keeping a fixed set of graded items for the active version, and asking the judge about them again."""

import asyncio
from collections.abc import Collection

from judge.audits.anchors import MIN_ANCHORS, check_judge, plan_anchors, set_anchors
from judge.core.drift import Anchors, Finding
from judge.core.item import Item
from judge.core.plan import Budget, Plan
from judge.service.material import Material
from judge.service.spending import Spending
from judge.service.workspace import Workspace
from judge.store import findings


class Anchoring:
    """`judges` are the ones to watch. With none of them among the reviewed items' judges, nothing is spent."""

    def __init__(self, workspace: Workspace, material: Material, judges: Collection[str]) -> None:
        self._workspace, self.rubric, self._texts = workspace, material.shown, material.items
        self._per_grade = material.budget.calls_per_grade(material.shown)
        # A check takes one pass over the items, and setting them again after a change takes two.
        self._affordable = material.budget.judge_calls // (3 * self._per_grade)
        self._budget = material.budget
        self._pool: dict[str, Item] = {
            seen.content_hash: material.items[seen.content_hash]
            for seen in material.labelled
            if seen.grade and seen.grade.judge in judges and seen.content_hash in material.items
        }
        with workspace.db.read() as session:
            stored = findings.latest(session, self.rubric.name, Anchors, version=self.rubric.version)
        self._anchors = [each for each in (stored.items if stored else []) if each.judge in judges][: self._affordable]

    @property
    def is_set(self) -> bool:
        return bool(self._anchors)

    @property
    def plan(self) -> Plan:
        setting = self._setting_plan()
        checking = len(self._anchors) * self._per_grade
        return Plan(items=max(setting.items, len(self._anchors)), judge_calls=checking + setting.judge_calls)

    async def check(self, spending: Spending) -> dict[str, Finding]:
        """By judge. Items go to different judges where some were written by one of them."""
        found = {}
        for judge in {anchor.judge for anchor in self._anchors}:
            own = Anchors(rubric_version=self.rubric.version, items=[a for a in self._anchors if a.judge == judge])
            found[judge] = await check_judge(self.rubric, own, self._texts, spending.grade_afresh)
        return found

    async def renew(self, spending: Spending, checked: dict[str, Finding]) -> bool:
        """Set them where there are none that can be used, or the judge has changed. Says whether that was done."""
        verdicts = {finding.changed for finding in checked.values()}
        if (False in verdicts and True not in verdicts) or not (plan := self._setting_plan()).items:
            return False
        budget = Budget(judge_calls=plan.judge_calls, configured_models=self._budget.configured_models)
        anchors = await set_anchors(self.rubric, self._pool, spending.grade_afresh, budget)
        # An outage must not cost the baseline.
        if enough := len(anchors.items) >= MIN_ANCHORS:
            await asyncio.to_thread(self._store, anchors)
        return enough

    def _setting_plan(self) -> Plan:
        if min(len(self._pool), self._affordable) < MIN_ANCHORS:
            return Plan(items=0, judge_calls=0)
        share = self._budget.model_copy(update={"judge_calls": 2 * self._affordable * self._per_grade})
        return plan_anchors(self.rubric, self._pool, share)

    def _store(self, anchors: Anchors) -> None:
        with self._workspace.db.write() as session:
            findings.add(session, self.rubric.name, anchors, version=self.rubric.version)
