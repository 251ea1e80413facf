"""An ontology inside one transaction: terms are loaded as they are asked for, and edited there."""

import re
import unicodedata
from bisect import insort
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from itertools import count
from typing import TypeVar

from beliefgraph.errors import ConflictError, InputError, NotFoundError, did_you_mean
from beliefgraph.ontology import concepts, store
from beliefgraph.ontology.imports import closure
from beliefgraph.ontology.statements import Descriptions, Statement, line, owner_of, triples_of
from beliefgraph.ontology.syntax.writing import shortener, usable_prefixes
from beliefgraph.ontology.terms import Term, read_term
from beliefgraph.ontology.vocabulary import (
    BUILT_IN,
    DECLARATIONS,
    MAX_IRI,
    OWL,
    PREFIXES,
    RDF,
    RDFS,
    SKOS,
    XSD,
    Kind,
    fold,
    literal,
    local_name,
)
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import Transaction

T = TypeVar("T")
Kinds = Collection[Kind]

STEADY_ATTEMPTS = 3
_ADDRESS = re.compile(r"<[^<>]*>|\w+://\S*|urn:\S*")
_KNOWN = (*BUILT_IN, *(f"<{iri}" for prefix, iri in PREFIXES.items() if prefix != "obo"))
_DATATYPES = "string integer int decimal float double boolean date dateTime anyURI"
_COMMON: dict[str, tuple[str, Kind]] = {
    "Thing": (OWL.Thing, "class"),
    "Nothing": (OWL.Nothing, "class"),
    "Literal": (RDFS.Literal, "datatype"),
    **{name: (getattr(XSD, name), "datatype") for name in _DATATYPES.split()},
    "label": (RDFS.label, "annotation-property"),
    "comment": (RDFS.comment, "annotation-property"),
    "seeAlso": (RDFS.seeAlso, "annotation-property"),
    "synonym": (SKOS.altLabel, "annotation-property"),
    "definition": (SKOS.definition, "annotation-property"),
}
"""Names that need no prefix, unless the ontology has a term of that name."""


def read_steadily(db: Database, work: Callable[[Transaction], T]) -> T:
    """Read one version: a reader could otherwise see half of an edit that commits meanwhile."""

    def attempt(tx: Transaction) -> tuple[T] | None:
        before = tx.value(concepts.stamp().query)
        result = work(tx)
        return (result,) if tx.value(concepts.stamp().query) == before else None

    for _ in range(STEADY_ATTEMPTS):
        if found := db.read(attempt):
            return found[0]
    return db.write(work)


def absolute_iri(text: str) -> str:
    """Return the node for an IRI, which may be in angle brackets."""
    from pyoxigraph import NamedNode

    if len(text) > MAX_IRI:
        raise InputError(f"An IRI has at most {MAX_IRI:,} characters.")
    try:
        return str(NamedNode(text.strip().removeprefix("<").removesuffix(">")))
    except ValueError as error:
        raise InputError(f'"{text}" is not an IRI: {error}.') from error


def squeeze(name: str) -> str:
    """Return a name without what people vary freely: case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", name)).casefold()


class Workspace:
    """One ontology with its imports. Only its own statements can be changed."""

    def __init__(self, tx: Transaction, name: str) -> None:
        self.tx, self.ontology = tx, store.require(tx, name)
        self.closure = closure(store.ontologies(tx), self.ontology.imports, self.ontology)
        self.editions = {each.edition: each.name for each in self.closure.ontologies}
        # In OWL/XML the default namespace is OWL's own, which is no place for a new term.
        self.prefixes = PREFIXES | {
            prefix: iri
            for prefix, iri in self.ontology.prefixes.items()
            if prefix or not f"<{iri}".startswith(BUILT_IN)
        }
        self.old: Descriptions = {}
        self.new: Descriptions = {}
        self._held: dict[str, dict[str, list[Statement]]] = {}
        self._terms: dict[str, Term] = {}
        self._named: defaultdict[str, set[str]] = defaultdict(set)
        self._unindexed: set[str] = set()
        self._asked: set[str] = set()
        self._users: dict[str, set[str]] = {}
        self._whole = False

    @cached_property
    def short(self) -> Callable[[str], str]:
        """Writes a node as a prefixed name, where it has one."""
        return shortener(usable_prefixes(self.prefixes))

    def load(self, nodes: Iterable[str]) -> None:
        """Fetch some terms together."""
        if not self._whole and (wanted := set(nodes) - self._held.keys()):
            self._take(store.terms_at(self.tx, self.editions, wanted))
            self._held.update((node, {}) for node in wanted - self._held.keys())

    def look_up(self, names: Iterable[str]) -> None:
        """Fetch together the terms that have some names."""
        if not self._whole and (keys := set(map(store.name_key, names)) - self._asked):
            self._asked |= keys
            self._take(store.terms_with(self.tx, self.editions, keys))

    def load_all(self) -> list[str]:
        """Fetch every term, and return the owners of this ontology's own statements."""
        for each in self.closure.ontologies:
            for node, statements in store.descriptions(self.tx, each).items():
                self._held.setdefault(node, {})[each.edition] = statements
        self._unindexed.update(self._held)
        self._whole = True
        return sorted(node for node in self._held if self.own(node))

    def _take(self, found: store.Found) -> None:
        fresh = {node for _, node, _ in found} - self._held.keys()
        # An index finds a term in some of the ontologies. The others may speak of it too.
        if fresh and len(self.editions) > 1:
            found = store.terms_at(self.tx, self.editions, fresh)
        for edition, node, statements in found:
            if node in fresh:
                self._held.setdefault(node, {})[edition] = statements
        self._unindexed |= fresh

    def own(self, node: str) -> list[Statement]:
        """Return the statements that a node owns in this ontology, as edited so far."""
        self.load([node])
        if node in self.new:
            return self.new[node]
        return self._held.get(node, {}).get(self.ontology.edition, [])

    def imported(self, node: str) -> dict[str, list[Statement]]:
        """Return the statements that a node owns in each imported ontology, by its name."""
        self.load([node])
        held = self._held.get(node, {}).items()
        return {self.editions[e]: some for e, some in held if e != self.ontology.edition}

    def term(self, node: str) -> Term:
        """Return what this ontology and its imports say of a node."""
        if node not in self._terms:
            others = (s for some in self.imported(node).values() for s in some)
            self._terms[node] = read_term(node, [*self.own(node), *others])
        return self._terms[node]

    def usages(self, node: str) -> list[Statement]:
        """Return this ontology's statements that mention a node, its own among them."""
        if node not in self._users:
            found = store.terms_with(self.tx, [self.ontology.edition], [store.mention_key(node)])
            self._take(found)
            self._users[node] = {owner for _, owner, _ in found}
        owners = sorted(self._users[node] | self.new.keys() | {node})
        return [s for owner in owners for s in self.own(owner) if mentions(s, node)]

    @staticmethod
    def is_standard(node: str) -> bool:
        """Say whether a node is of a vocabulary that anyone may use without declaring it."""
        return node.startswith(_KNOWN)

    def is_described(self, node: str) -> bool:
        """Say whether a node owns any statement, here or in an import."""
        return bool(self.own(node) or self.imported(node))

    def exists(self, node: str) -> bool:
        """Say whether anything is said of a node, or with it."""
        return self.is_described(node) or bool(self.usages(node))

    def find(self, name: str, kinds: Kinds = (), synonyms: bool = True) -> list[str]:
        """Return the nodes of some kinds that best fit an IRI, a prefixed name or a label."""
        if _ADDRESS.fullmatch(name):
            return [absolute_iri(name)]
        self.look_up([name])
        while self._unindexed:
            term = self.term(self._unindexed.pop())
            for each in (*term.names, local_name(term.node)) if term.node[0] == "<" else ():
                self._named[fold(each)].add(term.node)
        ranked = [
            ((term.deprecated, rank), term.node)
            for term in map(self.term, self._named.get(fold(name), ()))
            if self.is_described(term.node)
            and (not kinds or term.kinds.intersection(kinds) or _is_undeclared(term, name))
            and (rank := _fit(term, name, synonyms)) is not None
        ]
        if ranked:
            return sorted(node for rank, node in ranked if rank == min(ranked)[0])
        if (node := self.expand(name)) and (self.is_standard(node) or self.exists(node)):
            return [node]
        common = _COMMON.get(name)
        return [common[0]] if common and synonyms and (not kinds or common[1] in kinds) else []

    def expand(self, name: str) -> str | None:
        """Return the node that an IRI or a prefixed name stands for."""
        prefix, colon, local = name.partition(":")
        if _ADDRESS.fullmatch(name):
            return absolute_iri(name)
        if colon and prefix in self.prefixes and not re.search(r"\s", local):
            return absolute_iri(self.prefixes[prefix] + local)
        return None

    def require(self, name: str, kinds: Kinds = ()) -> str:
        """Return the one term with this name, or raise an error that helps to find it."""
        name = unquoted(name.strip())
        found = self.find(name, kinds)
        if len(found) != 1 or not (self.is_standard(found[0]) or self.exists(found[0])):
            raise (InputError if len(found) > 1 else NotFoundError)(self.why_not(name, kinds))
        return found[0]

    def why_not(self, name: str, kinds: Kinds = ()) -> str:
        """Say why a name gives no one term."""
        wanted = next(iter(kinds), "term").replace("-", " ")
        wanted = "property" if "data-property" in kinds and "object-property" in kinds else wanted
        if len(found := self.find(name, kinds)) > 1:
            return (
                f'"{name}" names several terms. Write one of: {", ".join(map(self.short, found))}'
            )
        if not found and (other := self.find(name)) and (theirs := self.term(other[0]).kinds):
            return f'"{name}" is no {wanted}: it is declared as {min(theirs).replace("-", " ")}.'
        plain = local_name(self.expand(name) or "") or name
        return f'No {wanted} "{name}" in "{self.ontology.name}".{self.suggestion(plain)}'

    def suggestion(self, name: str) -> str:
        """Return a sentence that offers the nearest name, or nothing."""
        return did_you_mean(name, (n for n in self._all_names if n != name))

    @cached_property
    def _all_names(self) -> list[str]:
        edited = [name for node in self.new if node[0] == "<" for name in self.term(node).names]
        return [*store.all_names(self.tx, self.editions), *edited, *_COMMON]

    def mint(self, label: str, kind: Kind) -> str:
        """Return an IRI for a new term, made from its label."""
        base = self.ontology.iri or f"urn:ontology:{self.ontology.name.replace(' ', '_')}"
        stem = (self.prefixes.get("") or (base if base[-1] in "#/" else f"{base}#")) + identifier(
            label, kind
        )
        nodes = (absolute_iri(f"{stem}_{n}" if n > 1 else stem) for n in count(1))
        return next(node for node in nodes if not self.is_described(node))

    def term_for(self, name: str, kind: Kind, iri: str | None = None, language: str = "") -> str:
        """Return the term with a label or an IRI, and declare it if it is new."""
        node = (self.expand(iri) or absolute_iri(iri)) if iri else self.expand(name)
        labelled = not self.expand(name)
        if not any(map(str.isalnum, name)):
            raise InputError(f'"{name}" cannot be a label: it has no letter or digit.')
        if not node:
            found = self.find(name, [kind], synonyms=False)
            if len(found) > 1:
                raise InputError(self.why_not(name, [kind]))
            node = found[0] if found else self.mint(name, kind)
        if labelled and not self.is_described(node):
            label = SKOS.prefLabel if kind == "concept" else RDFS.label
            self.add(line((node, label, literal(name, language))))
        if kind not in self.term(node).kinds and not node.startswith(BUILT_IN):
            self.add(line((node, RDF.type, DECLARATIONS[kind])))
        return node

    def add(self, statement: Statement, again: bool = False) -> None:
        """Add a statement. One that is there is added `again` only to restore a repeat."""
        if statement not in self.own(owner := owner_of(statement)) or again:
            insort(self._editing(owner), statement)

    def remove(self, statement: Statement) -> None:
        """Remove a statement."""
        if statement not in self.own(owner := owner_of(statement)):
            raise ConflictError(f"This is no longer in the ontology: {statement[:200]}")
        self._editing(owner).remove(statement)

    def _editing(self, owner: str) -> list[Statement]:
        if owner not in self.new:
            self.old[owner] = self.own(owner)
            self.new[owner] = list(self.old[owner])
        self._terms.pop(owner, None)
        self._unindexed.add(owner)
        return self.new[owner]


def mentions(statement: Statement, node: str) -> bool:
    """Say whether a statement uses a node. A literal that quotes it does not."""
    return node in statement and any(
        node in triple or triple[2].endswith(f'"^^{node}') for triple in triples_of(statement)
    )


def identifier(label: str, kind: Kind) -> str:
    """Return the local name for a label: TruckBomb, or hasTopping for a property."""
    first, *rest = [found[0] for found in re.finditer(r"[\w-]+", label)] or ["term"]
    if rest and not kind.endswith("property"):
        first = first[0].upper() + first[1:]
    return (first + "".join(word[0].upper() + word[1:] for word in rest))[:200]


def unquoted(name: str) -> str:
    """Return a name without the quotes of Manchester syntax."""
    if len(name) > 1 and name[0] + name[-1] in ("''", "\u2018\u2019"):
        return re.sub(r"\\(.)", r"\1", name[1:-1])
    return name


def _is_undeclared(term: Term, name: str) -> bool:
    """A term of no stated kind can stand for any, under its exact name."""
    return not term.kinds and name in (term.label, local_name(term.node))


def _fit(term: Term, name: str, synonyms: bool) -> int | None:
    labels, local = [each.text for each in term.labels], local_name(term.node)
    exact = [[term.label], [local], labels, term.codes]
    if (rank := next((n for n, names in enumerate(exact) if name in names), None)) is not None:
        return rank
    loose = [[*labels, local], term.synonyms if synonyms else []]
    return next(
        (n for n, names in enumerate(loose, 4) if squeeze(name) in map(squeeze, names)), None
    )
