"""The Cypher behind search."""

from typing import Any, NamedTuple

from beliefgraph.ingest.records.store import ANSWERS
from beliefgraph.reasoning.belief.store import EVIDENCE_BY_ID, NETWORK_EVIDENCE
from beliefgraph.schema.model import index_name
from beliefgraph.schema.transaction import Transaction, native

OPENING = 200
SORTED_AT_MOST = 5000
"""A network with more reports is quicker listed through the index of all."""

_REPORT = """.id, title: toStringOrNull(r.title), .time, .undated, .ingested_at, .ingested_by,
    file: toStringOrNull(r.file), tlp: toStringOrNull(r.tlp),
    retracted: r.retracted_at IS NOT NULL, waiting: r:UnsplitReport,
    source: head([(r)-[:FROM]->(s) | s.id]), sentences: COUNT { (r)<-[:QUOTES]-() },
    networks: [(r)-[:FILED_IN]->(n:Network) | n.name]"""
_IN_NETWORK = """(EXISTS { (e)-[:IN_NETWORK]->(:Network {name: $network}) }
    OR EXISTS { (e)-[:BEARS_ON]->(h) WHERE h.network = $network })"""
_UNROUTED = "NOT EXISTS { (e)-[:BEARS_ON]->(h) WHERE h.network = $network AND h:Hypothesis }"
_DESCRIBED = f"""RETURN e {{.id, .text, .time, .undated, .origin, .speaker, score: score,
    retracted: e:Retracted,
    source: head([(e)-[:FROM]->(s) | s.id]),
    quotes: head([(e)-[q:QUOTES]->(r) | {{report: r.id, title: r.title, start: q.start,
        end: q.end}}]),
    answers: [(e)-[m:{ANSWERS}]->(x) | [toLower(type(m)), x.name]],
    bearings: [(e)-[b:BEARS_ON]->(h:Hypothesis) WHERE $network IS NULL OR h.network = $network
        | b {{.belief, .disbelief, .distance, .hedge, .model, .note, .yields_to, .corrected_by,
              network: h.network, hypothesis: h.id, statement: h.statement}}]}}"""


class Among(NamedTuple):
    """Which evidence to look among. A hypothesis, and `unrouted`, go with a network."""

    network: str | None = None
    hypothesis: str | None = None
    source: str | None = None
    entity: str | None = None
    """Its key."""
    unrouted: bool = False

    def condition(self) -> str:
        """Return Cypher that holds of such evidence, `e`."""
        parts = {
            "network": _IN_NETWORK,
            "hypothesis": "EXISTS { (e)-[:BEARS_ON]->(h)"
            " WHERE h.network = $network AND h.id = $hypothesis }",
            "source": "EXISTS { (e)-[:FROM]->(s) WHERE s.id = $source }",
            "entity": f"EXISTS {{ (e)-[:{ANSWERS}]->(x) WHERE x.key = $entity }}",
            "unrouted": f"EXISTS {{ (e)-[m:IN_NETWORK {{network: $network}}]->()"
            f" WHERE m.read_at > 0 }} AND {_UNROUTED}",
        }
        return " AND ".join(part for name, part in parts.items() if getattr(self, name)) or "true"

    def start(self) -> str:
        """Return Cypher that streams all such evidence, and little else, as `e`."""
        if self.entity:
            return f"MATCH (:Entity {{key: $entity}})<-[:{ANSWERS}]-(e:Evidence) WITH DISTINCT e"
        if self.hypothesis:
            return """MATCH (t:Hypothesis {network: $network, id: $hypothesis})
                WITH t LIMIT 1 MATCH (t)<-[:BEARS_ON]-(e) WITH e"""
        if self.source:
            return "MATCH (:Source {id: $source})<-[:FROM]-(e:Evidence) WITH e"
        if not self.network:
            return "MATCH (e:Evidence) WITH e"
        if self.unrouted:
            return "MATCH (:Network {name: $network})<-[:IN_NETWORK]-(e:Evidence) WITH e"
        return NETWORK_EVIDENCE


def _described(tx: Transaction, query: str, **parameters: Any) -> list[dict[str, Any]]:
    found = tx.column(f"{query} {_DESCRIBED}", **parameters)
    return [each | (each["quotes"] or {}) | {"time": native(each["time"])} for each in found]


def by_words(
    tx: Transaction, lucene: str, among: Among, skip: int, limit: int
) -> list[dict[str, Any]]:
    return _described(
        tx,
        f"""CALL db.index.fulltext.queryNodes($index, $lucene, $options) YIELD node AS e, score
        WHERE {among.condition()} WITH e, score SKIP $skip LIMIT $limit""",
        index=index_name("Evidence", "text"),
        lucene=lucene,
        options={} if any(among) else {"limit": skip + limit},
        skip=skip,
        limit=limit,
        **among._asdict(),
    )


def by_vector(
    tx: Transaction, key: str, vector: list[float], among: Among, skip: int, limit: int
) -> list[dict[str, Any]]:
    """Compare with every vector of one model. The score is the cosine."""
    return _described(
        tx,
        f"""{among.start()} WHERE {among.condition()}
        MATCH (e)-[:EMBEDDED_AS]->(v) WHERE v[$key] IS NOT NULL
        WITH e, 2 * vector.similarity.cosine(v[$key], $vector) - 1 AS score
        ORDER BY score DESC SKIP $skip LIMIT $limit""",
        key=key,
        vector=vector,
        skip=skip,
        limit=limit,
        **among._asdict(),
    )


def listed(tx: Transaction, among: Among, skip: int, limit: int) -> list[dict[str, Any]]:
    """Return evidence in the store's own order: sorting would read all of it."""
    return _described(
        tx,
        f"""{among.start()} WHERE {among.condition()}
        WITH e, null AS score SKIP $skip LIMIT $limit""",
        skip=skip,
        limit=limit,
        **among._asdict(),
    )


def without_vector(tx: Transaction, key: str, among: Among) -> list[str]:
    ids: list[str] = tx.value(
        f"""{among.start()} WHERE e.text IS :: STRING NOT NULL AND {among.condition()}
        AND NOT EXISTS {{ (e)-[:EMBEDDED_AS]->(v) WHERE v[$key] IS NOT NULL }}
        RETURN collect(e.id)""",
        key=key,
        **among._asdict(),
    )
    return ids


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
        f"""MATCH (:Network {{name: $network}})<-[m:IN_NETWORK]-(e:Evidence) WHERE m.read_at > 0
        AND {_UNROUTED}
        WITH e, null AS score ORDER BY e.time DESC, e.id SKIP $skip LIMIT $limit""",
        network=network,
        skip=skip,
        limit=limit,
    )


def standing_or_retracted(tx: Transaction, id: str) -> dict[str, Any] | None:
    """Return one piece of evidence, even if it no longer counts."""
    found = _described(
        tx,
        f"WITH $id AS id {EVIDENCE_BY_ID} WITH e, null AS score",
        id=id,
        network=None,
    )
    return found[0] if found else None


def reports(tx: Transaction, network: str | None, skip: int, limit: int) -> list[dict[str, Any]]:
    """Return reports, the last to arrive first."""
    start = """MATCH (r:Report) USING INDEX r:Report(ingested_at) WHERE r.ingested_at IS NOT NULL
        AND ($network IS NULL OR EXISTS { (r)-[:FILED_IN]->(n) WHERE n.name = $network })"""
    filed = "MATCH (n:Network {name: $network}) RETURN COUNT { (n)<-[:FILED_IN]-() }"
    if network is not None and tx.value(filed, network=network) <= SORTED_AT_MOST:
        start = "MATCH (:Network {name: $network})<-[:FILED_IN]-(r)"
    found = tx.column(
        f"""{start} WITH r ORDER BY r.ingested_at DESC SKIP $skip LIMIT $limit
        RETURN r {{{_REPORT}, opening: left(r.text, $opening)}}""",
        network=network,
        skip=skip,
        limit=limit,
        opening=OPENING,
    )
    return [_with_times(each) for each in found]


def report(tx: Transaction, id: str, start: int, size: int) -> dict[str, Any] | None:
    """Return a report with some of its text, and the sentences that lie in that."""
    found = tx.value(
        f"""MATCH (r:Report {{id: $id}})
        RETURN r {{{_REPORT}, opening: left(r.text, $opening),
            text: substring(r.text, $start, $size), characters: size(r.text),
            answers: [(r)-[m:{ANSWERS}]->(x) | [toLower(type(m)), x.name]],
            quoted: COLLECT {{ MATCH (r)<-[q:QUOTES]-(e)
                WHERE q.end > $start AND q.start < $start + $size
                RETURN {{evidence: e.id, start: q.start, end: q.end, retracted: e:Retracted,
                    leanings: [(e)-[b:BEARS_ON]->(:Hypothesis) | [b.belief, b.disbelief]],
                    marks: [(e)-[m:{ANSWERS}]->() WHERE m.start IS NOT NULL
                        | [m.start, m.end, toLower(type(m))]]}} ORDER BY q.start }}}}""",
        id=id,
        start=start,
        size=size,
        opening=OPENING,
    )
    return found and _with_times(found)


def _with_times(found: dict[str, Any]) -> dict[str, Any]:
    return {key: native(value) for key, value in found.items()}


def sources(tx: Transaction, containing: str, skip: int, limit: int) -> list[dict[str, Any]]:
    """A node knows how many relationships it has, so none is followed."""
    return tx.column(
        """MATCH (s:Source) WHERE s.id >= '' AND toLower(s.id) CONTAINS toLower($containing)
        WITH s ORDER BY s.id SKIP $skip LIMIT $limit
        RETURN s {.id, reliability: toFloatOrNull(s.reliability), .grade,
            supplied: COUNT { (s)<-[:FROM]-() }}""",
        containing=containing,
        skip=skip,
        limit=limit,
    )
