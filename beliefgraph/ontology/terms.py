"""What a term's statements say of it: its kinds, its names and its place in the hierarchy."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from beliefgraph.ontology.statements import DOWNWARD, Statement, members, outgoing, triples_of
from beliefgraph.ontology.vocabulary import (
    BUILT_IN,
    CHARACTERISTICS,
    DECLARATIONS,
    OWL,
    RDF,
    RDFS,
    SKOS,
    Kind,
    Value,
    local_name,
    value_of,
)

UPWARD = frozenset({RDFS.subClassOf, SKOS.broader, SKOS.broaderTransitive, SKOS.broadMatch})
LABELS = (RDFS.label, SKOS.prefLabel)
"""In order of preference."""

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(CHARACTERISTICS.values(), "object-property"),
    **{node: kind for kind, node in DECLARATIONS.items()},
    RDFS.Class: "class",
}
del _KINDS[OWL.FunctionalProperty]
_SYNONYM = re.compile(
    r"(hasExact|hasRelated|has)?synonym|(alt|alternative|hidden)[-_]?(label|term|name)"
    r"|acronym|abbreviation|IAO_0000118",
    re.IGNORECASE,
)
_CODE = re.compile(r"(\w+[-_])?id|notation|identifier|code", re.IGNORECASE)
_DEFINITIONS = ("definition", "IAO_0000115", "description", "comment")
_NOT_OF_AN_INDIVIDUAL = (*BUILT_IN, f"<{SKOS.iri}")


@dataclass(slots=True)
class Term:
    """A named thing in an ontology. Nodes are in angle brackets."""

    node: str
    kinds: set[Kind] = field(default_factory=set)
    labels: list[Value] = field(default_factory=list)
    """The best for display first."""
    synonyms: list[str] = field(default_factory=list)
    codes: list[str] = field(default_factory=list)
    """Identifiers such as T1059 or GO:0008150."""
    definition: str | None = None
    parents: list[str] = field(default_factory=list)
    equivalents: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    deprecated: bool = False

    @property
    def label(self) -> str:
        """The name to show."""
        return self.labels[0].text if self.labels else local_name(self.node)

    @property
    def names(self) -> list[str]:
        """Everything that it is called, the label first."""
        given = [each.text for each in self.labels] or [self.label]
        return list(dict.fromkeys([*given, *self.synonyms, *self.codes]))

    @property
    def is_concept(self) -> bool:
        """Whether it has a place in the hierarchy."""
        return "class" in self.kinds or "concept" in self.kinds


@lru_cache(maxsize=4096)
def role(predicate: str) -> str | None:
    """Say what an annotation is for. Ontologies coin their own, so its name decides."""
    name = local_name(predicate)
    if predicate in LABELS:
        return "label"
    if _SYNONYM.fullmatch(name):
        return "synonym"
    if _CODE.fullmatch(name):
        return "code"
    return name if name in _DEFINITIONS else "deprecated" if predicate == OWL.deprecated else None


def read_term(node: str, statements: Iterable[Statement]) -> Term:
    """Return what the statements that a term owns say of it."""
    term = Term(node)
    labels, definitions = [], []
    for statement in statements:
        if "\n" in statement:
            _read_expression(term, statement)
            continue
        s, p, o = statement[:-2].split(" ", 2)
        if o[0] == "<":
            _read_link(term, s, p, o)
        elif o[0] == '"' and s == node and (use := role(p)):
            value = value_of(o)
            if use == "label":
                labels.append((_foreign(value), LABELS.index(p), value))
            elif use == "synonym":
                term.synonyms.append(value.text)
            elif use == "code":
                term.codes.append(value.text)
            elif use == "deprecated":
                term.deprecated = value.text in ("true", "1")
            else:
                definitions.append((_foreign(value), _DEFINITIONS.index(use), value.text))
    term.labels = [value for _, _, value in sorted(labels)]
    term.definition = min(definitions)[2] if definitions else None
    if term.types and not term.kinds:
        term.kinds.add("individual")
    return term


def _foreign(value: Value) -> bool:
    return value.language.partition("-")[0].lower() not in ("", "en")


def _read_link(term: Term, s: str, p: str, o: str) -> None:
    if p == RDF.type:
        if kind := _KINDS.get(o):
            term.kinds.add(kind)
        elif not o.startswith(_NOT_OF_AN_INDIVIDUAL):
            term.types.append(o)
        elif o == OWL.Thing:
            term.kinds.add("individual")
    elif p in UPWARD or p in DOWNWARD:
        term.kinds.add("class" if p == RDFS.subClassOf else "concept")
        _add_parent(term, o if p in UPWARD else s)
    elif p == OWL.equivalentClass and not o.startswith(BUILT_IN) and o != term.node:
        term.equivalents.append(o)


def _add_parent(term: Term, parent: str) -> None:
    if parent[0] == "<" and parent not in (OWL.Thing, term.node, *term.parents):
        term.parents.append(parent)


def _read_expression(term: Term, statement: Statement) -> None:
    """A class that is defined as `Pizza and ...` is told to be a pizza."""
    if OWL.intersectionOf not in statement:
        return
    triples = triples_of(statement)
    nodes = outgoing(triples)
    for s, p, o in triples:
        if s == term.node and p in (RDFS.subClassOf, OWL.equivalentClass, OWL.intersectionOf):
            head = o if p == OWL.intersectionOf else nodes[o].get(OWL.intersectionOf, RDF.nil)
            for part in members(head, nodes):
                if not part.startswith(BUILT_IN):
                    _add_parent(term, part)
