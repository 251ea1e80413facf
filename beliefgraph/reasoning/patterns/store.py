"""The Cypher behind imported graphs and stored patterns.

Both are written in batches under a draft, which one short transaction then puts in place. What
it replaces becomes a retired draft, and is swept away.
"""

from collections.abc import Sequence
from typing import Any

from beliefgraph.language.claims import QUESTIONS
from beliefgraph.reasoning.belief.store import NETWORK_EVIDENCE
from beliefgraph.schema.transaction import Transaction, lookup, native

ANSWERS = "|".join(question.upper() for question in QUESTIONS)
ROWS_AT_ONCE = 10_000
_VERTICES = "MATCH (v:GraphVertex) WHERE v.graph = $key AND v.number > 0"


def begin_draft(tx: Transaction, key: str) -> None:
    tx.run("CREATE (:MiningDraft {key: $key, at: $now})", key=key, now=tx.now)


def publish(tx: Transaction, label: str, key: str, properties: dict[str, Any]) -> None:
    """Make a draft the `ImportedGraph` or the `Mining` of its name."""
    retire(tx, label, properties["name"])
    tx.run(
        f"""MATCH (d:MiningDraft {{key: $key}})
        SET d += $properties, d:{label}, d.at = $now, d.by = $author REMOVE d:MiningDraft
        WITH d MATCH (d)<-[:FOUND_BY]-(p) SET p:Pattern REMOVE p:PatternDraft""",
        key=key,
        properties=properties,
        now=tx.now,
        author=tx.author,
    )


def retire(tx: Transaction, label: str, name: str) -> bool:
    """Take a graph or a mining out of sight, and with a graph the minings of it."""
    found: int = tx.value(
        f"""MATCH (own:{label} {{name: $name}})
        UNWIND [own] + COLLECT {{ MATCH (m:Mining {{graph_key: own.key}}) RETURN m }} AS x
        SET x:MiningDraft, x.retired = true REMOVE x:ImportedGraph:Mining
        FOREACH (p IN [(x)<-[:FOUND_BY]-(p) | p] | SET p:PatternDraft REMOVE p:Pattern)
        RETURN count(*)""",
        name=name,
    )
    return bool(found)


def leftovers(tx: Transaction) -> list[str]:
    """Return the drafts that are retired, or that a load which was cut off left a day ago."""
    return tx.column(
        "MATCH (d:MiningDraft) WHERE d.retired OR d.at < $now - duration('P1D') RETURN d.key",
        now=tx.now,
    )


def sweep(tx: Transaction, key: str) -> bool:
    """Remove part of a draft, and return whether any of it is left."""
    draft = "(:MiningDraft {key: $key})<-[:FOUND_BY]-"
    for part in (
        f"MATCH {draft}()-[x:COVERS]->() WITH x LIMIT $most DELETE x",
        f"{_VERTICES} WITH v AS x LIMIT $most DETACH DELETE x",
    ):
        if tx.value(f"{part} RETURN count(*)", key=key, most=2 * ROWS_AT_ONCE):
            return True
    tx.run(
        """MATCH (d:MiningDraft {key: $key})
        FOREACH (p IN [(d)<-[:FOUND_BY]-(p) | p] | DETACH DELETE p) DELETE d""",
        key=key,
    )
    return False


def add_vertices(tx: Transaction, key: str, names: Sequence[str], rows: list[list[int]]) -> None:
    """Each row is a number, an example, and a label's place in `names`."""
    tx.run(
        """UNWIND $rows AS row CREATE (:GraphVertex {
            graph: $key, number: row[0], example: row[1], label: $names[row[2]]})""",
        key=key,
        names=names,
        rows=rows,
    )


def add_edges(tx: Transaction, key: str, names: Sequence[str], rows: list[list[int]]) -> None:
    """Each row is a number, two vertices, whether it is directed, and a label's place."""
    tx.run(
        """UNWIND $rows AS row
        MATCH (a:GraphVertex {graph: $key, number: row[1]})
        MATCH (b:GraphVertex {graph: $key, number: row[2]})
        CREATE (a)-[:EDGE {number: row[0], directed: row[3] = 1, label: $names[row[4]]}]->(b)""",
        key=key,
        names=names,
        rows=rows,
    )


def _listed(tx: Transaction, label: str, name: str | None) -> list[dict[str, Any]]:
    found = tx.column(
        f"""MATCH (x:{label}) WHERE $name IS NULL OR x.name = $name
        WITH x ORDER BY x.name RETURN x {{.*, patterns: COUNT {{ (x)<-[:FOUND_BY]-() }}}}""",
        name=name,
    )
    return [each | {"at": native(each["at"])} for each in found]


def graphs(tx: Transaction, name: str | None = None) -> list[dict[str, Any]]:
    return _listed(tx, "ImportedGraph", name)


def minings(tx: Transaction, name: str | None = None) -> list[dict[str, Any]]:
    return _listed(tx, "Mining", name)


def graph_part(tx: Transaction, key: str, after: int, count: int) -> list[list[Any]]:
    """Return columns for some vertices, and for the edges that leave them."""
    some = f"{_VERTICES} AND v.number > $after AND v.number <= $after + $count"
    parts = (
        f"{some} RETURN collect(v.number), collect(v.example), collect(v.label)",
        f"""{some} MATCH (v)-[e:EDGE]->(w) RETURN collect(e.number), collect(v.number),
            collect(w.number), collect(e.directed), collect(e.label)""",
    )
    return [
        column for part in parts for column in tx.rows(part, key=key, after=after, count=count)[0]
    ]


def evidence_in(network: str | None, unrouted: bool) -> str:
    """Return a condition on the evidence `e`. `network` is Cypher for a network's name."""
    if network is None:
        return (
            "NOT EXISTS { (e)-[:IN_NETWORK]->(n) WHERE n.fiction OR n:DeletedNetwork }\n"
            "AND NOT EXISTS { MATCH (e)-[:BEARS_ON]->(h) MATCH (n:Network {name: h.network})"
            " WHERE n.fiction }"
        )
    member = f"(e)-[m:IN_NETWORK]->(:Network {{name: {network}}})"
    bears = f"EXISTS {{ (e)-[:BEARS_ON]->(h:Hypothesis) WHERE h.network = {network} }}"
    if unrouted:
        return f"EXISTS {{ {member} WHERE m.read_at > 0 }}\nAND NOT {bears}"
    return f"(EXISTS {{ {member} }}\nOR {bears})"


def stars(tx: Transaction, condition: str, network: str | None, positive: str | None) -> list[Any]:
    """Return the evidence that answers any question: its id, its answers, and if it is positive."""
    found: list[Any] = tx.value(
        f"""{"MATCH (e:Evidence)" if network is None else NETWORK_EVIDENCE} WHERE {condition}
        WITH e, [(e)-[m:{ANSWERS}]->(x) | [toLower(type(m)), x.name]] AS answers
        WHERE size(answers) > 0
        RETURN collect([e.id, answers, $positive IS NULL OR EXISTS {{ (e)-[b:BEARS_ON]->(h)
            WHERE h.network = $network AND h.id = $positive AND b.belief >= b.disbelief }}])""",
        network=network,
        positive=positive,
    )
    return found


def kinds_of_things(tx: Transaction) -> list[list[str]]:
    """Return the name of each entity or individual, with the IRI of a concept that it is of."""
    return tx.get(
        lookup(
            """MATCH (x:Entity|Individual)-[:INSTANCE_OF]->(c:Concept)
            RETURN [coalesce(x.name, x.label, ''), c.iri]"""
        )
    )


def add_patterns(tx: Transaction, key: str, patterns: list[dict[str, Any]]) -> None:
    tx.run(
        """MATCH (d:MiningDraft {key: $key}) UNWIND $patterns AS given
        CREATE (p:PatternDraft)-[:FOUND_BY]->(d) SET p = given REMOVE p.contains
        WITH d, p, given UNWIND given.contains AS name
        MATCH (d)<-[:FOUND_BY]-(part {name: name}) CREATE (p)-[:CONTAINS]->(part)""",
        key=key,
        patterns=patterns,
    )


MEMBERS = {
    "graph": "MATCH (x:GraphVertex {graph: $graph, number: row[1]})",
    "evidence": "MATCH (x:Evidence {id: row[1]})",
    "query": "MATCH (x) WHERE elementId(x) = row[1]",
}


def link_members(
    tx: Transaction, key: str, number: int, kind: str, graph: str | None, rows: Sequence[Any]
) -> None:
    """Each row is an instance's number, and what names one of its nodes."""
    tx.run(
        f"""MATCH (:MiningDraft {{key: $key}})<-[:FOUND_BY]-(p {{number: $number}})
        UNWIND $rows AS row {MEMBERS[kind]} CREATE (p)-[:COVERS {{instance: row[0]}}]->(x)""",
        key=key,
        number=number,
        graph=graph,
        rows=rows,
    )


def patterns(tx: Transaction, mining: str) -> list[dict[str, Any]]:
    """Return a mining's patterns, each with the evidence in its instances that still counts."""
    return tx.column(
        """MATCH (m:Mining {name: $mining})<-[:FOUND_BY]-(p) WITH m, p ORDER BY p.number
        RETURN p {.document, live: CASE WHEN m.kind = 'evidence'
            THEN [(p)-[:COVERS]->(e:Evidence) | e.id] END}""",
        mining=mining,
    )


# A pattern's document ends with its instances. It is cut in the database, so that a pattern with
# many costs little to show. A quotation mark in a JSON string is escaped, so no text can match.
_INSTANCES, _INSTANCE = ',"instances":[', '{"vertices":'


def outlines(tx: Transaction, mining: str) -> list[tuple[str, int]]:
    """Return the JSON of a mining's patterns without their instances, and how many each has."""
    rows = tx.rows(
        """MATCH (:Mining {name: $mining})<-[:FOUND_BY]-(p)
        RETURN split(p.document, $mark)[0] + '}', p.instances ORDER BY p.number""",
        mining=mining,
        mark=_INSTANCES,
    )
    return [(row[0], row[1]) for row in rows]


def instances(
    tx: Transaction, mining: str, id: str, skip: int, limit: int
) -> tuple[int, list[str]] | None:
    """Return the number of positive instances, and for some, text that starts with their JSON."""
    found = tx.value(
        """MATCH (:Mining {name: $mining})<-[:FOUND_BY]-(p {id: $id})
        RETURN [p.instances,
            split(split(p.document, $all)[1], $one)[$skip + 1..$skip + $limit + 1]]""",
        mining=mining,
        id=id,
        all=_INSTANCES,
        one=_INSTANCE,
        skip=skip,
        limit=limit,
    )
    return found and (found[0], [_INSTANCE + each for each in found[1]])


def members(tx: Transaction, kind: str, ids: Sequence[str]) -> dict[str, str]:
    """Return words for each node of some instances that is still there, and still counts."""
    return dict(
        tx.column(
            f"""UNWIND $ids AS id WITH [0, id] AS row {MEMBERS[kind]}
            RETURN [row[1], left(coalesce(toStringOrNull(coalesce(
                x.text, x.name, x.label, x.statement, x.id)), head(labels(x)), ''), 400)]""",
            ids=ids,
        )
    )
