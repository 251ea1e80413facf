"""The Cypher behind origins: copies, speakers, and the analyst's merges and splits."""

from collections.abc import Sequence
from typing import Any, Literal

from beliefgraph.schema.model import index_name
from beliefgraph.schema.times import cypher_micros
from beliefgraph.schema.transaction import Lookup, Transaction, lookup

Label = Literal["Report", "Evidence"]


def aliases(origins: Sequence[str]) -> Lookup:
    """Each of these origins that was merged into another, with that other."""
    return lookup(
        """MATCH (any:OriginAlias) WITH any LIMIT 1
        UNWIND $origins AS name MATCH (a:OriginAlias {name: name}) RETURN [a.name, a.origin]""",
        origins=origins,
    )


def all_aliases(tx: Transaction) -> dict[str, str]:
    return {row[0]: row[1] for row in tx.rows("MATCH (a:OriginAlias) RETURN a.name, a.origin")}


def set_aliases(tx: Transaction, merged: dict[str, str | None]) -> None:
    tx.run(
        """UNWIND $rows AS row MERGE (a:OriginAlias {name: row[0]}) SET a.origin = row[1]
        WITH a WHERE a.origin IS NULL DELETE a""",
        rows=list(merged.items()),
    )


def speakers(tx: Transaction, names: Sequence[tuple[str, str]]) -> dict[str, str]:
    """Return each speaker's origin by key. A new speaker is an origin under the name given."""
    rows = tx.rows(
        """UNWIND $names AS given MERGE (s:Speaker {key: given[0]})
        ON CREATE SET s.name = given[1], s.origin = given[1] RETURN s.key, s.origin""",
        names=names,
    )
    return {row[0]: row[1] for row in rows}


def set_spokespeople(tx: Transaction, rows: Sequence[tuple[str, str]]) -> list[str]:
    """Have speakers count as the body that they speak for. Return the evidence that this moves."""
    return tx.column(
        """UNWIND $rows AS row MATCH (s:Speaker {key: row[0]}) WHERE s.origin = s.name
        SET s.origin = row[1]
        WITH s MATCH (s)<-[:ATTRIBUTED_TO]-(e:Evidence) RETURN e.id""",
        rows=rows,
    )


def similar(
    tx: Transaction, label: Label, sketches: dict[str, list[str]], limit: int
) -> list[tuple[str, str]]:
    """Pair each id with the stored nodes whose sketches share most with its own."""
    rows = tx.rows(
        """UNWIND $sketches AS given
        CALL db.index.fulltext.queryNodes($index, given[1], {limit: $limit}) YIELD node
        RETURN given[0], node.id""",
        sketches=[(id, " ".join(tokens)) for id, tokens in sketches.items()],
        index=index_name(label, "sketch"),
        limit=limit,
    )
    return [(row[0], row[1]) for row in rows if row[0] != row[1]]


def texts(tx: Transaction, label: Label, ids: Sequence[str]) -> list[tuple[str, str, str | None]]:
    """Return each node's id, text and copy group."""
    rows = tx.rows(
        f"UNWIND $ids AS id MATCH (n:{label} {{id: id}}) RETURN id, n.text, n.copy_group", ids=ids
    )
    return [tuple(row) for row in rows]


def set_sketches(tx: Transaction, label: Label, sketches: dict[str, list[str]]) -> None:
    tx.queue(
        f"UNWIND $rows AS row MATCH (n:{label} {{id: row[0]}}) SET n.sketch = row[1]",
        rows=[(id, " ".join(tokens)) for id, tokens in sketches.items()],
    )


def join_groups(tx: Transaction, label: Label, groups: Sequence[dict[str, Any]]) -> None:
    """Put the `members`, and all in the `former` groups, into the group `name`."""
    tx.queue(
        f"""UNWIND $groups AS given
        CALL (given) {{
            UNWIND given.members AS id MATCH (n:{label} {{id: id}}) RETURN n
            UNION UNWIND given.former AS name MATCH (n:{label} {{copy_group: name}}) RETURN n }}
        SET n.copy_group = given.name""",
        groups=groups,
    )


def _with_copies(label: Label) -> str:
    return f"""UNWIND $ids AS id MATCH (given:{label} {{id: id}})
        WITH DISTINCT given.copy_group AS name,
            CASE WHEN given.copy_group IS NULL THEN given END AS alone
        CALL (name, alone) {{
            WITH alone AS n WHERE n IS NOT NULL RETURN n
            UNION ALL MATCH (n:{label} {{copy_group: name}}) RETURN n }}"""


def dissolve_groups(tx: Transaction, label: Label, ids: Sequence[str]) -> list[str]:
    """Take these nodes and their copies out of their groups. Return the ids of them all."""
    return tx.column(
        f"{_with_copies(label)} WITH n WHERE n.copy_group IS NOT NULL REMOVE n.copy_group RETURN"
        " n.id",
        ids=ids,
    )


def report_voices(tx: Transaction, ids: Sequence[str]) -> list[dict[str, Any]]:
    """Return what decides the origin of these reports and their copies."""
    return tx.column(
        f"""{_with_copies("Report")}
        RETURN n {{.id, .copy_group, .group_origin, .undated, given: n.origin,
            time: {cypher_micros("n.time")}, source: head([(n)-[:FROM]->(s) | s.id])}}""",
        ids=ids,
    )


def set_group_origins(tx: Transaction, rows: Sequence[tuple[str, str]]) -> list[str]:
    """Store the origin that reports' sentences fall back on, and return those sentences."""
    return tx.column(
        """UNWIND $rows AS row MATCH (r:Report {id: row[0]}) SET r.group_origin = row[1]
        WITH r MATCH (r)<-[:QUOTES]-(e:Evidence) RETURN e.id""",
        rows=rows,
    )


def evidence_voices(tx: Transaction, ids: Sequence[str]) -> list[dict[str, Any]]:
    """Return what decides the origin of this evidence and its copies."""
    return tx.column(
        f"""{_with_copies("Evidence")}
        OPTIONAL MATCH (n)-[:QUOTES]->(r:Report)
        RETURN n {{.id, .copy_group, .origin, .origin_pinned, .undated,
            time: {cypher_micros("n.time")}, source: head([(n)-[:FROM]->(s) | s.id]),
            given: CASE WHEN r IS NULL THEN coalesce(n.default_origin, n.origin) ELSE r.origin END,
            speaker: head([(n)-[:ATTRIBUTED_TO]->(s) | s.origin]), fallback: r.group_origin}}""",
        ids=ids,
    )


def set_origins(tx: Transaction, rows: Sequence[tuple[str, str]]) -> None:
    tx.queue(
        """UNWIND $rows AS row MATCH (e:Evidence {id: row[0]})
        SET e.default_origin = coalesce(e.default_origin, e.origin) SET e.origin = row[1]""",
        rows=rows,
    )


def pin(tx: Transaction, rows: Sequence[tuple[str, str | None]]) -> list[tuple[str, str | None]]:
    """Fix the origin of evidence, or free it. Return how each was fixed before."""
    found = tx.rows(
        """UNWIND $rows AS row MATCH (e:Evidence {id: row[0]})
        WITH e, row, e.origin_pinned AS before SET e.origin_pinned = row[1] RETURN e.id, before""",
        rows=rows,
    )
    return [tuple(row) for row in found]


def evidence_of(tx: Transaction, origins: Sequence[str]) -> list[tuple[str, str]]:
    """Return the id and origin of all the evidence of these origins."""
    rows = tx.rows(
        "MATCH (e:Evidence) WHERE e.origin IN $origins RETURN e.id, e.origin", origins=origins
    )
    return [tuple(row) for row in rows]


def summaries(tx: Transaction, network: str, limit: int) -> list[dict[str, Any]]:
    return tx.column(
        """MATCH (h:Hypothesis {network: $network})<-[:BEARS_ON]-(e:Evidence)
        OPTIONAL MATCH (e)-[:FROM]->(s:Source)
        WITH e.origin AS origin, count(DISTINCT e) AS evidence, collect(DISTINCT s.id) AS sources,
            collect(DISTINCT h.id) AS hypotheses
        ORDER BY evidence DESC, origin LIMIT $limit
        RETURN {origin: origin, evidence: evidence, sources: sources, hypotheses: hypotheses}""",
        network=network,
        limit=limit,
    )
