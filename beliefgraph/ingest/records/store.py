"""The Cypher behind records: finding, sharing, retracting and removing them."""

from collections.abc import Sequence
from typing import Any

from beliefgraph.ingest.records.drafts import Kind
from beliefgraph.language.claims import QUESTIONS
from beliefgraph.reasoning.belief.store import RECORD_BY_ID
from beliefgraph.schema.transaction import Lookup, Transaction, lookup, native

ANSWERS = "|".join(question.upper() for question in QUESTIONS)
_NETWORK = "MATCH (n:Network {name: $network})"

JUDGED = Kind(
    "Evidence",
    """FOREACH (h IN hypotheses[place[0]] |
        CREATE (e)-[:BEARS_ON {belief: place[1], disbelief: place[2], voice: place[3]}]->(h))""",
    """CALL () { UNWIND $hypotheses AS id MATCH (h:Hypothesis {network: $network, id: id})
        USING INDEX h:Hypothesis(network, id)
        RETURN collect(h) AS hypotheses }""",
)
ANSWERED = Kind(
    "Evidence",
    "CREATE (e)-[:IN_NETWORK {network: $network, read_at: 0, named: place[0]}]->(n)",
    _NETWORK,
)
REPORT = Kind("Report:UnsplitReport", "CREATE (e)-[:FILED_IN {named: place[0]}]->(n)", _NETWORK)


def known(ids: Sequence[str]) -> Lookup:
    """For each id in use: its digest, whether it is retracted, and the networks that hold it."""
    return lookup(
        f"""UNWIND $ids AS id {RECORD_BY_ID}
        RETURN [id, e.digest, e.retracted_at IS NOT NULL,
            [(e)-[:BEARS_ON|BORE_ON|IN_NETWORK|FILED_IN]->(x) | coalesce(x.network, x.name)]]""",
        ids=ids,
    )


def write_count(tx: Transaction) -> int:
    count: int = tx.value("MATCH (s:BeliefGraphStore) RETURN s.writes")
    return count


def contents(tx: Transaction, ids: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Return stored records, by id, with the fields that a record of the input would have."""
    rows = tx.rows(
        f"""UNWIND $ids AS id {RECORD_BY_ID}
        RETURN id, properties(e), head([(e)-[:FROM]->(s) | s.id]),
            head([(e)-[b:BEARS_ON|BORE_ON]->(h) WHERE b.model IS NULL
                | {{hypothesis: h.id, belief: b.belief, disbelief: b.disbelief}}]
              + [(e)-[m:FILED_IN|IN_NETWORK]->() | {{hypothesis: m.named}}]),
            CASE WHEN e:Report THEN [] ELSE
                [(e)-[m:{ANSWERS}]->(x) | [toLower(type(m)), coalesce(m.name, x.name)]] END""",
        ids=ids,
    )
    found = {}
    for id, properties, source, placing, answers in rows:
        content = (placing or {}) | {"source": source}
        content |= {key: native(value) for key, value in properties.items() if key != "sketch"}
        for question, name in answers:
            content.setdefault(question, []).append(name)
        found[id] = {key: value for key, value in content.items() if value is not None}
    return found


def share_judged(tx: Transaction, network: str, rows: Sequence[Sequence[Any]]) -> None:
    """Make evidence bear on another network. A row is an id, a hypothesis and two numbers."""
    tx.queue(
        """UNWIND $rows AS row MATCH (e:Evidence {id: row[0]})
        MATCH (h:Hypothesis {network: $network, id: row[1]})
        USING INDEX h:Hypothesis(network, id)
        CREATE (e)-[:BEARS_ON {belief: row[2], disbelief: row[3], filed_at: $now}]->(h)""",
        network=network,
        now=tx.now,
        rows=rows,
    )


def share_texts(tx: Transaction, network: str, rows: Sequence[Sequence[Any]]) -> None:
    """Have another network read stored reports or answers. A row is an id and a hypothesis."""
    tx.queue(
        f"""{_NETWORK} UNWIND $rows AS row
        CALL (n, row) {{ MATCH (r:Report {{id: row[0]}})
            CREATE (r)-[:FILED_IN {{named: row[1]}}]->(n) }}
        CALL (row) {{
            MATCH (:Report {{id: row[0]}})<-[:QUOTES]-(e) RETURN e
            UNION ALL MATCH (e:Evidence {{id: row[0]}}) RETURN e }}
        CREATE (e)-[:IN_NETWORK {{network: $network, named: row[1], filed_at: $now,
            read_at: CASE WHEN e:Evidence THEN 0 END}}]->(n)""",
        network=network,
        now=tx.now,
        rows=rows,
    )


def resolve(tx: Transaction, ids: Sequence[str]) -> dict[str, list[tuple[str, bool]]]:
    """Return the evidence that each id stands for, and whether it is retracted.

    A report's id stands for its sentences.
    """
    rows = tx.value(
        f"""UNWIND $ids AS id {RECORD_BY_ID}
        RETURN collect([id, [each IN CASE WHEN e:Report THEN [(e)<-[:QUOTES]-(s) | s] ELSE [e] END
            | [each.id, each:Retracted]]])""",
        ids=ids,
    )
    return {id: [tuple(each) for each in evidence] for id, evidence in rows}


def set_reports_retracted(tx: Transaction, ids: Sequence[str], retracted: bool) -> None:
    tx.queue(
        """UNWIND $ids AS id MATCH (r:Report {id: id})
        SET r.retracted_at = $at, r.retracted_by = $by REMOVE r:UnsplitReport
        WITH r WHERE $at IS NULL AND r.read_to IS NOT NULL SET r:UnsplitReport""",
        ids=ids,
        at=tx.now if retracted else None,
        by=tx.author if retracted else None,
    )


def retract(tx: Transaction, ids: Sequence[str]) -> None:
    """Take evidence out of sight of every query for `Evidence` or `BEARS_ON`, and keep it."""
    tx.run(
        """UNWIND $ids AS id MATCH (e:Evidence {id: id})
        SET e:Retracted, e.retracted_at = $now, e.retracted_by = $author REMOVE e:Evidence
        FOREACH (m IN [(e)-[m:IN_NETWORK]->() | m] | SET m.paused_at = m.read_at REMOVE m.read_at)
        WITH e MATCH (e)-[b:BEARS_ON]->(h)
        CREATE (e)-[kept:BORE_ON]->(h) SET kept = properties(b) REMOVE kept.voice DELETE b""",
        ids=ids,
        now=tx.now,
        author=tx.author,
    )


def reinstate(tx: Transaction, ids: Sequence[str]) -> None:
    tx.run(
        """UNWIND $ids AS id MATCH (e:Retracted {id: id})
        SET e:Evidence REMOVE e:Retracted, e.retracted_at, e.retracted_by
        FOREACH (m IN [(e)-[m:IN_NETWORK]->() | m] |
            SET m.read_at = coalesce(m.paused_at, 0) REMOVE m.paused_at)
        WITH e MATCH (e)-[kept:BORE_ON]->(h)
        CREATE (e)-[b:BEARS_ON]->(h) SET b = properties(kept) DELETE kept""",
        ids=ids,
    )


def remove(tx: Transaction, ids: Sequence[str], rated_sources_too: bool = False) -> None:
    """Delete evidence or reports, and whatever only they referred to."""
    tx.run(
        f"""UNWIND $ids AS id {RECORD_BY_ID}
        WITH e, [(e)-[:{ANSWERS}|FROM|EMBEDDED_AS|ATTRIBUTED_TO]->(x) | x] AS referred
        FOREACH (c IN [(e)<-[:CORRECTS]-(c) | c] | DETACH DELETE c)
        DETACH DELETE e
        WITH referred UNWIND referred AS x WITH DISTINCT x
        WHERE NOT EXISTS {{ (x)<--() }}
            AND ($rated OR coalesce(x.reliability, x.cover_name) IS NULL)
        DETACH DELETE x""",
        ids=ids,
        rated=rated_sources_too,
    )


def holdings(tx: Transaction, network: str) -> dict[str, Any] | None:
    """Return whether a network is fiction, and whether it holds anything that would be lost."""
    found: dict[str, Any] | None = tx.value(
        f"""{_NETWORK} RETURN n {{.fiction, holds: EXISTS {{ (n)<-[:IN_NETWORK|FILED_IN]-() }}
            OR EXISTS {{ (:RuleSet|CourseOfAction|StoredPlan {{network: n.name}}) }}
            OR EXISTS {{ (:Hypothesis {{network: n.name}})<-[b:BEARS_ON|BORE_ON]-()
                WHERE b.silence IS NULL }}
            OR EXISTS {{ (:RetiredHypothesis {{network: n.name}})<-[:BEARS_ON|BORE_ON]-() }}}}""",
        network=network,
    )
    return found


def hide_network(tx: Transaction, network: str) -> None:
    """Take a network out of sight at once, however much it holds. Its name is free again."""
    tx.run(
        f"""{_NETWORK} SET n:DeletedNetwork, n.was = n.name, n.name = 'deleted/' + n.stamp
        REMOVE n:Network
        WITH n
        CALL (n) {{ MATCH (h:Hypothesis {{network: $network}}) SET h:RetiredHypothesis
            REMOVE h:Hypothesis }}
        CALL (n) {{ MATCH (h:RetiredHypothesis {{network: $network}}) SET h.network = n.name }}
        CALL (n) {{ MATCH (c:Correction {{network: $network}}) DETACH DELETE c }}
        CALL (n) {{ MATCH (v:StatementVectors {{network: $network}}) DELETE v }}
        CALL (n) {{ MATCH (a:Alert {{network: $network}}) DETACH DELETE a }}
        CALL (n) {{ MATCH (w:Watch {{network: $network}})
            CALL (w) {{ MATCH (r:Receipt {{watch: w.name}}) DELETE r }} DELETE w }}
        CALL (n) {{ MATCH (c:CourseOfAction {{network: $network}}) DETACH DELETE c }}
        CALL (n) {{ MATCH (p:StoredPlan {{network: $network}})
            FOREACH (r IN [(p)<-[:REPORTS_ON]-(r) | r] | DETACH DELETE r) DETACH DELETE p }}
        CALL (n) {{ MATCH (s:RuleSet {{network: $network}})
            FOREACH (x IN [(s)<-[:CONCLUDED_BY|RUN_OF]-(x) | x] | DETACH DELETE x) DELETE s }}
        CALL (n) {{ MATCH (p:Proposal {{network: $network}}) DETACH DELETE p }}
        CALL (n) {{ MATCH (m:Mining {{network: $network}})
            FOREACH (p IN [(m)<-[:FOUND_BY]-(p) | p] | DETACH DELETE p) DELETE m }}
        CALL (n) {{ MATCH (v:NetworkVersion) WHERE v.network = $network AND v.version > 0
            DELETE v }}""",
        network=network,
    )


def is_hidden(tx: Transaction, network: str) -> bool:
    return bool(tx.value("MATCH (n:DeletedNetwork {was: $network}) RETURN true", network=network))


def hidden_networks(tx: Transaction) -> list[tuple[str, bool]]:
    return [
        (row[0], row[1]) for row in tx.rows("MATCH (n:DeletedNetwork) RETURN n.name, n.fiction")
    ]


def release(tx: Transaction, hidden: str, limit: int) -> list[tuple[str, bool, bool]]:
    """Cut some of what a hidden network holds loose from it.

    Return each id, whether it is a report's, and whether no network holds it any longer.
    """
    rows = tx.value(
        """CALL () {
            MATCH (:RetiredHypothesis {network: $hidden})<-[r:BEARS_ON|BORE_ON]-(e) RETURN r, e
            UNION ALL MATCH (:DeletedNetwork {name: $hidden})<-[r:IN_NETWORK]-(e) RETURN r, e
            UNION ALL MATCH (:DeletedNetwork {name: $hidden})<-[r:FILED_IN]-(e) RETURN r, e }
        WITH r, e LIMIT $limit DELETE r
        WITH DISTINCT e RETURN collect([
            e.id, e:Report, NOT EXISTS { (e)-[:BEARS_ON|BORE_ON|IN_NETWORK|FILED_IN]->() }])""",
        hidden=hidden,
        limit=limit,
    )
    return [tuple(row) for row in rows]


def drop_hidden(tx: Transaction, hidden: str) -> None:
    tx.run(
        """MATCH (n:DeletedNetwork {name: $hidden})
        CALL (n) { MATCH (h:RetiredHypothesis {network: n.name}) DETACH DELETE h }
        DETACH DELETE n""",
        hidden=hidden,
    )
    remove_leftovers(tx)


def remove_leftovers(tx: Transaction) -> None:
    """Delete the patterns and speakers that came only from evidence which is gone."""
    # A pattern names answers, so it goes with the last of the evidence that gave them.
    tx.run(
        """MATCH (:Mining {kind: 'evidence'})<-[:FOUND_BY]-(p)
        WHERE NOT EXISTS { (p)-[:COVERS]->() } DETACH DELETE p"""
    )
    tx.run(
        """CALL () {
            MATCH (r:Report) RETURN r.group_origin AS origin
            UNION MATCH (s:Speaker) WHERE EXISTS { (s)<--() } RETURN s.origin AS origin }
        WITH collect(origin) AS used MATCH (s:Speaker)
        WHERE NOT s.origin IN used AND NOT EXISTS { (:Source {id: s.name}) } DETACH DELETE s"""
    )
