"""Whole ontologies: import, create, list and delete."""

import json
import re
import secrets
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import Field

from beliefgraph.errors import ConflictError, InputError
from beliefgraph.ontology import concepts, inferences, links, store
from beliefgraph.ontology.commit import Committed, Note, commit, reproject, reroute
from beliefgraph.ontology.history import Change, as_change
from beliefgraph.ontology.imports import Shelf, closure, missing_warnings
from beliefgraph.ontology.linking import relink
from beliefgraph.ontology.statements import Descriptions, describe, everything, line
from beliefgraph.ontology.store import Ontology
from beliefgraph.ontology.syntax.kinds import Syntax
from beliefgraph.ontology.terms import Term, read_term
from beliefgraph.ontology.vocabulary import DECLARATIONS, OWL, RDF
from beliefgraph.ontology.workspace import absolute_iri, read_steadily
from beliefgraph.schema.database import Database
from beliefgraph.schema.pipeline import collecting_rarely, overlapped
from beliefgraph.schema.transaction import Transaction

if TYPE_CHECKING:
    from beliefgraph.ontology.syntax.reading import Document

STAGED_FROM = 5000
"""An import that changes more terms stores them first, in transactions of this size."""
INCIDENTS = Path(__file__).with_name("incidents.ttl")
"""A small ontology of attacks, accidents, hazards, harms, facilities and actors."""
_NAME = re.compile(r"\w[\w .+-]{0,99}")


class Imported(Change):
    """What an import stored. For a new version, `added` and `removed` are the difference."""

    iri: str | None
    syntax: Syntax
    triples: int
    missing_imports: list[str]
    also_imported: list[str] = Field(description="The names under which its imports were stored")


def list_ontologies(db: Database) -> list[Ontology]:
    """Return every ontology, by name."""
    return list(db.read(store.ontologies).values())


def create_ontology(db: Database, name: str, iri: str | None = None) -> Ontology:
    """Start an empty ontology. New terms get their IRIs under `iri`."""
    _check_name(name)
    iri = absolute_iri(iri or f"urn:ontology:{name.replace(' ', '_')}")[1:-1]
    prefixes = {"": iri if iri[-1] in "#/" else f"{iri}#"}

    def work(tx: Transaction) -> Ontology:
        if name in store.ontologies(tx):
            raise ConflictError(f'There is an ontology "{name}" already.')
        empty = Ontology(name=name, edition=secrets.token_hex(6), prefix_json=json.dumps(prefixes))
        header = describe([line((f"<{iri}>", RDF.type, OWL.Ontology))])
        return commit(tx, empty, {}, header, Note("create")).ontology

    return db.write(work)


def import_ontology(
    db: Database,
    file: str | Path,
    name: str | None = None,
    imports: Sequence[str | Path] = (),
    fiction: bool = False,
) -> Imported:
    """Store a file, in place of any ontology of that name. The name defaults to the file's.

    `imports` are catalog files and folders in which to look for what it imports.
    """
    from beliefgraph.ontology.syntax.reading import read_document

    file = Path(file)
    name = _check_name(name or _name_for(file))
    shelf = Shelf(db, file, map(Path, imports))
    also: list[str] = []

    def gather(iris: Sequence[str]) -> list[str]:
        tried: set[str] = set()
        while True:
            stored = db.read(store.ontologies)
            missing = closure(stored, iris).missing
            if not (iri := next((each for each in missing if each not in tried), None)):
                return missing
            tried.add(iri)
            if found := shelf.find(iri):
                stem = _name_for(found[0])
                names = (stem, *(f"{stem}-{n}" for n in range(2, len(stored) + 4)))
                also.append(next(each for each in names if each not in (*stored, name)))
                _store(db, also[-1], found[1], found[0], fiction, iri)

    def declarations(iris: list[str]) -> str:
        gather(iris)
        return db.read(
            lambda tx: declarations_in(tx, closure(store.ontologies(tx), iris).ontologies)
        )

    with collecting_rarely(all_kept=True):
        db.progress("Reading", 0, None)
        document = read_document(db, file, declarations)
        if not document.descriptions:
            raise InputError(f"{file}: holds no triples.")
        done = _store(db, name, document, file, fiction)
    missing = gather(done.ontology.imports)
    if done.delta.added or done.delta.removed or also:
        relink(db)
    change = db.read(lambda tx: as_change(tx, done, listed=done.ontology.version > 1))
    change.warnings += [*document.warnings, *missing_warnings(missing)]
    return Imported(
        **dict(change),
        iri=done.ontology.iri,
        syntax=document.syntax,
        triples=done.ontology.triples,
        missing_imports=missing,
        also_imported=also,
    )


def _store(
    db: Database, name: str, document: "Document", file: Path, fiction: bool, alias: str = ""
) -> Committed:
    new, note = document.descriptions, Note("import", file.name)
    stored, old = read_steadily(db, lambda tx: _current(tx, name))
    if stored and fiction and not stored.fiction:
        raise ConflictError(f'You have an ontology of your own named "{name}". It was left alone.')
    ontology = (stored or Ontology(name=name, edition=secrets.token_hex(6))).model_copy(
        update={"prefix_json": json.dumps(document.prefixes), "fiction": fiction}
    )
    ontology.aliases = [alias] if alias else ontology.aliases
    staged = None
    if sum(old.get(owner) != new.get(owner) for owner in new.keys() | old.keys()) > STAGED_FROM:
        ontology.edition = secrets.token_hex(6)
        staged = _stage(db, ontology.edition, new)

    def work(tx: Transaction) -> Committed:
        now = store.ontologies(tx).get(name)
        if (now and (now.edition, now.version)) != (stored and (stored.edition, stored.version)):
            raise ConflictError(f'"{name}" was changed during the import, which was not applied.')
        if staged:
            store.publish_draft(tx, ontology.edition)
            if stored:
                store.mark_draft(tx, stored.edition, discarded=True)
        if stored and stored.fiction != fiction:
            store.renew_stamp(tx)
        done = commit(tx, ontology, old, new, note, staged)
        store.save(tx, done.ontology)
        return done

    db.progress("Building the hierarchy", 0, None)
    try:
        return db.write(work)
    except InputError:
        if staged:
            db.write(partial(store.mark_draft, edition=ontology.edition, discarded=True))
        raise
    finally:
        if staged:
            _purge(db)


def _current(tx: Transaction, name: str) -> tuple[Ontology | None, Descriptions]:
    stored = store.ontologies(tx).get(name)
    return stored, store.descriptions(tx, stored) if stored else {}


def _stage(db: Database, edition: str, descriptions: Descriptions) -> dict[str, Term]:
    """Store terms where nothing sees them. The next batch is prepared while one is written."""
    terms: dict[str, Term] = {}

    def readied(nodes: Sequence[str]) -> list[list[str]]:
        terms.update((node, read_term(node, descriptions[node])) for node in nodes)
        return [store.term_row(terms[node], descriptions[node]) for node in nodes]

    def write(tx: Transaction, rows: list[list[str]]) -> None:
        store.mark_draft(tx, edition, discarded=False)
        # A transaction is run again when the link is lost, even if it had been committed.
        if not store.terms_at(tx, [edition], rows[0][:1]):
            store.create_terms(tx, edition, rows)

    parts = map(readied, concepts.in_parts(sorted(descriptions), STAGED_FROM))
    for _ in overlapped(lambda rows: db.write(partial(write, rows=rows)), parts):
        db.progress("Storing terms", len(terms), len(descriptions))
    return terms


def delete_ontology(db: Database, name: str) -> Ontology:
    """Remove an ontology with its history. What others say of the same IRIs stays."""

    def work(tx: Transaction) -> Ontology:
        ontology = store.require(tx, name)
        reroute(tx, ontology, ())
        inferences.clear(tx, name)
        reproject(tx, ontology, dict.fromkeys(store.nodes(tx, ontology)))
        store.remove(tx, ontology)
        store.note_change(tx, ontology)
        tx.record_change("ontology delete", name, ontology.model_dump())
        return ontology

    deleted = db.write(work)
    _purge(db)
    relink(db)
    return deleted


def delete_unused_fiction(db: Database) -> None:
    """Remove the ontologies that came with fiction, once no network is fiction."""
    if not db.read(links.has_fiction):
        for ontology in list_ontologies(db):
            if ontology.fiction:
                delete_ontology(db, ontology.name)


def declarations_in(tx: Transaction, ontologies: Sequence[Ontology]) -> str:
    from beliefgraph.ontology.syntax.writing import rdfxml

    endings = tuple(f" {RDF.type} {kind} ." for kind in DECLARATIONS.values() if "skos" not in kind)
    found = {
        statement
        for ontology in ontologies
        for statement in everything(store.descriptions(tx, ontology))
        if statement.endswith(endings) and "\n" not in statement
    }
    return rdfxml(found, {}) if found else ""


def _purge(db: Database) -> None:
    while db.write(store.purge_some):
        db.progress("Removing old terms", 0, None)


def _name_for(file: Path) -> str:
    return re.sub(r"[^\w .+-]", "_", file.stem).lstrip(" .+-")[:90] or "ontology"


def _check_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise InputError(
            f'"{name[:120]}" cannot name an ontology.'
            " Use up to 100 letters, digits, spaces and . _ + -"
        )
    return name
