"""Links entities to concepts: by label and synonym as they arrive, and by meaning on request."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache, partial
from typing import NamedTuple

from pydantic import BaseModel

from beliefgraph.errors import did_you_mean
from beliefgraph.ontology import concepts, links, store
from beliefgraph.ontology.links import Link
from beliefgraph.ontology.terms import Term, read_term
from beliefgraph.ontology.vocabulary import fold, is_acronym, local_name, words
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import Transaction

ENTITIES_AT_ONCE = 2000
NAME_WORDS = 5
HEAD_SCORE = 0.8
"""For a name that only ends in a concept's: "a white delivery van"."""

_TRAILING = re.compile(
    r"\s(?:of|in|on|at|to|for|from|with|by|near|into|that|which|who)\s|[,(]", re.IGNORECASE
)
_ARTICLE = re.compile(r"^(?:an?|the)\s+", re.IGNORECASE)


class EntityLink(BaseModel):
    """An entity and a concept that it is an instance of."""

    entity: str
    iri: str
    label: str
    by: str
    score: float


class Linked(BaseModel):
    """How many entities are linked to an ontology's concepts, in each way."""

    entities: int
    by: dict[str, int]
    links: list[EntityLink]
    warnings: list[str]


class _Meant(NamedTuple):
    rank: int
    by: str
    name: str
    iri: str
    ontology: str


def link_entities(db: Database, name: str, by_meaning: bool = True, limit: int = 100) -> Linked:
    """Link every entity to an ontology, and turn linking by meaning on or off from now on."""

    def choose(tx: Transaction) -> None:
        ontology = store.require(tx, name)
        if ontology.by_meaning != by_meaning:
            store.save(tx, ontology.model_copy(update={"by_meaning": by_meaning}))
            store.renew_stamp(tx)
            tx.record_change("ontology link", name, ontology.by_meaning, by_meaning)

    db.write(choose)
    relink(db)
    return list_links(db, name, limit)


def list_links(db: Database, name: str, limit: int = 100) -> Linked:
    """Return the links from entities to an ontology's concepts."""
    counts, rows = db.read(lambda tx: links.summary(tx, store.require(tx, name).name, limit))
    return Linked(
        entities=sum(counts.values()),
        by=counts,
        links=[EntityLink(**row) for row in rows],
        warnings=db.read(unknown_concepts),
    )


def unknown_concepts(tx: Transaction, only: str | None = None) -> list[str]:
    """Return a warning for each concept that no ontology has, in all networks or `only` one."""
    warnings, is_fiction = [], cache(partial(links.is_fiction, tx))
    for network, id, names in links.hypothesis_concepts(tx, fiction_only=False):
        if only not in (None, network):
            continue
        hierarchy = concepts.read_hierarchy(tx, fiction=is_fiction(network))
        warnings += [
            f'Hypothesis "{id}" of "{network}" names the concept "{name}", which no stored'
            f" ontology has.{did_you_mean(name, (c.label for c in hierarchy.concepts.values()))}"
            for name in names
            if not hierarchy.find(name)
        ]
    return warnings


def relink(db: Database, names: Collection[str] | None = None) -> None:
    """Link again all entities, or those that some changed names could concern."""
    stems = (
        None
        if names is None
        else sorted({w[-1][: max(3, len(w[-1]) - 1)] for n in names if (w := words(n))})
    )
    keys = db.read(lambda tx: links.entity_keys(tx, stems, list(names or ())))
    for done, part in enumerate(concepts.in_parts(keys, ENTITIES_AT_ONCE)):
        db.progress("Linking entities", done * ENTITIES_AT_ONCE, len(keys))
        db.write(partial(_link, keys=part, again=True))
    if keys:
        link_by_meaning(db)


def link_new(tx: Transaction, keys: Sequence[str]) -> None:
    """Link those of some entities that have no concept yet."""
    if keys:
        _link(tx, keys, again=False)


def link_by_meaning(db: Database) -> None:
    """Link the entities that no name fitted to the nearest concept, where that is turned on."""
    while waiting := db.read(lambda tx: links.awaiting_meaning(tx, ENTITIES_AT_ONCE)):
        from beliefgraph.ontology.meaning import nearest_concepts

        found: list[Link] = []
        for ontology in db.read(store.ontologies).values():
            if ontology.by_meaning:
                some = [e for e in waiting if e.fiction or not ontology.fiction]
                hierarchy = concepts.load_hierarchy(db, [ontology.name])
                nearest = nearest_concepts(db, hierarchy, [_head(e.name) for e in some])
                found += [
                    Link(e.key, near[0], "meaning", near[1], ontology.name)
                    for e, near in zip(some, nearest, strict=True)
                    if near
                ]
        db.write(partial(links.replace, keys=[e.key for e in waiting], links=found, awaiting=[]))


def _head(name: str) -> str:
    return _ARTICLE.sub("", _TRAILING.split(name, 1)[0]).strip() or name


def _candidates(name: str) -> list[str]:
    """Return the name, and then the ever shorter endings of its head phrase."""
    head = _head(name).split()[-NAME_WORDS:]
    return list(
        dict.fromkeys(
            [name, _ARTICLE.sub("", name), *(" ".join(head[n:]) for n in range(len(head)))]
        )
    )


def _link(tx: Transaction, keys: Sequence[str], again: bool) -> None:
    stored = [o for o in store.ontologies(tx).values() if again or not o.fiction]
    fiction = {o.name for o in stored if o.fiction}
    entities = links.entities(tx, keys, again, bool(fiction))
    candidates = {e.key: _candidates(e.name) if not e.is_time else [] for e in entities}
    editions = {o.edition: o.name for o in stored}
    wanted = {store.name_key(each) for some in candidates.values() for each in some}
    meant = defaultdict(list)
    for edition, node, statements in store.terms_with(tx, editions, wanted):
        for each in _meanings(read_term(node, statements), editions[edition]):
            meant[fold(each.name)].append(each)
    found, awaiting = list[Link](), []
    for entity in entities:
        usable = [o for o in stored if entity.fiction or not o.fiction]
        fitting = [
            link for o in usable for link in _best(entity, candidates[entity.key], meant, o.name)
        ]
        found += {link.iri: link for link in fitting}.values()
        if not fitting and not entity.is_time and any(o.by_meaning for o in usable):
            awaiting.append(entity.key)
    if entities:
        links.replace(tx, [e.key for e in entities], found, awaiting)


def _meanings(term: Term, ontology: str) -> list[_Meant]:
    """An entity with an individual's name is an instance of that one's types."""
    if term.deprecated:
        return []
    labels = [each.text for each in term.labels] or [local_name(term.node)]
    names = [(0, "label", n) for n in labels] + [
        (1, "synonym", n) for n in (*term.synonyms, *term.codes)
    ]
    targets = [term.node] if term.is_concept else term.types
    return [_Meant(*name, target[1:-1], ontology) for name in names for target in targets]


def _best(
    entity: links.Entity, candidates: list[str], meant: dict[str, list[_Meant]], ontology: str
) -> list[Link]:
    for text in candidates:
        # An acronym fits only in capitals: "us" is not the US.
        fits = [
            each
            for each in meant.get(fold(text), ())
            if each.ontology == ontology and not (is_acronym(each.name) and each.name not in text)
        ]
        if fits:
            score = (
                1.0
                if fold(text) == fold(_ARTICLE.sub("", entity.name)) or text == entity.name
                else HEAD_SCORE
            )
            return [
                Link(entity.key, m.iri, m.by, score, ontology)
                for m in fits
                if m.rank == min(fits).rank
            ]
    return []
