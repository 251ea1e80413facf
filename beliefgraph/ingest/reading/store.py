"""The Cypher behind reading: reports to split, sentences to route, and what was made of them."""

from collections.abc import Sequence
from typing import Any

from beliefgraph.ingest.records.drafts import ENTITIES, Kind, link_answers, link_to_concepts
from beliefgraph.ingest.records.store import ANSWERS
from beliefgraph.schema.times import cypher_micros
from beliefgraph.schema.transaction import Lookup, Transaction, lookup

SENTENCE = Kind(
    "Evidence",
    """WITH e, place MATCH (r:Report {id: place[0]})
    CREATE (e)-[:QUOTES {start: place[1], end: place[2]}]->(r)
    SET e.time = r.time, e.undated = r.undated, e.ingested_at = r.ingested_at,
        e.ingested_by = r.ingested_by
    WITH e, place, r
    CALL (e, place) { MATCH (s:Speaker {key: place[3]}) CREATE (e)-[:ATTRIBUTED_TO]->(s) }
    CALL (e, r) {
        MATCH (r)-[filed:FILED_IN]->(n:Network)
        CREATE (e)-[:IN_NETWORK {network: n.name, read_at: 0, named: filed.named}]->(n) }""",
)

_OF_RECORDS = """UNWIND $only AS id CALL (id) {
    MATCH (:Report {id: id})<-[:QUOTES]-(e:Evidence) RETURN e
    UNION ALL MATCH (e:Evidence {id: id}) RETURN e }"""
_NEEDS_SKETCH = "needs_sketch: e.sketch IS NULL AND EXISTS { (e)-[:QUOTES]->() }"
_BEARINGS = """[(e)-[b:BEARS_ON]->(h) WHERE h.network = $network AND h:Hypothesis
    | b {.*, hypothesis: h.id}]"""


def unsplit(tx: Transaction, network: str | None, only: Sequence[str] | None) -> list[str]:
    """Return the reports whose sentences are not all stored."""
    start = (
        "MATCH (r:UnsplitReport)"
        if only is None
        else "UNWIND $only AS id MATCH (r:Report {id: id})"
    )
    return tx.column(
        f"""{start} WHERE r:UnsplitReport
        AND EXISTS {{ (r)-[:FILED_IN]->(n:Network) WHERE $network IS NULL OR n.name = $network }}
        RETURN r.id""",
        network=network,
        only=only,
    )


def reports(tx: Transaction, ids: Sequence[str], characters: int) -> list[dict[str, Any]]:
    """Return the first of these reports that are unsplit, up to about so much text.

    One that has been split since comes back as its id alone.
    """
    sizes = tx.column(
        "UNWIND $ids AS id OPTIONAL MATCH (r:Report {id: id}) RETURN coalesce(size(r.text), 0)",
        ids=ids,
    )
    count = total = 0
    while count < len(ids) and total < characters:
        total, count = total + sizes[count], count + 1
    return tx.column(
        f"""UNWIND $ids AS id OPTIONAL MATCH (r:Report {{id: id}}) WHERE r:UnsplitReport
        RETURN {{id: id, properties: r {{.*, time: {cypher_micros("r.time")}, ingested_at: null}},
            source: head([(r)-[:FROM]->(s) | s.id]),
            given: [(r)-[m:{ANSWERS}]->(x) WHERE m.read IS NULL
                | [toLower(type(m)), coalesce(m.name, x.name)]]}}""",
        ids=ids[:count],
    )


def advance(tx: Transaction, rows: Sequence[Sequence[Any]]) -> dict[str, tuple[str | None, str]]:
    """Note how far reports are split: each row is an id, a digest, from, to, and whether done.

    Return the given and the fallback origin of those that nobody else has advanced meanwhile.
    """
    found = tx.rows(
        """UNWIND $rows AS row MATCH (r:Report {id: row[0]})
        WHERE r:UnsplitReport AND r.digest = row[1] AND r.read_to = row[2]
        SET r.read_to = row[3]
        FOREACH (_ IN CASE WHEN row[4] THEN [1] END | REMOVE r:UnsplitReport, r.read_to)
        RETURN r.id, r.origin, r.group_origin""",
        rows=rows,
    )
    return {row[0]: (row[1], row[2]) for row in found}


def link_main_events(
    tx: Transaction, rows: Sequence[Sequence[Any]], entities: Sequence[tuple[str, str]]
) -> None:
    if entities:
        tx.queue(
            f"""{ENTITIES} UNWIND $rows AS row MATCH (e:Report {{id: row[0]}})
            {link_answers("row[1]", "read: true, ")}""",
            rows=rows,
            entities=entities,
        )
        link_to_concepts(tx, (key for key, _ in entities))


def statement_vectors(network: str, with_vectors: bool) -> Lookup:
    """The keys of the texts whose vectors are kept and, if asked for, the vectors' bytes."""
    return lookup(
        f"""MATCH (v:StatementVectors {{network: $network}})
        RETURN [v.texts{", v.vectors" * with_vectors}]""",
        network=network,
    )


def set_statement_vectors(tx: Transaction, network: str, keys: list[str], vectors: bytes) -> None:
    tx.queue(
        "MERGE (v:StatementVectors {network: $network}) SET v.texts = $keys, v.vectors = $vectors",
        network=network,
        keys=keys,
        vectors=vectors,
    )


def networks_of(tx: Transaction, only: Sequence[str]) -> list[str]:
    return tx.column(
        f"{_OF_RECORDS} MATCH (e)-[:IN_NETWORK]->(n:Network) RETURN DISTINCT n.name", only=only
    )


def _waiting(only: Sequence[str] | None) -> str:
    if only is None:
        return """MATCH (e)-[m:IN_NETWORK]->(:Network) USING INDEX m:IN_NETWORK(network, read_at)
            WHERE m.network = $network AND m.read_at < $version"""
    return f"""{_OF_RECORDS} WITH DISTINCT e MATCH (e)-[m:IN_NETWORK]->(n)
        WHERE n.name = $network AND m.read_at < $version"""


def count_waiting(tx: Transaction, network: str, version: int, only: Sequence[str] | None) -> int:
    count: int = tx.value(
        f"{_waiting(only)} RETURN count(*)", network=network, version=version, only=only
    )
    return count


def waiting(
    tx: Transaction, network: str, version: int, only: Sequence[str] | None, vector: str, limit: int
) -> list[dict[str, Any]]:
    """Return evidence that has not been routed since the network's hypotheses last changed."""
    return tx.column(
        f"""{_waiting(only)} WITH e, m LIMIT $limit
        RETURN e {{.id, .text, .resolved, .answers, .certainty, .supersedes, .speaker, .undated,
            time: {cypher_micros("e.time")}, read_at: m.read_at, named: m.named,
            bears_on: [(e)-[:BEARS_ON]->(h) WHERE h.network = $network | h.id],
            vector: head([(e)-[:EMBEDDED_AS]->(v) WHERE v[$vector] IS NOT NULL | v[$vector]])}}""",
        network=network,
        version=version,
        only=only,
        vector=vector,
        limit=limit,
    )


def mark_read(
    tx: Transaction, network: str, version: int, rows: Sequence[Sequence[Any]]
) -> list[dict[str, Any]]:
    """Note that evidence is routed: each row is an id, its text, and its `read_at` before.

    Return the standing of that which nobody else has routed or changed meanwhile.
    """
    return tx.column(
        f"""UNWIND $rows AS row MATCH (e:Evidence {{id: row[0]}})
        WHERE coalesce(e.text, '') = row[1]
        MATCH (e)-[m:IN_NETWORK]->(n) WHERE n.name = $network AND m.read_at = row[2]
        SET m.read_at = $version
        RETURN {{id: e.id, bearings: {_BEARINGS},
            corrected: [(e)<-[:CORRECTS]-(c) WHERE c.network = $network | c.hypothesis],
            {_NEEDS_SKETCH}}}""",
        network=network,
        version=version,
        rows=rows,
    )


def set_bearings(
    tx: Transaction, network: str, rows: Sequence[tuple[str, list[dict[str, Any]]]]
) -> None:
    """Replace the bearings that evidence has in a network."""
    if rows:
        tx.queue(
            """UNWIND $rows AS row MATCH (e:Evidence {id: row[0]})
            FOREACH (b IN [(e)-[b:BEARS_ON]->(h) WHERE h.network = $network AND h:Hypothesis | b] |
                DELETE b)
            WITH e, row UNWIND row[1] AS given
            MATCH (h:Hypothesis {network: $network, id: given.hypothesis})
            USING INDEX h:Hypothesis(network, id)
            CREATE (e)-[b:BEARS_ON]->(h) SET b = given REMOVE b.hypothesis""",
            network=network,
            rows=rows,
        )


def set_vectors(tx: Transaction, model: str, vector: str, rows: Sequence[Sequence[Any]]) -> None:
    """Store vectors, each with the id of its evidence, in place of any other model's."""
    if rows:
        tx.run(
            """UNWIND $rows AS row MATCH (e:Evidence {id: row[0]})
            FOREACH (old IN [(e)-[:EMBEDDED_AS]->(old) | old] | DETACH DELETE old)
            CREATE (e)-[:EMBEDDED_AS]->(v:Embedding {model: $model})
            WITH v, row CALL db.create.setNodeVectorProperty(v, $vector, row[1])""",
            model=model,
            vector=vector,
            rows=rows,
        )


def reader_settings() -> Lookup:
    return lookup("MATCH (s:BeliefGraphStore) RETURN [s.embedding_model, s.hedges]")


def set_reader_settings(tx: Transaction, model: str | None, hedges: str | None) -> None:
    """Store the reader's settings, and have every network read its evidence again."""
    tx.run(
        """MATCH (s:BeliefGraphStore) SET s.embedding_model = $model, s.hedges = $hedges
        WITH s MATCH (n:Network) SET n.topics_version = n.topics_version + 1, n.stamp = randomUUID()
        WITH n MATCH (h:Hypothesis {network: n.name}) SET h.changed_in = n.topics_version""",
        model=model,
        hedges=hedges,
    )


def lessons(tx: Transaction, network: str) -> list[tuple[str | None, str, str]]:
    """Return each correction's hypothesis, stance and sentence, in a fixed order."""
    rows = tx.rows(
        """MATCH (c:Correction {network: $network})-[:CORRECTS]->(e:Evidence)
        RETURN c.hypothesis, c.stance, coalesce(e.resolved, e.text) AS text ORDER BY text""",
        network=network,
    )
    return [tuple(row) for row in rows]


def standing(tx: Transaction, network: str, id: str) -> dict[str, Any] | None:
    """Return a piece of evidence's bearings in a network, and whether it was read for it."""
    found: dict[str, Any] | None = tx.value(
        f"""MATCH (e:Evidence {{id: $id}}) RETURN e {{.text, .supersedes, bearings: {_BEARINGS},
            {_NEEDS_SKETCH},
            read: EXISTS {{ (e)-[:IN_NETWORK]->(:Network {{name: $network}}) }}}}""",
        network=network,
        id=id,
    )
    return found


def set_correction(
    tx: Transaction, network: str, id: str, hypothesis: str | None, stance: str
) -> None:
    """Keep a correction, in place of those that it contradicts."""
    tx.run(
        """MATCH (e:Evidence {id: $id})
        CALL (e) {
            MATCH (e)<-[:CORRECTS]-(old:Correction {network: $network})
            WHERE $hypothesis IS NULL OR old.hypothesis = $hypothesis
                OR (old.hypothesis IS NULL AND $stance <> 'unrelated')
            DETACH DELETE old }
        CREATE (e)<-[:CORRECTS]-(:Correction {
            network: $network, hypothesis: $hypothesis, stance: $stance, author: $author,
                time: $now})""",
        network=network,
        id=id,
        hypothesis=hypothesis,
        stance=stance,
        author=tx.author,
        now=tx.now,
    )


def doubtful(tx: Transaction, network: str, limit: int) -> list[dict[str, Any]]:
    """Return the readings that the reader was least sure of, and that nobody has corrected."""
    return tx.column(
        """MATCH (e)-[b:BEARS_ON]->(h) USING INDEX b:BEARS_ON(doubt)
        WHERE b.doubt > 0 AND h.network = $network AND h:Hypothesis AND b.yields_to IS NULL
        WITH e, b, h ORDER BY b.doubt DESC LIMIT $limit
        OPTIONAL MATCH (e)-[:FROM]->(s:Source)
        RETURN b {.belief, .disbelief, .doubt, .hedge, .note, evidence: e.id, text: e.text,
            origin: e.origin, hypothesis: h.id, statement: h.statement, source: s.id,
            reliability: toFloatOrNull(s.reliability)}""",
        network=network,
        limit=limit,
    )
