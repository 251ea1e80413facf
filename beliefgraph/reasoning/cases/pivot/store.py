"""The Cypher that reads a network's evidence for a pivot."""

from collections.abc import Sequence
from typing import Any

from beliefgraph.language.claims import QUESTIONS
from beliefgraph.reasoning.belief.store import NETWORK_EVIDENCE
from beliefgraph.schema.times import cypher_micros
from beliefgraph.schema.transaction import Transaction

OF_BEARING = {
    "hypothesis": "coalesce(endNode(b).id, '(none of the above)')",
    "stance": """CASE WHEN b.belief > b.disbelief THEN 'for'
        WHEN b.belief < b.disbelief THEN 'against' ELSE 'neither' END""",
    "belief": "b.belief",
    "disbelief": "b.disbelief",
}
FIELDS = {
    **OF_BEARING,
    "source": "head([(e)-[:FROM]->(s:Source) | s.id])",
    "reliability": "head([(e)-[:FROM]->(s:Source) | s.reliability])",
    **{name: f"[(e)-[:{name.upper()}]->(x:Entity) | x.name]" for name in QUESTIONS},
}


def survey(tx: Transaction, network: str) -> tuple[int, list[str]]:
    """Return how much evidence a network has, and the properties of any of it."""
    count, keys = tx.rows(
        f"{NETWORK_EVIDENCE} UNWIND keys(e) AS key RETURN count(DISTINCT e), collect(DISTINCT key)",
        network=network,
    )[0]
    return count, keys


def facts(tx: Transaction, network: str, names: Sequence[str]) -> list[list[Any]]:
    """Return a column of ids and one for each field, for the evidence on each hypothesis.

    A time comes as a map of its `micros`, since no property is a map.
    """
    fields = "".join(f", {FIELDS.get(name, f'e[$names[{n}]]')}" for n, name in enumerate(names))
    columns: list[list[Any]] = tx.value(
        f"""{NETWORK_EVIDENCE} OPTIONAL MATCH (e)-[b:BEARS_ON]->(:Hypothesis {{network: $network}})
        WITH collect([e.id{fields}]) AS facts
        RETURN [n IN range(0, size($names)) | [value IN [fact IN facts | fact[n]] |
            CASE WHEN value IS :: ZONED DATETIME NOT NULL
                THEN {{micros: {cypher_micros("value")}}} ELSE value END]]""",
        network=network,
        names=names,
    )
    return columns


def concepts(tx: Transaction, network: str) -> dict[str, list[str]]:
    """Return the concepts of each entity that a network's evidence names."""
    rows = tx.value(
        f"""{NETWORK_EVIDENCE} MATCH (e)-[:{"|".join(QUESTIONS).upper()}]->(x:Entity)
        WITH DISTINCT x MATCH (x)-[:INSTANCE_OF]->(c:Concept)
        WITH x.name AS name, collect(DISTINCT c.iri) AS iris RETURN collect([name, iris])""",
        network=network,
    )
    return dict(rows)
