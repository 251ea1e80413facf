"""The Cypher behind search."""

from typing import Any

from beliefgraph.ingest.records.store import ANSWERS
from beliefgraph.schema.model import index_name
from beliefgraph.schema.transaction import Transaction, native

_IN_NETWORK = """($network IS NULL OR EXISTS { (e)-[:IN_NETWORK]->(:Network {name: $network}) }
    OR EXISTS { (e)-[:BEARS_ON]->(h) WHERE h.network = $network })"""
_DESCRIBED = f"""RETURN e {{.id, .text, .time, .undated, .origin, .speaker, score: score,
    source: head([(e)-[:FROM]->(s) | s.id]),
    quotes: head([(e)-[q:QUOTES]->(r) | {{report: r.id, title: r.title, start: q.start,
        end: q.end}}]),
    answers: [(e)-[m:{ANSWERS}]->(x) | [toLower(type(m)), x.name]],
    bearings: [(e)-[b:BEARS_ON]->(h:Hypothesis) WHERE $network IS NULL OR h.network = $network
        | b {{.belief, .disbelief, .distance, .hedge, .model, .note, .yields_to, .corrected_by,
              network: h.network, hypothesis: h.id}}]}}"""


def _described(tx: Transaction, query: str, **parameters: Any) -> list[dict[str, Any]]:
    found = tx.column(f"{query} {_DESCRIBED}", **parameters)
    return [each | (each["quotes"] or {}) | {"time": native(each["time"])} for each in found]


def by_words(tx: Transaction, lucene: str, network: str | None, limit: int) -> list[dict[str, Any]]:
    return _described(
        tx,
        f"""CALL db.index.fulltext.queryNodes($index, $lucene) YIELD node AS e, score
        WHERE {_IN_NETWORK} WITH e, score LIMIT $limit""",
        index=index_name("Evidence", "text"),
        lucene=lucene,
        network=network,
        limit=limit,
    )


def by_vector(
    tx: Transaction, key: str, vector: list[float], network: str | None, limit: int
) -> list[dict[str, Any]]:
    """Compare with every vector of one model. The score is the cosine."""
    return _described(
        tx,
        f"""MATCH (v:Embedding) WHERE v[$key] IS NOT NULL
        MATCH (e:Evidence)-[:EMBEDDED_AS]->(v) WHERE {_IN_NETWORK}
        WITH e, 2 * vector.similarity.cosine(v[$key], $vector) - 1 AS score
        ORDER BY score DESC LIMIT $limit""",
        key=key,
        vector=vector,
        network=network,
        limit=limit,
    )


def without_vector(tx: Transaction, key: str, network: str | None) -> list[str]:
    return tx.column(
        f"""MATCH (e:Evidence) WHERE e.text IS :: STRING NOT NULL
        AND NOT EXISTS {{ (e)-[:EMBEDDED_AS]->(v) WHERE v[$key] IS NOT NULL }} AND {_IN_NETWORK}
        RETURN e.id""",
        key=key,
        network=network,
    )


def texts(tx: Transaction, ids: list[str]) -> dict[str, str]:
    rows = tx.rows(
        "UNWIND $ids AS id MATCH (e:Evidence {id: id}) RETURN id, coalesce(e.resolved, e.text)",
        ids=ids,
    )
    return {row[0]: row[1] for row in rows}


def by_id(tx: Transaction, id: str) -> list[dict[str, Any]]:
    """Return a piece of evidence, or the sentences of a report in order."""
    return _described(
        tx,
        """CALL () {
            MATCH (e:Evidence {id: $id}) RETURN e, 0 AS start
            UNION ALL MATCH (:Report {id: $id})<-[q:QUOTES]-(e:Evidence)
                RETURN e, q.start AS start }
        WITH e, null AS score ORDER BY start""",
        id=id,
        network=None,
    )


def unrouted(tx: Transaction, network: str, skip: int, limit: int) -> list[dict[str, Any]]:
    """Return the evidence that has been read for a network and bears on none of its hypotheses."""
    return _described(
        tx,
        """MATCH (:Network {name: $network})<-[m:IN_NETWORK]-(e:Evidence) WHERE m.read_at > 0
        AND NOT EXISTS { (e)-[:BEARS_ON]->(h) WHERE h.network = $network AND h:Hypothesis }
        WITH e, null AS score ORDER BY e.time DESC, e.id SKIP $skip LIMIT $limit""",
        network=network,
        skip=skip,
        limit=limit,
    )


def markings(tx: Transaction, network: str) -> list[str]:
    """Return every marking of the evidence that bears on a network."""
    return tx.column(
        """MATCH (:Hypothesis {network: $network})<-[:BEARS_ON]-(e:Evidence)
        OPTIONAL MATCH (e)-[:QUOTES]->(r:Report)
        UNWIND [e.tlp, r.tlp] + coalesce(e.markings, []) + coalesce(r.markings, []) AS marking
        WITH marking WHERE marking IS :: STRING NOT NULL RETURN DISTINCT marking""",
        network=network,
    )
