"""The Cypher behind beliefs: networks' shapes, the bearings on hypotheses, and the stored sums."""

from collections.abc import Sequence
from typing import Any

from beliefgraph.schema.times import cypher_micros, cypher_time
from beliefgraph.schema.transaction import Lookup, Transaction, lookup


def hypothesis(variable: str, id: str, network: str = "$network") -> str:
    """Return Cypher that finds one hypothesis by its key.

    Unhinted, a plan made while the store was small scans the whole network for each row.
    """
    return (
        f"MATCH ({variable}:Hypothesis {{network: {network}, id: {id}}})"
        f" USING INDEX {variable}:Hypothesis(network, id)"
    )


def by_id(*labels: str) -> str:
    """Return Cypher that finds, as `e`, whichever node under these labels has the key `id`."""
    found = (f"MATCH (e:{label} {{id: id}}) RETURN e" for label in labels)
    return f"CALL (id) {{ {' UNION ALL '.join(found)} }}"


EVIDENCE_BY_ID = by_id("Evidence", "Retracted")
RECORD_BY_ID = by_id("Evidence", "Retracted", "Report")
NETWORK_EVIDENCE = """CALL () {
    MATCH (:Network {name: $network})<-[:IN_NETWORK]-(e:Evidence) RETURN e
    UNION MATCH (t:Hypothesis {network: $network}) CALL (t) {
        MATCH (t)<-[:BEARS_ON]-(e) RETURN e } RETURN e } WITH e"""
"""Streams each piece once, as `e`, and reads no other network's."""
_HYPOTHESES = f"UNWIND $ids AS id {hypothesis('h', 'id')}"


def _number(value: str, missing: float) -> str:
    """Whatever a user's own Cypher has left that is no number comes out as an invalid one."""
    number = f"coalesce(toFloat({value}), {missing})"
    return f"CASE WHEN {value} IS :: INTEGER | FLOAT THEN {number} ELSE 9.0 END"


# In the order of `Bearings`. collect() drops nulls, so no column may hold one.
BEARING_COLUMNS = f"""
    OPTIONAL MATCH (e)-[:FROM]->(s:Source)
    WITH h, b, e, s, coalesce(toStringOrNull(e.id), elementId(e)) AS id
    RETURN [
        collect(h.id), collect(id), collect(coalesce(toStringOrNull(e.origin), id)),
        collect({_number("b.belief", 0.0)}), collect({_number("b.disbelief", 0.0)}),
        collect({_number("s.reliability", -1.0)}), collect(b.model IS NOT NULL),
        collect(coalesce({cypher_micros("e.time")}, 0)),
        collect(b.supersedes IS NOT NULL), collect(coalesce(b.voice, 0))]"""


def network_names(tx: Transaction) -> list[str]:
    return tx.column("MATCH (n:Network) RETURN n.name ORDER BY n.name")


def stamp(network: str) -> Lookup:
    """A value that changes whenever the network does."""
    return lookup("MATCH (n:Network {name: $network}) RETURN n.stamp", network=network)


def restamp(tx: Transaction, network: str) -> None:
    tx.queue("MATCH (n:Network {name: $network}) SET n.stamp = randomUUID()", network=network)


def set_watcher(tx: Transaction, network: str, name: str, watching: bool) -> None:
    tx.queue(
        """MATCH (n:Network {name: $network})
        WITH n, coalesce(n.watchers, []) AS names WHERE ($name IN names) <> $watching
        SET n.stamp = randomUUID(), n.watchers =
            CASE WHEN $watching THEN names + $name ELSE [each IN names WHERE each <> $name] END""",
        network=network,
        name=name,
        watching=watching,
    )


def structure(network: str) -> Lookup:
    return lookup(
        """MATCH (n:Network {name: $network})
        RETURN n {.name, .stamp, .unrated_reliability, .topics_version, .watchers,
            hypotheses: COLLECT {
                MATCH (h:Hypothesis {network: n.name})
                WITH h ORDER BY h.implied DESC, h.position, h.id
                RETURN h {.id, .statement, .combine, .half_life_seconds, .period, .examples,
                          .concepts, .changed_in, .alerts, .responses, .tlp,
                          .frame, .among, .implied, .expected_by} },
            links: COLLECT {
                MATCH (a:Hypothesis {network: n.name})-[l:INDICATES]->(b:Hypothesis)
                WHERE b.network = n.name RETURN [a.id, b.id, l.if_true, l.if_false] }}""",
        network=network,
    )


def add_groups(tx: Transaction, network: str, groups: Sequence[dict[str, Any]]) -> None:
    tx.queue(
        "UNWIND $groups AS given CREATE (h:Hypothesis {network: $network}) SET h += given",
        network=network,
        groups=groups,
    )
    restamp(tx, network)


def bearings_on(network: str, ids: Sequence[str]) -> Lookup:
    """Every bearing on these hypotheses."""
    return lookup(
        f"{_HYPOTHESES} MATCH (h)<-[b:BEARS_ON]-(e:Evidence) {BEARING_COLUMNS}",
        network=network,
        ids=ids,
    )


def bearings_of(network: str, evidence: Sequence[str]) -> Lookup:
    """Every bearing of this evidence, within one network."""
    return lookup(
        f"""UNWIND $evidence AS wanted MATCH (e:Evidence {{id: wanted}})
        WITH e MATCH (e)-[b:BEARS_ON]->(h) WHERE h.network = $network AND 'Hypothesis' IN labels(h)
        {BEARING_COLUMNS}""",
        network=network,
        evidence=evidence,
    )


def speakers(network: str, voices: Sequence[int], origins: Sequence[str]) -> Lookup:
    """The bearings marked with these voices, and those of evidence that is its own origin."""
    return lookup(
        f"""CALL () {{
            MATCH ()-[any:BEARS_ON]->() USING INDEX any:BEARS_ON(voice)
            WHERE any.voice IS NOT NULL WITH any LIMIT 1
            UNWIND $voices AS voice MATCH (e)-[b:BEARS_ON]->(h) USING INDEX b:BEARS_ON(voice)
            WHERE b.voice = voice RETURN e, b, h
            UNION ALL
            UNWIND $origins AS origin MATCH (e:Evidence {{id: origin}}) WHERE e.origin = origin
            MATCH (e)-[b:BEARS_ON]->(h) RETURN e, b, h }}
        WITH e, b, h WHERE h.network = $network AND h:Hypothesis AND e:Evidence
        {BEARING_COLUMNS}""",
        network=network,
        voices=voices,
        origins=origins,
    )


def mark(tx: Transaction, network: str, marks: Sequence[tuple[str, str, int | None]]) -> None:
    """Set or clear the voice on bearings, each given by its evidence and hypothesis."""
    if marks:
        tx.queue(
            """UNWIND $marks AS mark MATCH (e:Evidence {id: mark[0]})-[b:BEARS_ON]->(h)
            WHERE h.id = mark[1] AND h.network = $network SET b.voice = mark[2]""",
            network=network,
            marks=marks,
        )


def states(network: str, ids: Sequence[str]) -> Lookup:
    """For each hypothesis: its id, the fields of `Own`, and its fused weights and their error."""
    return lookup(
        f"""{_HYPOTHESES} RETURN [h.id,
            [coalesce(h.own_for, 0.0), coalesce(h.own_against, 0.0), coalesce(h.origins, 0),
             h.sole_origin, coalesce(h.rated, false), coalesce(h.evidence_count, 0),
             coalesce({cypher_micros("h.counted_at")}, 0), {cypher_micros("h.due_at")}],
            [coalesce(h.weight_for, 0.0), coalesce(h.weight_against, 0.0),
             coalesce(h.error, 0.0)]]""",
        network=network,
        ids=ids,
    )


def weights(network: str, ids: Sequence[str]) -> Lookup:
    """For each hypothesis in order: its own weights, then its fused ones."""
    return lookup(
        f"""{_HYPOTHESES} RETURN [coalesce(h.own_for, 0.0), coalesce(h.own_against, 0.0),
            coalesce(h.weight_for, 0.0), coalesce(h.weight_against, 0.0)]""",
        network=network,
        ids=ids,
    )


def set_numbers(tx: Transaction, network: str, rows: list[list[Any]], now: int) -> None:
    """Each row holds an id, properties and, if its evidence was counted now, true and `due_at`."""
    tx.queue(
        f"""WITH {cypher_time("$now")} AS now UNWIND $rows AS row {hypothesis("h", "row[0]")}
        FOREACH (was IN nullIf(h.verdict, row[1].verdict) |
            SET h.verdict_was = was, h.verdict_since = now)
        SET h += row[1], h.assessed_at = now
        FOREACH (_ IN row[2] | SET h.counted_at = now, h.due_at = {cypher_time("row[3]")})""",
        network=network,
        rows=rows,
        now=now,
    )


def stored_numbers(tx: Transaction, network: str) -> dict[str, dict[str, Any]]:
    """Return each hypothesis's properties just as they are stored."""
    rows = tx.rows(
        f"""MATCH (h:Hypothesis {{network: $network}}) RETURN h.id,
        h {{.*, counted_at: {cypher_micros("h.counted_at")},
            due_at: {cypher_micros("h.due_at")}}}""",
        network=network,
    )
    return {row[0]: row[1] for row in rows}


def evidence_counts(tx: Transaction, network: str) -> dict[str, int]:
    rows = tx.rows(
        "MATCH (h:Hypothesis {network: $network}) RETURN h.id, COUNT { (h)<-[:BEARS_ON]-() }",
        network=network,
    )
    return {row[0]: row[1] for row in rows}


def clear_numbers(tx: Transaction, network: str) -> None:
    """Forget the stored sums, which a user's own Cypher may have left as anything at all."""
    tx.queue(
        """MATCH (h:Hypothesis {network: $network})
        SET h.evidence_count = COUNT { (h)<-[:BEARS_ON]-() }
        REMOVE h.own_for, h.own_against, h.origins, h.weight_for, h.weight_against, h.error""",
        network=network,
    )


def unread(network: str) -> Lookup:
    """How many sentences wait to be read, and how many reports wait to be split."""
    return lookup(
        """MATCH (n:Network {name: $network}) RETURN COUNT {
            MATCH ()-[m:IN_NETWORK]->(:Network) USING INDEX m:IN_NETWORK(network, read_at)
            WHERE m.network = n.name AND m.read_at < n.topics_version
        } + COUNT { MATCH (r:UnsplitReport) WHERE (r)-[:FILED_IN]->(n) }""",
        network=network,
    )


def quotations(
    tx: Transaction, network: str, pairs: Sequence[Sequence[str]]
) -> list[dict[str, Any]]:
    """Describe bearings, each given by its evidence and hypothesis, in order."""
    return tx.column(
        """UNWIND $pairs AS pair
        RETURN coalesce(head(COLLECT {
            MATCH (e:Evidence {id: pair[0]})-[b:BEARS_ON]->(h)
            WHERE h.id = pair[1] AND h.network = $network
            OPTIONAL MATCH (e)-[:FROM]->(s:Source)
            OPTIONAL MATCH (e)-[q:QUOTES]->(r:Report)
            RETURN b {.distance, .hedge, .model, .note, .path, .yields_to, .corrected_by,
                text: toStringOrNull(e.text), undated: e.undated, source: s.id,
                report: r.id, file: r.file,
                title: coalesce(r.title, e.title), start: q.start, end: q.end}
        }), {})""",
        network=network,
        pairs=pairs,
    )


def shared_claims(tx: Transaction, network: str) -> list[list[Any]]:
    """Return each piece of evidence that was read as bearing on several hypotheses, or once was."""
    rows = tx.rows(
        """CALL () { MATCH (:Network {name: $network})<-[:IN_NETWORK]-(e:Evidence) RETURN e
            UNION MATCH (:Correction)-[:CORRECTS]->(e:Evidence) RETURN e }
        MATCH (e)-[b:BEARS_ON]->(h)
        WHERE h.network = $network AND 'Hypothesis' IN labels(h) AND b.model IS NOT NULL
        WITH e, collect([h.id, b.distance, b.read_belief + b.read_disbelief > 0,
                         b.corrected_by IS NOT NULL, b.yields_to]) AS bearings
        WHERE size(bearings) > 1 OR bearings[0][4] IS NOT NULL RETURN e.id, bearings""",
        network=network,
    )
    return [list(row) for row in rows]


def set_yields(tx: Transaction, network: str, rows: Sequence[tuple[str, str, str | None]]) -> None:
    """Give bearings their weight, or take it away in favour of another hypothesis."""
    if rows:
        tx.queue(
            """UNWIND $rows AS row MATCH (e:Evidence {id: row[0]})-[b:BEARS_ON]->(h)
            WHERE h.id = row[1] AND h.network = $network
            SET b.yields_to = row[2],
                b.belief = CASE WHEN row[2] IS NULL THEN b.read_belief ELSE 0.0 END,
                b.disbelief = CASE WHEN row[2] IS NULL THEN b.read_disbelief ELSE 0.0 END""",
            network=network,
            rows=rows,
        )


def hypotheses_under(tx: Transaction, evidence: Sequence[str]) -> list[tuple[str, str]]:
    """Return the network and id of each hypothesis that this evidence bears on."""
    rows = tx.rows(
        """UNWIND $evidence AS id MATCH (:Evidence {id: id})-[:BEARS_ON]->(h:Hypothesis)
        RETURN DISTINCT h.network, h.id""",
        evidence=evidence,
    )
    return [(row[0], row[1]) for row in rows]


def hypotheses_under_source(tx: Transaction, source: str) -> list[tuple[str, str]]:
    """Return the network and id of each hypothesis that a source's evidence bears on."""
    rows = tx.rows(
        """MATCH (:Source {id: $source})<-[:FROM]-(:Evidence)-[:BEARS_ON]->(h:Hypothesis)
        RETURN DISTINCT h.network, h.id""",
        source=source,
    )
    return [(row[0], row[1]) for row in rows]


def sources(tx: Transaction, id: str | None = None) -> list[dict[str, Any]]:
    return tx.column(
        f"""MATCH (s:Source {"" if id is None else "{id: $id}"}) WITH s ORDER BY s.id
        RETURN s {{.id, .reliability, .grade, evidence: COUNT {{ (s)<-[:FROM]-(:Evidence) }}}}""",
        id=id,
    )


def ratings(ids: Sequence[str]) -> Lookup:
    """Each of these sources that is stored, with its reliability as `Bearings` holds it."""
    return lookup(
        f"""UNWIND $ids AS id MATCH (s:Source {{id: id}})
        RETURN [id, {_number("s.reliability", -1.0)}]""",
        ids=ids,
    )


def rate(tx: Transaction, id: str, reliability: float | None, grade: str | None) -> None:
    tx.queue(
        "MERGE (s:Source {id: $id}) SET s.reliability = $reliability, s.grade = $grade",
        id=id,
        reliability=reliability,
        grade=grade,
    )
