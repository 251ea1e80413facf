"""The Cypher behind ontologies, their terms and their versions.

An `OntologyTerm` holds the statements that one IRI owns, so an edit reads and writes only the
terms that it touches. Its `keys` index its names and the IRIs that it mentions. A large import is
stored as a new `edition`, which nothing sees until the `StoredOntology` node names it.
"""

import json
import re
import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from beliefgraph.errors import NotFoundError, did_you_mean
from beliefgraph.ontology.concepts import in_parts
from beliefgraph.ontology.statements import Delta, Descriptions, Statement
from beliefgraph.ontology.terms import Term
from beliefgraph.ontology.vocabulary import BUILT_IN, fold, local_name
from beliefgraph.schema.model import index_name
from beliefgraph.schema.transaction import Transaction, lookup, native

KEYS_AT_ONCE = 500
"""Lucene takes 1,024 clauses."""
PURGED_AT_ONCE = 20_000

_IRI = re.compile(r"<[^<> ]*>")
_BETWEEN = "\n\n"


class Ontology(BaseModel):
    """A stored ontology."""

    name: str
    version: int = Field(0, description="Rises by one with each change")
    iri: str | None = None
    version_iri: str | None = None
    imports: list[str] = []
    aliases: list[str] = Field([], description="Other IRIs under which it is imported")
    triples: int = 0
    fiction: bool = Field(False, description="Used only for networks that are fiction")
    by_meaning: bool = Field(False, description="Whether entities link to it by meaning too")
    stale: bool | None = Field(None, description="Whether it changed since it was reasoned over")
    edition: str = Field("", exclude=True)
    prefix_json: str = Field("{}", exclude=True)

    @property
    def prefixes(self) -> dict[str, str]:
        """The prefixes of the file that it came from."""
        return dict(json.loads(self.prefix_json))


class Version(BaseModel):
    """One change to an ontology."""

    version: int
    action: str
    message: str | None = None
    author: str
    time: datetime
    added: int = Field(description="Statements")
    removed: int
    undoes: int | None = None


def ontologies(tx: Transaction) -> dict[str, Ontology]:
    """Return every ontology, by name."""
    fields = ", ".join(f".{name}" for name in Ontology.model_fields)
    found = tx.get(lookup(f"MATCH (o:StoredOntology) RETURN o {{{fields}}} ORDER BY o.name"))
    return {each["name"]: Ontology(**each) for each in found}


def require(tx: Transaction, name: str) -> Ontology:
    """Return an ontology, or raise an error that names the nearest."""
    stored = ontologies(tx)
    if name not in stored:
        raise NotFoundError(f'No ontology "{name}".{did_you_mean(name, stored)}')
    return stored[name]


def save(tx: Transaction, ontology: Ontology) -> None:
    """Write an ontology's own properties."""
    tx.queue(
        "MERGE (o:StoredOntology {name: $given.name}) SET o += $given",
        given={name: value for name, value in ontology if name != "stale"},
    )


def note_change(tx: Transaction, ontology: Ontology) -> None:
    """Renew the stamp, and mark stale what was inferred with this ontology or for lack of it."""
    iris = (ontology.iri, ontology.version_iri, *ontology.aliases)
    tx.queue(
        """MATCH (o:StoredOntology) WHERE any(each IN o.reasoned_from WHERE each IN $names)
        SET o.stale = true""",
        names=[ontology.name, *(iri.rstrip("#/") for iri in iris if iri)],
    )
    renew_stamp(tx)


def renew_stamp(tx: Transaction) -> None:
    """Tell those who keep a hierarchy in memory to read it again."""
    tx.queue(
        """MATCH (s:BeliefGraphStore)
        SET s.ontologies = CASE WHEN EXISTS { (:StoredOntology) } THEN randomUUID() END,
            s.links_entities = nullIf(EXISTS { (:StoredOntology {fiction: false}) }, false)"""
    )


def name_key(name: str) -> str:
    """Return the index key of a name. Keys can collide, so what they find is checked."""
    return f"n{zlib.crc32(fold(name).encode(errors='replace')):x}"


def mention_key(node: str) -> str:
    """Return the index key of the terms that mention a node."""
    return f"m{zlib.crc32(node.encode()):x}"


def term_row(term: Term, statements: Sequence[Statement]) -> list[str]:
    """Return a term as it is stored."""
    text = _BETWEEN.join(statements)
    names = dict.fromkeys([*term.names, local_name(term.node)]) if term.node[0] == "<" else {}
    mentioned = set(_IRI.findall(text))
    mentioned.discard(term.node)
    keys = [mention_key(node) for node in mentioned if not node.startswith(BUILT_IN)]
    return [term.node, text, " ".join({*map(name_key, names), *keys}), "\n".join(names)]


def create_terms(tx: Transaction, edition: str, rows: Sequence[list[str]]) -> None:
    """Queue the creation of terms, given by `term_row`."""
    tx.queue(
        """UNWIND $rows AS row CREATE (:OntologyTerm {
            edition: $edition, node: row[0], triples: row[1], keys: row[2], names: row[3]})""",
        rows=rows,
        edition=edition,
    )


def delete_terms(tx: Transaction, edition: str, nodes: Sequence[str]) -> None:
    """Queue the deletion of terms."""
    tx.queue(
        """UNWIND $nodes AS node
        MATCH (t:OntologyTerm {node: node}) USING INDEX SEEK t:OntologyTerm(node)
        WHERE t.edition = $edition DELETE t""",
        nodes=nodes,
        edition=edition,
    )


Found = list[tuple[str, str, list[Statement]]]
"""The edition, node and statements of some terms."""


def _found(rows: Iterable[Sequence[str]]) -> Found:
    return [(edition, node, text.split(_BETWEEN)) for edition, node, text in rows]


def terms_at(tx: Transaction, editions: Collection[str], nodes: Collection[str]) -> Found:
    """Return the terms with these IRIs."""
    return _found(
        row
        for part in in_parts(list(nodes) if editions else [])
        for row in tx.value(
            """UNWIND $nodes AS node
            MATCH (t:OntologyTerm {node: node}) USING INDEX SEEK t:OntologyTerm(node)
            WHERE t.edition IN $editions RETURN collect([t.edition, node, t.triples])""",
            nodes=part,
            editions=list(editions),
        )
    )


def terms_with(tx: Transaction, editions: Collection[str], keys: Collection[str]) -> Found:
    """Return the terms that have any of these keys."""
    if not keys or not editions:
        return []
    return _found(
        tx.value(
            """UNWIND $queries AS query
            CALL db.index.fulltext.queryNodes($index, query) YIELD node AS t
            WITH DISTINCT t WHERE t.edition IN $editions
            RETURN collect([t.edition, t.node, t.triples])""",
            index=index_name("OntologyTerm", "keys"),
            queries=[" ".join(part) for part in in_parts(list(keys), KEYS_AT_ONCE)],
            editions=list(editions),
        )
    )


def terms_containing(
    tx: Transaction, editions: Collection[str], parts: list[str], limit: int
) -> Found:
    """Return the terms with all of some lower-case words in their names, or else in a value."""
    return _found(
        tx.rows(
            """MATCH (t:OntologyTerm) WHERE t.edition IN $editions AND t.names <> ''
            WITH t, all(part IN $parts WHERE toLower(t.names) CONTAINS part) AS named
            WHERE named OR all(part IN $parts WHERE toLower(t.triples) CONTAINS part)
            RETURN t.edition, t.node, t.triples
            ORDER BY named DESC, size(t.names), t.node LIMIT $limit""",
            editions=list(editions),
            parts=parts,
            limit=limit,
        )
    )


def all_names(tx: Transaction, editions: Collection[str]) -> list[str]:
    """Return every name, for suggesting one."""
    names = tx.value(
        "MATCH (t:OntologyTerm) WHERE t.edition IN $editions RETURN collect(t.names)",
        editions=list(editions),
    )
    return "\n".join(names).split("\n")


def names_by_node(tx: Transaction, editions: Collection[str]) -> tuple[list[str], list[str]]:
    """Return the terms that have names, and the names of each, one to a line."""
    nodes, names = tx.rows(
        """MATCH (t:OntologyTerm) WHERE t.edition IN $editions AND t.names <> ''
        RETURN collect(t.node), collect(t.names)""",
        editions=list(editions),
    )[0]
    return nodes, names


def declaring(tx: Transaction, editions: Collection[str], declaration: str) -> list[str]:
    """Return, by name, the terms that own a statement which ends so."""
    found: list[str] = tx.value(
        """MATCH (t:OntologyTerm) WHERE t.edition IN $editions
        AND t.triples CONTAINS t.node + $declaration
        WITH t ORDER BY toLower(t.names), t.node RETURN collect(DISTINCT t.node)""",
        editions=list(editions),
        declaration=declaration,
    )
    return found


def descriptions(tx: Transaction, ontology: Ontology) -> Descriptions:
    """Return all of an ontology's statements."""
    ids = tx.value(
        "MATCH (t:OntologyTerm {edition: $edition}) RETURN collect(elementId(t))",
        edition=ontology.edition,
    )
    read = """UNWIND $ids AS id MATCH (t) WHERE elementId(t) = id AND t.edition = $edition
        RETURN collect([t.node, t.triples])"""
    rows = (
        row for part in in_parts(ids) for row in tx.value(read, ids=part, edition=ontology.edition)
    )
    return {node: triples.split(_BETWEEN) for node, triples in rows}


def nodes(tx: Transaction, ontology: Ontology) -> list[str]:
    """Return the owners of an ontology's statements."""
    found: list[str] = tx.value(
        "MATCH (t:OntologyTerm {edition: $edition}) RETURN collect(t.node)",
        edition=ontology.edition,
    )
    return found


def add_version(
    tx: Transaction, ontology: Ontology, delta: Delta | None, properties: Mapping[str, Any]
) -> None:
    """Record a change. The first import has no `delta`: it is what undoing all the rest leaves."""
    tx.queue(
        "CREATE (v:OntologyVersion) SET v = $given",
        given={
            "ontology": ontology.name,
            "version": ontology.version,
            "author": tx.author,
            "time": tx.now,
            "delta": delta and zlib.compress(json.dumps(delta).encode(), 1),
            **properties,
        },
    )


def versions(tx: Transaction, name: str, limit: int) -> list[Version]:
    """Return the latest changes, newest first."""
    fields = ", ".join(f".{field}" for field in Version.model_fields)
    found = tx.column(
        f"""MATCH (v:OntologyVersion {{ontology: $name}}) WHERE v.version > 0
        RETURN v {{{fields}}} ORDER BY v.version DESC LIMIT $limit""",
        name=name,
        limit=limit,
    )
    return [Version(**each | {"time": native(each["time"])}) for each in found]


def deltas(tx: Transaction, name: str, after: int, until: int) -> list[tuple[int, str, Delta]]:
    """Return the number, author and content of each change in a span, oldest first."""
    rows = tx.rows(
        """MATCH (v:OntologyVersion {ontology: $name}) WHERE $after < v.version <= $until
        AND v.delta IS NOT NULL RETURN v.version, v.author, v.delta ORDER BY v.version""",
        name=name,
        after=after,
        until=until,
    )
    return [(row[0], row[1], Delta(*json.loads(zlib.decompress(row[2])))) for row in rows]


def mark_draft(tx: Transaction, edition: str, discarded: bool) -> None:
    """Note an edition that no ontology names, so that its terms are removed in the end."""
    tx.queue(
        "MERGE (d:OntologyDraft {edition: $edition}) SET d.discarded = $discarded, d.time = $now",
        edition=edition,
        discarded=discarded,
        now=tx.now,
    )


def publish_draft(tx: Transaction, edition: str) -> None:
    """Note that an edition is whole."""
    tx.queue("MATCH (d:OntologyDraft {edition: $edition}) DELETE d", edition=edition)


def purge_some(tx: Transaction) -> bool:
    """Remove terms of a discarded edition, or of an import cut a day ago. Say if any is left."""
    edition = tx.value(
        """MATCH (d:OntologyDraft) WHERE d.discarded OR d.time < $now - duration('P1D')
        RETURN d.edition LIMIT 1""",
        now=tx.now,
    )
    if edition is None:
        return False
    if (
        tx.value(
            "MATCH (t:OntologyTerm {edition: $edition})"
            " WITH t LIMIT $limit DELETE t RETURN count(*)",
            edition=edition,
            limit=PURGED_AT_ONCE,
        )
        < PURGED_AT_ONCE
    ):
        publish_draft(tx, edition)
    return True


def remove(tx: Transaction, ontology: Ontology) -> None:
    """Remove an ontology and its history. Its terms are left for `purge_some`."""
    tx.queue("MATCH (o:StoredOntology {name: $name}) DELETE o", name=ontology.name)
    tx.queue(
        "MATCH (v:OntologyVersion {ontology: $name}) WHERE v.version > 0 DELETE v",
        name=ontology.name,
    )
    mark_draft(tx, ontology.edition, discarded=True)
