"""The Cypher behind case sets and models.

A case's properties are the user's columns and nothing else, so its row and the marks of its filled
values are on its `IN_SET`. A set is written in batches under a draft, which one short transaction
puts in place. What it replaces becomes a retired draft, and is swept away.
"""

from collections.abc import Sequence
from typing import Any

from beliefgraph.schema.transaction import Transaction, native

CELLS_AT_ONCE = 100_000
_MEMBERS = "MATCH (:CaseSet {name: $name})<-[m:IN_SET]-(c)"
_ADD = """UNWIND range(0, size($cases) - 1) AS n
    CREATE (c:Case)-[:IN_SET {row: $first + n}]->(s) SET c = $cases[n]"""

Properties = dict[str, Any]


def begin_draft(tx: Transaction, key: str) -> None:
    tx.run("CREATE (:CaseSetDraft {key: $key, at: $now})", key=key, now=tx.now)


def add_to_draft(tx: Transaction, key: str, first: int, cases: Sequence[Properties]) -> None:
    tx.run(f"MATCH (s:CaseSetDraft {{key: $key}}) {_ADD}", key=key, first=first, cases=cases)


def add_to_set(tx: Transaction, name: str, first: int, cases: Sequence[Properties]) -> None:
    tx.run(f"MATCH (s:CaseSet {{name: $name}}) {_ADD}", name=name, first=first, cases=cases)


def publish(tx: Transaction, key: str, properties: Properties) -> None:
    """Make a draft the set of its name. What was learnt from the set of that name follows it."""
    retire(tx, properties["name"])
    tx.run(
        """MATCH (s:CaseSetDraft {key: $key})
        SET s += $properties, s:CaseSet, s.at = $now, s.by = $author, s.version = $version
        REMOVE s:CaseSetDraft
        WITH s MATCH (m:CaseModel {set: s.name}) CREATE (m)-[:LEARNT_FROM]->(s)""",
        key=key,
        properties=properties,
        now=tx.now,
        author=tx.author,
        version=tx.number,
    )


def update_set(tx: Transaction, name: str, properties: Properties) -> None:
    tx.run(
        """MATCH (s:CaseSet {name: $name})
        SET s += $properties, s.version = $version REMOVE s.digest""",
        name=name,
        properties=properties,
        version=tx.number,
    )


def retire(tx: Transaction, name: str) -> None:
    tx.run(
        """MATCH (s:CaseSet {name: $name})
        SET s:CaseSetDraft, s.retired = true REMOVE s:CaseSet, s.name
        WITH s MATCH (s)<-[learnt:LEARNT_FROM]-() DELETE learnt""",
        name=name,
    )


def abandon(tx: Transaction, key: str) -> None:
    tx.run("MATCH (s:CaseSetDraft {key: $key}) SET s.retired = true", key=key)


def sweep(tx: Transaction) -> bool:
    """Remove part of a draft that is retired or a day old, and return whether there was one."""
    draft = "MATCH (s:CaseSetDraft) WHERE s.retired OR s.at < $now - duration('P1D')"
    for part in ("MATCH (s)<-[:IN_SET]-(x) WITH x LIMIT 10000", "WITH s AS x"):
        if tx.value(f"{draft} {part} DETACH DELETE x RETURN count(*)", now=tx.now):
            return True
    return False


def sets(tx: Transaction, name: str | None = None) -> list[Properties]:
    found = tx.column(
        """MATCH (s:CaseSet) WHERE $name IS NULL OR s.name = $name WITH s ORDER BY s.name
        RETURN s {.*, cases: COUNT { (s)<-[:IN_SET]-() },
            models: COLLECT { MATCH (m:CaseModel {set: s.name}) RETURN m.name ORDER BY m.name }}""",
        name=name,
    )
    return [each | {"at": native(each["at"])} for each in found]


def members(tx: Transaction, name: str) -> tuple[list[int], list[str]]:
    """Return each case's row, and the id of its node."""
    rows, ids = tx.rows(
        f"{_MEMBERS} RETURN collect(coalesce(m.row, $last)), collect(elementId(c))",
        name=name,
        last=2**62,
    )[0]
    return rows, ids


def next_row(tx: Transaction, name: str) -> int:
    row: int = tx.value(f"{_MEMBERS} RETURN coalesce(max(m.row) + 1, 0)", name=name)
    return row


def values(tx: Transaction, ids: Sequence[str], columns: Sequence[str]) -> list[list[Any]]:
    """Return these columns of those of some cases that are still there."""
    found: list[list[Any]] = tx.value(
        """UNWIND $ids AS id MATCH (c) WHERE elementId(c) = id WITH collect(c) AS cases
        RETURN [name IN $columns | [c IN cases | c[name]]]""",
        ids=ids,
        columns=columns,
    )
    return found


def fills(tx: Transaction, name: str) -> list[tuple[str, str]]:
    """Return the id of each case that has filled values, and their marks as JSON."""
    query = f"{_MEMBERS} WHERE m.fills IS NOT NULL RETURN collect([elementId(c), m.fills])"
    found: list[tuple[str, str]] = tx.value(query, name=name)
    return found


def set_fills(tx: Transaction, name: str, cases: Sequence[Properties]) -> None:
    """Each has the `id` of a case, its new `values`, the names of its `filled`, and `fills`."""
    tx.run(
        """UNWIND $cases AS each MATCH (c)-[m:IN_SET]->(s) WHERE elementId(c) = each.id
        AND s.name = $name SET c += each.values, m.filled = each.filled, m.fills = each.fills""",
        name=name,
        cases=cases,
    )


def put_model(tx: Transaction, properties: Properties) -> None:
    tx.run(
        """MERGE (m:CaseModel {name: $properties.name})
        SET m = $properties, m.at = $now, m.by = $author, m.version = $version
        FOREACH (old IN [(m)-[learnt:LEARNT_FROM]->() | learnt] | DELETE old)
        WITH m MATCH (s:CaseSet {name: m.set}) CREATE (m)-[:LEARNT_FROM]->(s)""",
        properties=properties,
        now=tx.now,
        author=tx.author,
        version=tx.number,
    )


def models(tx: Transaction, name: str | None = None) -> list[Properties]:
    """Return every model without its data, or the one of that name with it."""
    found = tx.column(
        """MATCH (m:CaseModel) WHERE $name IS NULL OR m.name = $name WITH m ORDER BY m.name
        RETURN m {.name, .kind, .target, .set, .cases, .size, .at, .by, .version,
            data: CASE WHEN $name IS NOT NULL THEN m.data END}""",
        name=name,
    )
    return [each | {"at": native(each["at"])} for each in found]


def delete_model(tx: Transaction, name: str) -> None:
    tx.run("MATCH (m:CaseModel {name: $name}) DETACH DELETE m", name=name)
