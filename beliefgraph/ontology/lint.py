"""Faults of form that a reasoner does not see."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel

from beliefgraph.ontology.imports import missing_warnings
from beliefgraph.ontology.statements import triples_of
from beliefgraph.ontology.terms import Term
from beliefgraph.ontology.vocabulary import BUILT_IN, OWL, RDFS, SKOS
from beliefgraph.ontology.workspace import Workspace, squeeze
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import Transaction

Rule = Literal[
    "cycle", "duplicate-label", "missing-label", "undeclared", "deprecated-in-use", "missing-import"
]
_LOGICAL = (
    RDFS.subClassOf,
    RDFS.subPropertyOf,
    RDFS.domain,
    RDFS.range,
    OWL.onProperty,
    OWL.someValuesFrom,
    OWL.allValuesFrom,
    OWL.onClass,
    OWL.disjointWith,
    SKOS.broader,
)


class Finding(BaseModel):
    """One fault, and the terms that have it."""

    rule: Rule
    message: str
    terms: list[str]


class Lint(BaseModel):
    """The faults of an ontology, the gravest first."""

    ontology: str
    version: int
    findings: list[Finding]


def lint(db: Database, name: str) -> Lint:
    """Name cycles, duplicate and missing labels, and undeclared or deprecated terms in use."""

    def work(tx: Transaction) -> Lint:
        space = Workspace(tx, name)
        owners = space.load_all()
        terms = [t for t in map(space.term, owners) if t.kinds and not t.node.startswith(BUILT_IN)]
        findings = [*_cycles(space, owners), *_duplicates(terms), *_uses(space, owners)]
        findings += [
            _finding("missing-label", f"{space.short(t.node)} has no label.", [t.node])
            for t in terms
            if not t.labels and not space.is_standard(t.node)
        ]
        missing = space.closure.missing
        for iri, warning in zip(missing, missing_warnings(missing), strict=True):
            findings.append(_finding("missing-import", warning, [f"<{iri}>"]))
        return Lint(ontology=name, version=space.ontology.version, findings=findings)

    return db.read(work)


def _finding(rule: Rule, message: str, nodes: list[str]) -> Finding:
    return Finding(rule=rule, message=message, terms=[node[1:-1] for node in nodes])


def _cycles(space: Workspace, owners: list[str]) -> Iterator[Finding]:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    nodes, edges = list(owners), []
    numbers = {node: number for number, node in enumerate(nodes)}
    for node in nodes:
        stated = (triples_of(s)[0] for s in space.own(node) if RDFS.subPropertyOf in s)
        for parent in space.term(node).parents + [
            o for _, p, o in stated if p == RDFS.subPropertyOf
        ]:
            if parent not in numbers:
                numbers[parent] = len(nodes)
                nodes.append(parent)
            edges.append((numbers[node], numbers[parent]))
        if any(
            f"{node} {link} {node} ." in space.own(node) for link in (*_LOGICAL[:2], SKOS.broader)
        ):
            yield _finding("cycle", f"{space.term(node).label} is under itself.", [node])
    if edges:
        graph = coo_array(
            ([1] * len(edges), tuple(zip(*edges, strict=True))), shape=(len(nodes),) * 2
        )
        groups = defaultdict(list)
        for node, group in zip(
            nodes, connected_components(graph, connection="strong")[1], strict=True
        ):
            groups[group].append(node)
        for ring in sorted(group for group in groups.values() if len(group) > 1):
            labels = ", ".join(space.term(node).label for node in ring[:20])
            yield _finding("cycle", f"These are under one another: {labels}.", ring)


def _duplicates(terms: list[Term]) -> Iterator[Finding]:
    sharing: defaultdict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for term in terms:
        for text, language, _ in () if term.deprecated else term.labels:
            sharing[squeeze(text), language.lower().partition("-")[0] or "en"][term.node] = text
    groups = {tuple(group): min(group.values()) for group in sharing.values() if len(group) > 1}
    for nodes, label in groups.items():
        listed = ", ".join(nodes[:5])
        yield _finding(
            "duplicate-label", f'"{label}" labels {len(nodes)} terms: {listed}.', list(nodes)
        )


def _uses(space: Workspace, owners: list[str]) -> Iterator[Finding]:
    users: dict[str, str] = {}
    for owner in owners:
        if not space.term(owner).deprecated:
            for statement in space.own(owner):
                for _, p, o in triples_of(statement):
                    if p in _LOGICAL and o[0] == "<" and not space.is_standard(o):
                        users.setdefault(o, owner)
    for node, owner in sorted(users.items()):
        term = space.term(node)
        user = space.term(owner).label if owner[0] == "<" else "a general axiom"
        if term.deprecated:
            yield _finding(
                "deprecated-in-use", f"{term.label} is deprecated, but {user} uses it.", [node]
            )
        elif not term.kinds and not space.closure.missing:
            yield _finding(
                "undeclared", f"{space.short(node)} is not declared, but {user} uses it.", [node]
            )
