"""Who changed what, and undoing it."""

import json
from collections.abc import Callable
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from beliefgraph.errors import ConflictError, InputError, NotFoundError
from beliefgraph.ingest.entities.operations import restore_entities
from beliefgraph.ingest.origins.operations import restore_origins
from beliefgraph.reasoning.belief.learning.revisions import restore_weights
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import Transaction, native

_RESTORERS: dict[str, Callable[[Transaction, Any], object]] = {
    "entity merge": restore_entities,
    "entity split": restore_entities,
    "origin merge": restore_origins,
    "origin split": restore_origins,
    "override": restore_weights,
    "fit": restore_weights,
}


class Change(BaseModel):
    """One change to the store, other than the arrival of evidence, which records its own."""

    number: int
    action: str
    subject: str
    author: str
    time: datetime
    before: Any
    after: Any
    undone_by: int | None = None


def history(db: Database, subject: str | None = None, limit: int = 50) -> list[Change]:
    """Return the latest changes, to everything or to one network, source or other subject."""
    where = "c.number > 0" if subject is None else "c.subject = $subject"
    query = f"MATCH (c:Change) WHERE {where} RETURN c ORDER BY c.number DESC LIMIT $limit"
    return [
        _change(node) for node in db.read(lambda tx: tx.column(query, subject=subject, limit=limit))
    ]


def undo(db: Database, change: int) -> Change:
    """Undo a merge, a split, an override or a fit, unless a later one builds on it."""

    def work(tx: Transaction) -> Change:
        node = tx.value("MATCH (c:Change {number: $number}) RETURN c", number=change)
        if node is None:
            raise NotFoundError(f"No change {change}. See `history`.")
        done = _change(node)
        if done.action not in _RESTORERS:
            raise InputError(
                f'Change {change} is "{done.action}". Only these can be undone:'
                f" {', '.join(_RESTORERS)}."
            )
        if done.undone_by:
            raise ConflictError(f"Change {change} was already undone, by change {done.undone_by}.")
        _refuse_if_built_on(tx, done)
        _RESTORERS[done.action](tx, done.before)
        number = tx.record_change("undo", done.subject, done.after, done.before)
        return _change(
            tx.value(
                "MATCH (c:Change {number: $n}) SET c.undone_by = $by RETURN c", n=change, by=number
            )
        )

    return db.write(work)


def _refuse_if_built_on(tx: Transaction, done: Change) -> None:
    later = tx.column(
        """MATCH (c:Change) WHERE c.number > $number AND c.action STARTS WITH $kind
        AND c.undone_by IS NULL RETURN c ORDER BY c.number DESC""",
        number=done.number,
        kind=done.action.split()[0],
    )
    for other in map(_change, later):
        listed = [
            (part, keys) for part, keys in other.after.items() if isinstance(keys, list | dict)
        ]
        if any(set(done.after.get(part, ())) & set(keys) for part, keys in listed):
            raise ConflictError(
                f"Change {other.number} builds on change {done.number}. Undo it first."
            )


def _change(node: Any) -> Change:
    decoded = {side: json.loads(node[side]) for side in ("before", "after")}
    return Change(**(dict(node) | decoded | {"time": native(node["time"])}))
