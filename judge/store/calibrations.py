"""Calibrations. At most one is active for each rubric version and judge."""

from sqlmodel import Session, col, select, update

from judge.core.calibration import Calibration
from judge.store import rubrics
from judge.store.tables.rubrics import CalibrationRow


def add(session: Session, calibration: Calibration) -> None:
    named = calibration.model_dump(include={"id", "rubric", "judge"})
    session.add(CalibrationRow(**named, version=calibration.rubric_version, body=calibration.model_dump_json()))
    session.flush()


def set_active(session: Session, calibration: Calibration, active: bool) -> None:
    """Activating one withdraws the others of its version and judge."""
    is_it = col(CalibrationRow.id) == calibration.id
    rivals = (
        (col(CalibrationRow.rubric) == calibration.rubric)
        & (col(CalibrationRow.version) == calibration.rubric_version)
        & (col(CalibrationRow.judge) == calibration.judge)
    )
    session.exec(update(CalibrationRow).where(rivals if active else is_it).values(active=is_it if active else False))
    rubrics.mark_changed(session, calibration.rubric)


def active(session: Session, rubric: str, version: str) -> dict[str, Calibration]:
    """By judge."""
    query = select(CalibrationRow).where(CalibrationRow.rubric == rubric, CalibrationRow.version == version)
    return {row.judge: _calibration(row) for row in session.exec(query.where(col(CalibrationRow.active)))}


def history(session: Session, rubric: str) -> list[Calibration]:
    """Newest first."""
    query = select(CalibrationRow).where(CalibrationRow.rubric == rubric).order_by(col(CalibrationRow.number).desc())
    return [_calibration(row) for row in session.exec(query)]


def find(session: Session, rubric: str, calibration_id: str) -> Calibration | None:
    query = select(CalibrationRow).where(CalibrationRow.rubric == rubric, CalibrationRow.id == calibration_id)
    row = session.exec(query).first()
    return _calibration(row) if row else None


def _calibration(row: CalibrationRow) -> Calibration:
    return Calibration.model_validate_json(row.body).model_copy(update={"active": row.active})
