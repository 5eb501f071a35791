"""Erasing items' text on request."""

from judge.core.erasure import Erasure, NewErasure
from judge.core.errors import NotFound, Unavailable
from judge.core.key import Key
from judge.service.workspace import Workspace
from judge.store import erasure, keys


def erase_items(workspace: Workspace, actor: Key, wanted: NewErasure) -> Erasure:
    """It cannot be undone, and repeating it is harmless."""
    with workspace.db.write(lock="erasure") as session:
        doomed = erasure.find(session, wanted.item_ids, wanted.rubric)
        if not doomed:
            raise NotFound("No item has any of these ids. Nothing was erased.", code="unknown_item")
        quoting = erasure.versions_quoting(session, doomed)
        erasure.erase(session, doomed)
        unknown = set(wanted.item_ids) - {row.item_id for row in doomed}
        keys.record_change(session, actor.name, "erased items", " ".join(sorted(set(wanted.item_ids) - unknown)))
    workspace.served.clear()
    if not erasure.purge_files(workspace.db):
        raise Unavailable("The text is erased, but a long read kept it in the database's log. Repeat the request.")
    return Erasure(items=len(doomed), unknown_ids=sorted(unknown), still_quoted_by=quoting)
