"""The Cypher behind the ceiling and cover names."""

from collections.abc import Sequence

from beliefgraph.reasoning.belief.store import EVIDENCE_BY_ID
from beliefgraph.schema.transaction import Lookup, Transaction, lookup

# Whatever a record gave under these names is kept as it came: one value, or a list.
_MARKINGS = """[name IN ['tlp', 'markings'] | reduce(found = [],
    marked IN [e] + [(e)-[:QUOTES]->(r) | r] | found + coalesce(marked[name], []))]"""


def cover_names(everyone: bool) -> Lookup:
    """Each source's id and cover name: for those that have one, or for `everyone`."""
    wanted = "" if everyone else "WHERE s.cover_name IS NOT NULL"
    return lookup(f"MATCH (s:Source) {wanted} RETURN [s.id, s.cover_name]")


def set_cover_name(tx: Transaction, source: str, name: str | None) -> None:
    tx.queue("MERGE (s:Source {id: $id}) SET s.cover_name = $name", id=source, name=name)


def evidence(ids: Sequence[str]) -> Lookup:
    """What it takes to quote those of these items that still count."""
    return lookup(
        f"""UNWIND $ids AS id MATCH (e:Evidence {{id: id}})
        RETURN e {{.id, .time, .undated, text: toStringOrNull(e.text),
            origin: toStringOrNull(e.origin), speaker: toStringOrNull(e.speaker),
            source: head([(e)-[:FROM]->(s) | s.id]), marked: {_MARKINGS},
            title: toStringOrNull(coalesce(head([(e)-[:QUOTES]->(r) | r.title]), e.title))}}""",
        ids=ids,
    )


def markings_of(ids: Sequence[str]) -> Lookup:
    """For each item, retracted or not: the `tlp` and the `markings` on it and on its report."""
    return lookup(f"UNWIND $ids AS id {EVIDENCE_BY_ID} RETURN {_MARKINGS}", ids=ids)


def markings_in(network: str) -> Lookup:
    """The same for all the evidence on a network, with how many items are marked in each way."""
    return lookup(
        f"""MATCH (:Hypothesis {{network: $network}})<-[:BEARS_ON]-(e:Evidence)
        WITH e, {_MARKINGS} AS marked WHERE marked <> [[], []]
        WITH marked, count(DISTINCT e) AS items RETURN [marked, items]""",
        network=network,
    )


def marked_hypotheses() -> Lookup:
    """The network, id, statement and marking of every hypothesis that has a marking."""
    return lookup(
        """MATCH (h:Hypothesis) WHERE h.tlp IS NOT NULL
        RETURN [h.network, h.id, h.statement, h.tlp]"""
    )
