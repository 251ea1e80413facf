"""The Cypher behind the concept graph, which follows from the statements of every ontology.

There is one `Concept` for an IRI, however many ontologies speak of it.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from threading import Lock
from typing import Any

from beliefgraph.ontology.hierarchy import Concept, Hierarchy
from beliefgraph.ontology.terms import Term
from beliefgraph.ontology.vocabulary import local_name
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import Lookup, Transaction, lookup

ROWS_AT_ONCE = 10_000
HIERARCHIES_KEPT = 8

Said = Mapping[str, Sequence[tuple[str, Term]]]
"""For each node, what each ontology, by name, says of it."""

_ROW = """{iri: row[0], label: row[1], synonyms: row[2], definition: row[3], deprecated: row[4],
    codes: row[5], ontologies: row[6]}"""

_hierarchies: dict[tuple[Any, ...], Hierarchy] = {}
_loading = Lock()


def stamp() -> Lookup:
    """A value that changes with the concept graph, and is null while no ontology is stored."""
    return lookup("MATCH (s:BeliefGraphStore) RETURN s.ontologies")


def load_hierarchy(
    db: Database, ontologies: Collection[str] | None = None, fiction: bool = False
) -> Hierarchy:
    """Return the hierarchy of the named ontologies, or else of all that are not fiction."""
    return db.read(lambda tx: read_hierarchy(tx, ontologies, fiction))


def read_hierarchy(
    tx: Transaction, ontologies: Collection[str] | None = None, fiction: bool = False
) -> Hierarchy:
    """As `load_hierarchy`, in a transaction. It is read again only after a change."""
    now = tx.get(stamp())[0]
    key = (now, None if ontologies is None else frozenset(ontologies), fiction)
    with _loading:
        if key not in _hierarchies:
            for old in list(_hierarchies)[: 1 - HIERARCHIES_KEPT]:
                del _hierarchies[old]
            _hierarchies[key] = _read(tx, ontologies, fiction) if now else Hierarchy()
        return _hierarchies[key]


def _read(tx: Transaction, ontologies: Collection[str] | None, fiction: bool) -> Hierarchy:
    names = list(ontologies or ())
    if ontologies is None:
        names = tx.column(
            "MATCH (o:StoredOntology) WHERE $all OR NOT o.fiction RETURN o.name", all=fiction
        )
    ours = "any(name IN r.ontologies WHERE name IN $names)"
    edges = [
        f"COLLECT {{ MATCH (a:Concept)-[r:{kind}]->(b) WHERE {ours} RETURN [a.iri, b.iri] }}"
        for kind in ("SUBCLASS_OF", "EQUIVALENT_TO")
    ]
    concepts, subclasses, equivalents = tx.rows(
        f"""RETURN COLLECT {{ MATCH (c:Concept)
            WHERE any(name IN c.ontologies WHERE name IN $names) OR EXISTS {{
                (c)<-[r:SUBCLASS_OF|EQUIVALENT_TO|INSTANCE_OF]-() WHERE {ours} }}
            RETURN [c.iri, c.label, coalesce(c.synonyms, []), c.definition,
                c.deprecated IS NOT NULL, coalesce(c.codes, [])] }}, {", ".join(edges)}""",
        names=names,
    )[0]
    known = {row[0] for row in concepts}
    pairs = ([(a, b) for a, b in some if a in known] for some in (subclasses, equivalents))
    return Hierarchy((Concept(*row) for row in concepts), *pairs)


def project(tx: Transaction, said: Said, fiction: Collection[str]) -> set[str]:
    """Make the graph agree with what is said of some nodes.

    An ontology among `fiction` names a concept only if no other does.
    Return the concepts that were pointed to and may now be left over, for `sweep`.
    """
    concepts, individuals = [], []
    as_row = partial(_row, fiction)
    edges: dict[str, list[Any]] = {"SUBCLASS_OF": [], "EQUIVALENT_TO": [], "INSTANCE_OF": []}
    for node, accounts in said.items():
        is_concept = any(term.is_concept for _, term in accounts)
        if is_concept:
            concepts.append(as_row(node, accounts))
            edges["SUBCLASS_OF"] += _edges(node, [(o, t.parents) for o, t in accounts])
            edges["EQUIVALENT_TO"] += _edges(node, [(o, t.equivalents) for o, t in accounts])
        if any(term.types or "individual" in term.kinds for _, term in accounts):
            individuals.append(as_row(node, accounts))
            edges["INSTANCE_OF"] += _edges(node, [(o, t.types) for o, t in accounts])
    present, former, loose = _unlink(tx, [node[1:-1] for node in said])
    declared = {row[0] for row in concepts}
    implied = {edge[1] for some in edges.values() for edge in some} - declared
    concepts += [as_row(f"<{iri}>", said[f"<{iri}>"], False) for iri in present - declared]
    for statement, rows in (
        (
            f"MATCH (c:Concept {{iri: row[0]}}) SET c += {_ROW}",
            [r for r in concepts if r[0] in present],
        ),
        (f"CREATE (:Concept {_ROW})", [r for r in concepts if r[0] not in present]),
        (
            f"MATCH (x:Individual {{iri: row[0]}}) SET x += {_ROW}",
            [r for r in individuals if r[0] in former],
        ),
        (f"CREATE (:Individual {_ROW})", [r for r in individuals if r[0] not in former]),
    ):
        for part in in_parts(rows):
            tx.run(f"UNWIND $rows AS row {statement}", rows=part)
    for part in in_parts([as_row(f"<{iri}>", said.get(f"<{iri}>", ()), False) for iri in implied]):
        tx.run(
            """UNWIND $rows AS row MERGE (c:Concept {iri: row[0]})
            ON CREATE SET c += """
            + _ROW,
            rows=part,
        )
    for kind, rows in edges.items():
        start = "Individual" if kind == "INSTANCE_OF" else "Concept"
        for part in in_parts(rows):
            tx.run(
                f"""UNWIND $rows AS row
                MATCH (a:{start} {{iri: row[0]}}), (b:Concept {{iri: row[1]}})
                CREATE (a)-[:{kind} {{ontologies: row[2]}}]->(b)""",
                rows=part,
            )
    if gone := list(former - {row[0] for row in individuals}):
        tx.run(
            """UNWIND $iris AS iri MATCH (x:Individual {iri: iri})
            WITH collect(x) AS gone FOREACH (x IN gone | DETACH DELETE x)""",
            iris=gone,
        )
    return (present | loose) - declared - implied


def sweep(tx: Transaction, iris: Collection[str]) -> None:
    """Delete those of some concepts that nothing declares or points to.

    All are found before any is deleted: a lookup slows with each deletion in its transaction.
    """
    if iris:
        tx.run(
            """UNWIND $iris AS iri MATCH (c:Concept {iri: iri})
            WHERE c.ontologies = [] AND COUNT { (c)<-[:SUBCLASS_OF|EQUIVALENT_TO]-() } = 0
                AND (COUNT { (c)<-[:INSTANCE_OF]-() } = 0
                    OR NOT EXISTS { (c)<-[:INSTANCE_OF]-(x) WHERE 'Individual' IN labels(x) })
            WITH collect(c) AS unused FOREACH (c IN unused | DETACH DELETE c)""",
            iris=list(iris),
        )


def in_parts(rows: Sequence[Any], size: int = ROWS_AT_ONCE) -> Iterator[Sequence[Any]]:
    """Yield rows in batches."""
    return (rows[start : start + size] for start in range(0, len(rows), size))


def _unlink(tx: Transaction, iris: list[str]) -> tuple[set[str], set[str], set[str]]:
    """Remove the edges of some nodes. Return which are concepts and individuals, and their ends."""
    present, former, loose = set[str](), set[str](), set[str]()
    for part in in_parts(iris if tx.value("RETURN EXISTS { (:Concept|Individual) }") else []):
        found, above, members, types = tx.rows(
            """CALL () { UNWIND $iris AS iri MATCH (c:Concept {iri: iri})
                OPTIONAL MATCH (c)-[r:SUBCLASS_OF|EQUIVALENT_TO]->(up) DELETE r
                RETURN collect(DISTINCT iri) AS found, collect(DISTINCT up.iri) AS above }
            CALL () { UNWIND $iris AS iri MATCH (x:Individual {iri: iri})
                OPTIONAL MATCH (x)-[r:INSTANCE_OF]->(type) DELETE r
                RETURN collect(DISTINCT iri) AS members, collect(DISTINCT type.iri) AS types }
            RETURN found, above, members, types""",
            iris=part,
        )[0]
        present.update(found)
        former.update(members)
        loose.update(above, types)
    return present, former, loose


def _row(
    fiction: Collection[str], node: str, accounts: Sequence[tuple[str, Term]], declared: bool = True
) -> list[Any]:
    terms = [t for name, t in accounts if name not in fiction] or [t for _, t in accounts]
    label = next((t.label for t in terms if t.labels), None) or local_name(node)
    others = [name for t in terms for name in (*(v.text for v in t.labels), *t.synonyms)]
    return [
        node[1:-1],
        label,
        [name for name in dict.fromkeys(others) if name != label] or None,
        next((t.definition for t in terms if t.definition), None),
        any(t.deprecated for t in terms) or None,
        [code for t in terms for code in t.codes] or None,
        [name for name, _ in accounts] if declared else [],
    ]


def _edges(node: str, targets: list[tuple[str, list[str]]]) -> list[list[Any]]:
    stated: dict[str, list[str]] = {}
    for ontology, some in targets:
        for target in some:
            stated.setdefault(target, []).append(ontology)
    return [[node[1:-1], target[1:-1], names] for target, names in stated.items()]


def _link(inferred: bool) -> tuple[str, str]:
    """Return the relationship `r` of a tree, and its condition. The first name is the ontology."""
    if inferred:
        return "[r:INFERRED_SUBCLASS_OF]", "r.ontology = $names[0]"
    return "[r:SUBCLASS_OF]", "any(name IN r.ontologies WHERE name IN $names)"


def is_concept(tx: Transaction, iri: str) -> bool:
    """Say whether an IRI has a place in any hierarchy."""
    return bool(tx.value("MATCH (c:Concept {iri: $iri}) RETURN true", iri=iri))


def topmost(tx: Transaction, names: list[str], inferred: bool) -> list[str]:
    """Return the concepts of some ontologies that are under none, by label."""
    link, ours = _link(inferred)
    found: list[str] = tx.value(
        f"""MATCH (c:Concept) WHERE NOT EXISTS {{ (c)-{link}->() WHERE {ours} }}
        AND (any(name IN c.ontologies WHERE name IN $names)
            OR EXISTS {{ (c)<-{link}-() WHERE {ours} }})
        WITH c ORDER BY toLower(c.label), c.iri RETURN collect(c.iri)""",
        names=names,
    )
    return found


def parents(tx: Transaction, iri: str, names: list[str], inferred: bool) -> list[str]:
    """Return the concepts directly above one, by label."""
    link, ours = _link(inferred)
    return tx.column(
        f"""MATCH (:Concept {{iri: $iri}})-{link}->(c) WHERE {ours}
        RETURN c.iri ORDER BY toLower(c.label)""",
        iri=iri,
        names=names,
    )


def children(
    tx: Transaction, iri: str, names: list[str], inferred: bool, skip: int, limit: int
) -> tuple[int, list[str]]:
    """Return how many concepts are directly under one, and some of them, by label."""
    link, ours = _link(inferred)
    total, some = tx.rows(
        f"""MATCH (:Concept {{iri: $iri}})<-{link}-(c) WHERE {ours}
        WITH c ORDER BY toLower(c.label), c.iri
        RETURN count(c), collect(c.iri)[$skip..$skip + $limit]""",
        iri=iri,
        names=names,
        skip=skip,
        limit=limit,
    )[0]
    return total, some


def twigs(
    tx: Transaction, iris: Sequence[str], names: list[str], inferred: bool
) -> list[dict[str, Any]]:
    """Describe concepts as a tree shows them."""
    link, ours = _link(inferred)
    return tx.column(
        f"""UNWIND $iris AS iri MATCH (c:Concept {{iri: iri}})
        RETURN c {{.iri, .label, deprecated: c.deprecated IS NOT NULL,
            has_children: EXISTS {{ (c)<-{link}-() WHERE {ours} }}}}""",
        iris=iris,
        names=names,
    )


def individuals(tx: Transaction, names: list[str]) -> list[str]:
    """Return the nodes of some ontologies' individuals, by label."""
    found: list[str] = tx.value(
        """MATCH (x:Individual) WHERE any(name IN x.ontologies WHERE name IN $names)
        WITH x ORDER BY toLower(x.label), x.iri RETURN collect('<' + x.iri + '>')""",
        names=names,
    )
    return found
