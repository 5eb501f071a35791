"""Keeping rubric versions, and finding the one in force."""

import asyncio

from sqlmodel import Session

from judge.checks import validate_checks
from judge.core.errors import BadInput, NotFound
from judge.core.item import TEXT_FIELDS
from judge.core.key import Key
from judge.core.rubric import Example, Rubric, RubricVersion
from judge.files.rubrics import starter
from judge.service.lookup import the_item
from judge.service.workspace import Served, Workspace
from judge.store import calibrations, items, keys, rubrics

_SERVED_IN_MEMORY = 256


def put_rubric(workspace: Workspace, actor: Key, rubric: Rubric) -> RubricVersion:
    """Make this the active version. Content seen before makes no new one."""
    keep_version(workspace, rubric)
    with workspace.db.write() as session:
        was_active = find_version(session, rubric.name, rubric.version).active
        if not was_active:
            rubrics.activate(session, rubric.name, rubric.version)
        if not was_active or rubrics.heads(session, [rubric.name])[rubric.name][1] == 0:
            rubrics.mark_changed(session, rubric.name)
            keys.record_change(session, actor.name, "activated rubric", f"{rubric.name} {rubric.version}")
        return find_version(session, rubric.name, rubric.version)


def keep_version(workspace: Workspace, rubric: Rubric) -> None:
    """Store a version without displacing the active one."""
    validate_checks(rubric.checks)
    workspace.bench.validate(rubric)
    with workspace.db.write() as session:
        for example in rubric.examples:
            if example.item_id:
                namesakes = items.named(session, rubric.name, [example.item_id]).get(example.item_id, [])
                the_item(namesakes, example.item_id, example.content_hash)
        rubrics.add_version(session, rubric)


def active_rubrics(workspace: Workspace) -> list[RubricVersion]:
    with workspace.db.read() as session:
        return rubrics.versions(session, only_active=True)


def versions_of(workspace: Workspace, name: str) -> list[RubricVersion]:
    served(workspace, name)
    with workspace.db.read() as session:
        return rubrics.versions(session, name=name)


def get_version(workspace: Workspace, name: str, version: str | None = None) -> RubricVersion:
    version = served(workspace, name, version).rubric.version
    with workspace.db.read() as session:
        return find_version(session, name, version)


def find_version(session: Session, name: str, version: str) -> RubricVersion:
    if found := rubrics.versions(session, name=name, version=version):
        return found[0]
    raise NotFound(f"The rubric {name!r} has no version {version!r}.", code="unknown_version")


def served(workspace: Workspace, name: str, version: str | None = None) -> Served:
    """A version, by default the active one. A starter rubric is stored when it is first named."""
    with workspace.db.read() as session:
        if head := rubrics.heads(session, [name]).get(name):
            return _remembered(workspace, name, version, head) or _load(workspace, session, name, version, head)
    if (rubric := starter(name)) is None:
        known = ", ".join(each.name for each in active_rubrics(workspace)[:20]) or "none yet"
        raise NotFound(f"There is no rubric {name!r}. Stored rubrics: {known}.", code="unknown_rubric")
    keep_version(workspace, rubric)
    return served(workspace, name, version)


async def served_for_grading(workspace: Workspace, rubric: str | Rubric, version: str | None = None) -> Served:
    """`served`, for the price of a share in one query. A rubric given inline is kept but not activated."""
    if isinstance(rubric, Rubric):
        if version not in (None, rubric.version):
            raise BadInput(f"The rubric given is version {rubric.version}, not {version}. Name it, or drop the pin.")
        if (rubric.name, rubric.version) not in workspace.served:
            await asyncio.to_thread(keep_version, workspace, rubric)
        return await served_for_grading(workspace, rubric.name, rubric.version)
    head = await workspace.find_head(rubric)
    known = head and _remembered(workspace, rubric, version, head)
    return known or await asyncio.to_thread(served, workspace, rubric, version)


def _remembered(workspace: Workspace, name: str, version: str | None, head: tuple[str, int]) -> Served | None:
    known = workspace.served.get((name, version or head[0]))
    return known if known and known.revision == head[1] else None


def _load(workspace: Workspace, session: Session, name: str, version: str | None, head: tuple[str, int]) -> Served:
    rubric = find_version(session, name, version or head[0]).rubric
    examples = [shown for example in rubric.examples if (shown := _with_text(session, name, example))]
    loaded = Served(rubric.showing(examples), calibrations.active(session, name, rubric.version), head[1])
    if len(workspace.served) >= _SERVED_IN_MEMORY:
        workspace.served.clear()
    workspace.served[name, rubric.version] = loaded
    return loaded


def _with_text(session: Session, rubric: str, example: Example) -> Example | None:
    """None where the item that it points to has been erased."""
    if example.item_id is None:
        return example
    namesakes = items.named(session, rubric, [example.item_id]).get(example.item_id, [])
    # Without a hash it meant the only item of that id at the time, which is the oldest.
    numbers = sorted(each.number for each in namesakes if example.content_hash in (None, each.content_hash))[:1]
    item = next(iter(items.with_text(session, numbers).values()), None)
    return example.model_copy(update={field: getattr(item, field) for field in TEXT_FIELDS}) if item else None
