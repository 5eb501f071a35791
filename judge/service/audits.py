"""Auditing the judge, and ranking it against others. Both go past the cache, and store no grade."""

import asyncio
from collections import Counter

from judge.audits.run import MAX_ITEMS, plan_audits, run_audits
from judge.core.audit import Audits
from judge.core.errors import Conflict, Unavailable
from judge.core.job import Findings, NewJob
from judge.refinement.candidates import judge_candidate
from judge.refinement.ranking import plan_ranking, rank_judges
from judge.service.material import Material, is_configured
from judge.service.observing import at_most, labelled, observe, texts_of
from judge.service.spending import Prepared, Spending
from judge.service.workspace import Workspace
from judge.store import findings, items


def prepare_ranking(workspace: Workspace, material: Material, wanted: NewJob) -> Prepared:
    models = list(dict.fromkeys(wanted.models or workspace.settings.models))
    for model in models:
        workspace.bench.validate(material.rubric, model)
    given = material.shown, models, material.labelled, material.items

    async def work(spending: Spending) -> Findings:
        ranking = await rank_judges(*given, spending.grade_afresh, material.budget)
        return Findings(summary=ranking.summary, ranking=ranking)

    versions = [judge_candidate(material.shown, [model]).rubric for model in models]
    return Prepared(plan_ranking(*given, material.budget), versions, material.texts, work)


def prepare_audit(workspace: Workspace, material: Material, _: NewJob) -> Prepared:
    """Of the busiest configured judge, on the reviewed items and a random sample of the rest."""
    rubric = material.shown
    with workspace.db.read() as session:
        every = items.numbers_from(session, rubric.name, items.main_source(session, rubric.name))
        found = [*observe(session, rubric, at_most(5 * MAX_ITEMS, every), None).values(), *material.labelled]
        grades = [seen.grade for seen in found if seen.grade and is_configured(workspace, seen.grade)]
        judges = Counter(grade.judge for grade in grades if grade.judge != "checks")
        if not judges:
            raise Conflict(
                "No configured judge has graded with this version. Grade some outputs first.", code="no_grades"
            )
        judge = judges.most_common(1)[0][0]
        distinct = {(seen.item.item_id, seen.content_hash): seen for seen in found + labelled(session, rubric, judge)}
        observations = [seen for seen in distinct.values() if seen.grade and seen.grade.judge == judge]
        texts = texts_of(session, rubric.name, observations)

    def store(audits: Audits) -> None:
        with workspace.db.write() as session:
            findings.add(session, rubric.name, audits, version=rubric.version, judge=judge)

    async def work(spending: Spending) -> Findings:
        aliases = workspace.settings.aliases
        audits = await run_audits(rubric, observations, texts, spending.grade_afresh, material.budget, aliases=aliases)
        if not (measured := sum(audit.effect.value is not None for audit in audits)):
            raise Unavailable(f"Too few items could be graded to audit {judge}.", code="too_few_grades")
        await asyncio.to_thread(store, Audits(audits=audits))
        flagged = sum(audit.flagged for audit in audits)
        summary = (
            f"{flagged} of {measured} audits of {judge} need attention. {len(audits) - measured} were not measured."
        )
        return Findings(summary=summary, audits=audits)

    return Prepared(plan_audits(rubric, observations, texts, material.budget), [rubric], list(texts.values()), work)
