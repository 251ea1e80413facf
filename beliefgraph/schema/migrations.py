"""Brings a store, empty or of an older format, to the format that this release writes."""

from collections.abc import Callable, Mapping
from typing import Any

from neo4j import Session

from beliefgraph.errors import ConflictError, UnavailableError
from beliefgraph.schema.model import FINGERPRINT, LABELS, MARKER, STATEMENTS

FORMAT = 1

MIGRATIONS: dict[int, Callable[[Session], None]] = {}
"""By the format that each leads to. Neo4j cannot change schema and data in one transaction, so a
migration must be safe to run again: the format is raised only after it has finished."""


def read_marker(session: Session) -> dict[str, Any] | None:
    """Return the properties of the store's marker, if the database holds a store."""
    marker: dict[str, Any] | None = _value(session, "MATCH (s:BeliefGraphStore) RETURN s {.*}")
    return marker


def refuse_newer(found: int, what: str = "This store") -> None:
    """Refuse data that a later release wrote."""
    if found > FORMAT:
        raise UnavailableError(
            f"{what} has format {found}, and this release of beliefgraph reads up to format"
            f" {FORMAT}. Upgrade beliefgraph. Nothing was changed."
        )


def prepare(session: Session, marker: dict[str, Any] | None) -> None:
    """Create or upgrade the store, given its marker. Several processes may do so at once."""
    marker = marker or _claim(session)
    refuse_newer(marker["format"])
    if marker["format"] == FORMAT and marker.get("fingerprint") == FINGERPRINT:
        return
    for target in range(marker["format"] + 1, FORMAT + 1):
        MIGRATIONS[target](session)
        _value(session, "MATCH (s:BeliefGraphStore) SET s.format = $n", {"n": target})
    session.execute_write(lambda tx: [tx.run(statement).consume() for statement in STATEMENTS])
    session.run("CALL db.awaitIndexes(3600)").consume()
    _value(session, "MATCH (s:BeliefGraphStore) SET s.fingerprint = $f", {"f": FINGERPRINT})


def _claim(session: Session) -> dict[str, Any]:
    counts = ", ".join(f"COUNT {{ (:{label}) }}" for label in LABELS)
    taken = dict(zip(LABELS, _value(session, f"RETURN [{counts}]"), strict=True))
    # The marker is read again, since another process may have made it and written since.
    if any(taken.values()) and not read_marker(session):
        listed = ", ".join(f"{label} ({count:,})" for label, count in taken.items() if count)
        raise ConflictError(
            f"This database already holds nodes under labels that beliefgraph uses: {listed}."
            " Use another database, or relabel them. Nothing was changed."
        )
    _value(session, MARKER.statements()[0])
    marker: dict[str, Any] = _value(
        session,
        "MERGE (s:BeliefGraphStore {id: 1}) ON CREATE SET s.format = $format, s.writes = 0"
        " RETURN properties(s)",
        {"format": FORMAT},
    )
    return marker


def _value(session: Session, query: str, parameters: Mapping[str, Any] | None = None) -> Any:
    rows = session.execute_write(lambda tx: tx.run(query, dict(parameters or {})).values())
    return rows[0][0] if rows else None
