"""Drawing and closing rounds."""

import secrets

from sqlmodel import Session

from judge.core.base import new_id, now
from judge.core.errors import Conflict, NotFound
from judge.core.queries import NewRound
from judge.core.round import Round, week_of
from judge.service.observing import at_most, observe
from judge.service.rubrics import served
from judge.service.workspace import Workspace
from judge.store import items, rounds
lazy from judge.calibration.rounds import FRAME_LIMIT, draw_round


def open_round(workspace: Workspace, rubric_name: str, wanted: NewRound) -> Round:
    """Draw from the items that no earlier round had. The same name gives the same round."""
    in_force = served(workspace, rubric_name)
    rubric = in_force.rubric
    if not rubric.criteria:
        raise Conflict(f"The rubric {rubric_name!r} has only checks, so there is nothing to review.")
    name = wanted.name or week_of(now())
    seed = secrets.randbits(32) if wanted.seed is None else wanted.seed
    with workspace.db.write(lock=rubric_name) as session:
        if existing := rounds.find(session, rubric_name, name):
            return existing
        round_id, source = new_id(), items.main_source(session, rubric_name)
        population = items.claim_population(session, rubric_name, source, round_id, wanted.since, wanted.until)
        if not population:
            raise Conflict("There are no new items to draw from. Grade some outputs first.", code="no_items")
        frame = observe(session, rubric, at_most(max(FRAME_LIMIT, wanted.size), population, seed), judge=None)
        draws, design = draw_round(
            rubric,
            list(frame.values()),
            population=len(population),
            size=wanted.size,
            seed=seed,
            calibrations=in_force.calibrations,
        )
        round_ = Round(
            id=round_id,
            name=name,
            rubric=rubric_name,
            rubric_version=rubric.version,
            source=source,
            population=len(population),
            items=[draw.model_copy(update={"round_id": round_id}) for draw in draws],
            design=design,
            opened_at=now(),
        )
        numbers = {(each.item.item_id, each.content_hash): number for number, each in frame.items()}
        rounds.add(session, round_, [numbers[draw.item_id, draw.content_hash or ""] for draw in draws])
    return round_


def list_rounds(workspace: Workspace, rubric: str) -> list[Round]:
    served(workspace, rubric)
    with workspace.db.read() as session:
        return rounds.of_rubric(session, rubric)


def get_round(workspace: Workspace, rubric: str, id_or_name: str) -> Round:
    with workspace.db.read() as session:
        return find_round(session, rubric, id_or_name)


def close_round(workspace: Workspace, rubric: str, id_or_name: str) -> Round:
    """Later answers for its items still train calibrations, but no longer change its figures."""
    with workspace.db.write() as session:
        rounds.close(session, find_round(session, rubric, id_or_name).id)
    return get_round(workspace, rubric, id_or_name)


def find_round(session: Session, rubric: str, id_or_name: str) -> Round:
    if found := rounds.find(session, rubric, id_or_name):
        return found
    raise NotFound(f"The rubric {rubric!r} has no round {id_or_name!r}.", code="unknown_round")
