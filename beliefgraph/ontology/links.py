"""The Cypher that ties ontologies to the rest of the graph: entities, and hypotheses."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from beliefgraph.schema.transaction import Transaction

_IN_FICTION = "EXISTS { (x)<--()-[:IN_NETWORK|FILED_IN]->(:Network {fiction: true}) }"
_IS_TIME = "NOT EXISTS { (x)<-[:WHO|WHAT|WHERE|WHY|HOW]-() }"


class Entity(NamedTuple):
    """An entity that is to be linked."""

    key: str
    name: str
    fiction: bool
    is_time: bool


class Link(NamedTuple):
    """An entity's link to a concept."""

    key: str
    iri: str
    by: str
    score: float
    ontology: str


def entity_keys(tx: Transaction, stems: list[str] | None, labels: list[str]) -> list[str]:
    """Return all entities, or those with a stem in their name or a link to a label."""
    keys: list[str] = tx.value(
        """MATCH (x:Entity) WHERE $stems IS NULL
            OR any(stem IN $stems WHERE toLower(x.name) CONTAINS stem)
            OR EXISTS { (x)-[:INSTANCE_OF]->(c) WHERE c.label IN $labels }
        RETURN collect(x.key)""",
        stems=stems,
        labels=labels,
    )
    return keys


def entities(tx: Transaction, keys: Sequence[str], linked_too: bool, fiction: bool) -> list[Entity]:
    """Return some entities. Whether fiction mentions each is looked up only if asked for."""
    rows = tx.value(
        f"""UNWIND $keys AS key MATCH (x:Entity {{key: key}})
        WHERE $linked_too OR NOT EXISTS {{ (x)-[:INSTANCE_OF]->() }}
        RETURN collect(DISTINCT [key, x.name,
            {_IN_FICTION if fiction else "false"}, {_IS_TIME}])""",
        keys=keys,
        linked_too=linked_too,
    )
    return [Entity(*row) for row in rows]


def awaiting_meaning(tx: Transaction, limit: int) -> list[Entity]:
    """Return entities that no name fitted, and whose meaning has not been compared."""
    rows = tx.rows(
        f"MATCH (x:UnlinkedEntity) RETURN x.key, x.name, {_IN_FICTION}, false LIMIT $limit",
        limit=limit,
    )
    return [Entity(*row) for row in rows]


def replace(
    tx: Transaction, keys: Sequence[str], links: Sequence[Link], awaiting: Sequence[str]
) -> None:
    """Replace the links of some entities. Those that a user made with Cypher stay."""
    tx.queue(
        """UNWIND $keys AS key MATCH (x:Entity {key: key}) REMOVE x:UnlinkedEntity
        WITH x MATCH (x)-[r:INSTANCE_OF]->() WHERE r.by IS NOT NULL DELETE r""",
        keys=keys,
    )
    tx.queue(
        """UNWIND $rows AS row MATCH (x:Entity {key: row[0]}), (c:Concept {iri: row[1]})
        CREATE (x)-[:INSTANCE_OF {by: row[2], score: row[3], ontology: row[4]}]->(c)""",
        rows=[tuple(link) for link in links],
    )
    tx.queue("UNWIND $keys AS key MATCH (x:Entity {key: key}) SET x:UnlinkedEntity", keys=awaiting)


def summary(tx: Transaction, name: str, limit: int) -> tuple[dict[str, int], list[dict[str, Any]]]:
    """Return how many entities are linked in each way, and the links of the most mentioned."""
    match = "MATCH (x:Entity)-[r:INSTANCE_OF]->(c:Concept) WHERE $name IN c.ontologies + r.ontology"
    counts = tx.rows(f"{match} AND r.by IS NOT NULL RETURN r.by, count(DISTINCT x)", name=name)
    rows = tx.column(
        f"""{match} AND r.by IS NOT NULL
        RETURN r {{.by, .score, entity: x.name, iri: c.iri, label: c.label}}
        ORDER BY COUNT {{ (x)<--() }} DESC, x.name LIMIT $limit""",
        name=name,
        limit=limit,
    )
    return {row[0]: row[1] for row in counts}, rows


def hypothesis_concepts(tx: Transaction, fiction_only: bool) -> list[tuple[str, str, list[str]]]:
    """Return the network, id and concepts of each hypothesis that names any."""
    rows = tx.rows(
        """MATCH (n:Network) WHERE n.fiction OR NOT $fiction_only
        MATCH (h:Hypothesis {network: n.name}) WHERE size(h.concepts) > 0
        RETURN h.network, h.id, h.concepts""",
        fiction_only=fiction_only,
    )
    return [(row[0], row[1], row[2]) for row in rows]


def is_fiction(tx: Transaction, network: str) -> bool:
    """Say whether a network may use the ontologies that come with fiction."""
    return bool(tx.value("MATCH (n:Network {name: $name}) RETURN n.fiction", name=network))


def has_fiction(tx: Transaction) -> bool:
    """Say whether any network is fiction."""
    return bool(tx.value("RETURN EXISTS { (:Network {fiction: true}) }"))


def read_again(tx: Transaction, hypotheses: dict[str, list[str]]) -> None:
    """Have stored text routed again to some hypotheses, given by network."""
    tx.queue(
        """UNWIND keys($hypotheses) AS name MATCH (n:Network {name: name})
        SET n.topics_version = n.topics_version + 1, n.stamp = randomUUID()
        WITH n MATCH (h:Hypothesis {network: n.name}) WHERE h.id IN $hypotheses[n.name]
        SET h.changed_in = n.topics_version""",
        hypotheses=hypotheses,
    )
