"""The one path by which an ontology changes: terms, history and the concept graph together."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from beliefgraph.ontology import concepts, links, store
from beliefgraph.ontology.imports import Header, closure, header_of
from beliefgraph.ontology.statements import Delta, Descriptions, Statement, difference
from beliefgraph.ontology.store import Ontology
from beliefgraph.ontology.terms import Term, read_term
from beliefgraph.ontology.vocabulary import fold, local_name
from beliefgraph.schema.transaction import Transaction


class Note(NamedTuple):
    """What the history says of a change."""

    action: str
    message: str | None = None
    undoes: int | None = None


class Committed(NamedTuple):
    """A change that has been written."""

    ontology: Ontology
    delta: Delta
    renamed: set[str]
    """The names under which entities may now link otherwise."""


def count_triples(statements: Iterable[Statement]) -> int:
    """Return how many triples some statements hold."""
    return sum(statement.count("\n") + 1 for statement in statements)


def commit(
    tx: Transaction,
    before: Ontology,
    old: Descriptions,
    new: Descriptions,
    note: Note,
    staged: Mapping[str, Term] | None = None,
) -> Committed:
    """Replace the statements of some terms. `staged` holds the terms if they are stored already."""
    first = before.version == 0
    delta = Delta([s for some in new.values() for s in some], []) if first else difference(old, new)
    if not (first or delta.added or delta.removed):
        return Committed(before, delta, set())
    touched = [owner for owner in new | old if old.get(owner, []) != new.get(owner, [])]
    terms = staged or {owner: read_term(owner, new[owner]) for owner in touched if new.get(owner)}
    ontology = before.model_copy(update={"version": before.version + 1})
    ontology.triples += count_triples(delta.added) - count_triples(delta.removed)
    if first or (before.iri and f"<{before.iri}>" in touched) or not before.iri:
        lost = header_of(old) and Header()
        if header := header_of(new) or lost:
            ontology.iri, ontology.version_iri = header.iri, header.version_iri
            ontology.imports = list(header.imports)
    if staged is None:
        store.delete_terms(tx, ontology.edition, [owner for owner in touched if old.get(owner)])
        store.create_terms(tx, ontology.edition, [store.term_row(terms[o], new[o]) for o in terms])
    reproject(tx, ontology, {owner: terms.get(owner) for owner in touched})
    store.save(tx, ontology)
    counts = {"added": len(delta.added), "removed": len(delta.removed)}
    store.add_version(tx, ontology, None if first else delta, note._asdict() | counts)
    store.note_change(tx, ontology)
    tx.record_change(
        f"ontology {note.action}",
        ontology.name,
        {"version": before.version},
        {"version": ontology.version} | counts,
    )
    ontology.stale = None if before.stale is None else True
    changed = [] if staged or first else _changed(old, terms, touched)
    renamed = {
        n for was, now in changed if _naming(was) != _naming(now) for n in was.names + now.names
    }
    if changed or staged or first:
        reroute(
            tx,
            ontology,
            None if staged and not first else renamed | set(touched if changed else ()),
        )
    return Committed(ontology, delta, renamed)


def reproject(tx: Transaction, ontology: Ontology, terms: Mapping[str, Term | None]) -> None:
    """Bring the concept graph into step with what one ontology now says of some nodes."""
    name = ontology.name
    stored = store.ontologies(tx) | {name: ontology}
    others = {o.edition: o.name for o in stored.values() if o.name != name}
    said: dict[str, list[tuple[str, Term]]] = {
        node: [(name, term)] if term else [] for node, term in terms.items() if node[0] == "<"
    }
    for edition, node, statements in store.terms_at(tx, others, said):
        said[node].append((others[edition], read_term(node, statements)))
        said[node].sort(key=lambda account: account[0])
    concepts.sweep(tx, concepts.project(tx, said, {n for n, o in stored.items() if o.fiction}))


def reroute(tx: Transaction, ontology: Ontology, gone: Collection[str] | None) -> None:
    """Have text routed again to the hypotheses that name a concept of this ontology, or one `gone`.

    None stands for any name.
    """
    if not (hypotheses := links.hypothesis_concepts(tx, ontology.fiction)):
        return
    names = {name for _, _, some in hypotheses for name in some}
    editions = [
        o.edition for o in closure(store.ontologies(tx), ontology.imports, ontology).ontologies
    ]
    found = store.terms_with(tx, editions, set(map(store.name_key, names)))
    found += store.terms_at(tx, editions, [f"<{name.strip('<>')}>" for name in names])
    held = [
        n for _, node, some in found for n in (node, local_name(node), *read_term(node, some).names)
    ]
    concerned = set(map(fold, [*held, *(names if gone is None else gone)]))
    affected = defaultdict(list)
    for network, id, some in hypotheses:
        if concerned.intersection(map(fold, some)):
            affected[network].append(id)
    links.read_again(tx, dict(affected))


def _changed(
    old: Descriptions, terms: Mapping[str, Term], touched: Collection[str]
) -> list[tuple[Term, Term]]:
    pairs = ((read_term(o, old.get(o, ())), terms.get(o) or Term(o)) for o in touched)
    return [(was, now) for was, now in pairs if was != now]


def _naming(term: Term) -> tuple[object, ...]:
    return term.is_concept, term.deprecated, term.names, term.types
