"""The latest audits, drift check, anchors and cutoffs of each judge."""

from sqlmodel import Session, col, select

from judge.core.audit import Audits
from judge.core.drift import Anchors, Cutoffs, Drift
from judge.store.tables.refinement import FindingRow

_KINDS = {Audits: "audits", Drift: "drift", Anchors: "anchors", Cutoffs: "cutoffs"}


def add[Found: (Audits, Drift, Anchors, Cutoffs)](
    session: Session, rubric: str, found: Found, *, version: str = "", judge: str = ""
) -> None:
    kind = _KINDS[type(found)]
    session.add(FindingRow(rubric=rubric, kind=kind, version=version, judge=judge, body=found.model_dump_json()))


def latest[Found: (Audits, Drift, Anchors, Cutoffs)](
    session: Session, rubric: str, kind: type[Found], *, version: str = "", judge: str = ""
) -> Found | None:
    query = select(FindingRow.body).where(
        FindingRow.rubric == rubric,
        FindingRow.kind == _KINDS[kind],
        FindingRow.version == version,
        FindingRow.judge == judge,
    )
    body = session.exec(query.order_by(col(FindingRow.number).desc()).limit(1)).first()
    return kind.model_validate_json(body) if body else None
