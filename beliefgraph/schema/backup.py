"""Backs the store up and restores it, over Bolt: the same on the private server as on any other.

A backup of the private server holds every node. Elsewhere it holds only beliefgraph's own.
"""

import gzip
import os
import shutil
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from typing import IO, Any

import neo4j
from pydantic import BaseModel

from beliefgraph.errors import ConflictError, InputError
from beliefgraph.schema import archive, migrations
from beliefgraph.schema.database import Database
from beliefgraph.schema.model import LABELS, MARKER
from beliefgraph.schema.pipeline import overlapped

BATCH = 5000
PATIENCE = 4
"""A backup cannot start again by itself, so writers bear with it this many times as long."""
_OURS = "|".join(label for label in LABELS if label != MARKER.label)


class Backup(BaseModel):
    """What a backup file holds."""

    file: str
    format: int
    created_at: datetime
    nodes: int = 0
    relationships: int = 0


def _scope(db: Database) -> str:
    return f"!{MARKER.label}" if db.server else _OURS


def backup(db: Database, file: str | Path, force: bool = False) -> Backup:
    """Write the whole store to a file, as of one moment. Writers wait meanwhile."""
    file = Path(file)
    if file.exists() and not force:
        raise ConflictError(f"{file} exists. Give --force to overwrite it.")
    db.prepare()
    try:
        with tempfile.NamedTemporaryFile(
            dir=file.parent, prefix=f".{file.name}.", delete=False
        ) as draft:
            try:
                made = _write(
                    db,
                    draft.file,
                    Backup(file=str(file), format=migrations.FORMAT, created_at=datetime.now(UTC)),
                )
                draft.flush()
                os.fsync(draft.fileno())
                draft.close()
                Path(draft.name).replace(file)
            finally:
                Path(draft.name).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{file}: cannot be written: {error.strerror}.") from error
    return made


def _properties(x: str) -> str:
    """Return Cypher for the keys and values of all but datetimes, and then for those as text.

    The driver takes ten times as long over a datetime as over its text. Neo4j cannot parse an
    offset with seconds, as zones had before 1900 or so: such a time is in UTC, and then its zone.
    """
    value, is_time = f"{x}[key]", f"{x}[key] IS :: ZONED DATETIME"
    return f"""[key IN keys({x}) WHERE NOT {is_time} | [key, {value}]],
        [key IN keys({x}) WHERE {is_time} | [key, CASE WHEN {value}.offsetSeconds % 60 = 0
            THEN toString({value})
            ELSE toString(datetime({{datetime: {value}, timezone: 'Z'}})) + ' ' + {value}.timezone
        END]]"""


def _write(db: Database, file: IO[bytes], made: Backup) -> Backup:
    scope = _scope(db)
    with (
        db.session() as session,
        db.locking(session, PATIENCE * db.settings.stall_seconds) as tx,
        gzip.open(file, "wt", compresslevel=3, encoding="ascii", newline="") as out,
        tempfile.TemporaryFile("w+", encoding="ascii", dir=Path(made.file).parent) as later,
    ):
        [marker] = tx.run(
            "MATCH (s:BeliefGraphStore) SET s.writes = s.writes RETURN s {.*}"
        ).value()
        marker.pop("stubs", None)
        header = {"kind": archive.KIND, "format": made.format, "created_at": str(made.created_at)}
        out.write(archive.line(header | {"marker": archive.stored(marker)}))
        # A row costs more than its content, so a node comes with the relationships that leave it.
        for [(id, labels, plain, times, leaving)] in tx.run(
            f"""MATCH (n:{scope}) RETURN [elementId(n), labels(n), {_properties("n")},
                [(n)-[r]->(end:{scope}) | [type(r), elementId(end), {_properties("r")}]]]"""
        ):
            out.write(archive.line([id, labels, archive.stored(dict(plain), times)]))
            for kind, end, plain, times in leaving:
                later.write(archive.line([id, kind, end, archive.stored(dict(plain), times)]))
            made.nodes += 1
            made.relationships += len(leaving)
            if not made.nodes % BATCH:
                db.progress("Writing nodes", made.nodes, None)
        tx.close()
        later.seek(0)
        shutil.copyfileobj(later, out)
        out.write(archive.line({"entries": made.nodes + made.relationships}))
    return made


def restore(db: Database, file: str | Path, force: bool = False) -> Backup:
    """Make the store what a backup holds. One that holds anything is refused without `force`."""
    file = Path(file)
    total = sum(1 for _ in archive.entries(file)) - 1
    entries = archive.entries(file)
    header = next(entries)
    read = Backup(file=str(file), format=header["format"], created_at=header["created_at"])
    with db.session() as session:
        _empty(db, session, force)
        create = partial(_create, session, {})
        for nodes, relationships in overlapped(create, map(_readied, _batches(entries))):
            read.nodes += nodes
            read.relationships += relationships
            db.progress("Restoring", read.nodes + read.relationships, total)
        # Stored versions are numbers of writes, so the count must pass those of both stores.
        session.run(
            """MATCH (s:BeliefGraphStore) UNWIND [s.writes, $marker.writes] AS count
            WITH s, max(count) AS writes
            SET s = $marker SET s.writes = writes + 1, s.fingerprint = null""",
            marker=archive.restored(header["marker"])[0],
        ).consume()
    db.recheck()
    db.write(
        lambda tx: tx.record_change("restore", "store", after=read.model_dump(exclude={"file"}))
    )
    return read


def _empty(db: Database, session: neo4j.Session, force: bool) -> None:
    scope, marker = _scope(db), migrations.read_marker(session)
    migrations.prepare(session, marker)
    with db.locking(session) as tx:
        tx.run(
            "MATCH (s:BeliefGraphStore) SET s.restoring = true, s.writes = s.writes + 1"
        ).consume()
        held = tx.run(f"MATCH (n:{scope}) RETURN count(n)").value()[0]
        if held and not force:
            raise ConflictError(
                f"The store is not empty: it holds {held:,} nodes."
                " Back it up, then give --force to replace it. Nothing was changed."
            )
        tx.commit()
    for pattern, deletion in (
        (f"(:{scope})-[x]->()", "DELETE x"),
        (f"(x:{scope})", "DETACH DELETE x"),
    ):
        session.run(
            f"MATCH {pattern} CALL (x) {{ {deletion} }} IN TRANSACTIONS OF {BATCH} ROWS"
        ).consume()


def _batches(entries: Iterator[list[Any]]) -> Iterator[list[list[Any]]]:
    for _, alike in groupby(entries, key=len):
        while batch := list(islice(alike, BATCH)):
            yield batch


def _readied(batch: list[list[Any]]) -> list[list[Any]]:
    return [[*entry[:-1], *archive.restored(entry[-1])] for entry in batch]


def _create(session: neo4j.Session, ids: dict[str, str], rows: list[list[Any]]) -> tuple[int, int]:
    """Create nodes and note their new ids, or create relationships. Return how many of each."""
    fill = """SET x = row[-2] FOREACH (time IN row[-1] | SET x[time[0]] =
        CASE WHEN time[2] IS NULL THEN datetime(time[1])
        ELSE datetime({datetime: datetime(time[1]), timezone: time[2]}) END)"""
    if len(rows[0]) == 4:
        [created] = session.run(
            f"UNWIND $rows AS row CREATE (x:$(row[1])) {fill} RETURN collect(elementId(x))",
            rows=rows,
        ).value()
        ids.update(zip((row[0] for row in rows), created, strict=True))
        return len(rows), 0
    for row in rows:
        row[0], row[2] = ids[row[0]], ids[row[2]]
    session.run(
        f"""UNWIND $rows AS row MATCH (a) WHERE elementId(a) = row[0]
        MATCH (b) WHERE elementId(b) = row[2] CREATE (a)-[x:$(row[1])]->(b) {fill}""",
        rows=rows,
    ).consume()
    return 0, len(rows)
