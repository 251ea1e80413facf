"""Search the evidence, look at one piece, and list what fits no hypothesis."""

import re
from datetime import datetime
from functools import partial
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field

from beliefgraph.errors import ForbiddenError, InputError, NotFoundError
from beliefgraph.ingest.entities.operations import entity_key
from beliefgraph.ingest.search import store
from beliefgraph.language.claims import QUESTIONS
from beliefgraph.reasoning.belief.structure import current_structure
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import Transaction

MAX_TERMS = 200
"""Lucene refuses a query of more than 1,024 clauses."""
EMBEDDED_AT_ONCE = 512
_PHRASE_OR_WORD = re.compile(r'["\u201c]([^"\u201c\u201d]+)["\u201d]|([^\s"]+)')


class BearingOn(BaseModel):
    """What a piece of evidence says of one hypothesis."""

    network: str
    hypothesis: str
    statement: str
    belief: float
    disbelief: float
    distance: float | None
    hedge: str | None
    model: str | None
    note: str | None
    yields_to: str | None = Field(description="The linked hypothesis on which the claim counts")
    corrected_by: str | None


def _by_question(given: Any) -> Any:
    if not isinstance(given, list):
        return given
    named = {q: sorted({name for asked, name in given if asked == q}) for q in QUESTIONS}
    return {question: names for question, names in named.items() if names}


Answers = Annotated[dict[str, list[str]], BeforeValidator(_by_question)]


class Evidence(BaseModel):
    """A piece of evidence, with where it came from and where it went."""

    id: str
    text: str | None
    time: datetime | None
    undated: bool | None
    source: str | None
    origin: str | None
    speaker: str | None
    report: str | None = None
    title: str | None = None
    start: int | None = None
    end: int | None = None
    retracted: bool = False
    answers: Answers
    bearings: list[BearingOn]
    score: float | None = Field(description="How well it matches a search")


class Narrowing(BaseModel, extra="forbid"):
    """Which evidence to look among."""

    hypothesis: str | None = Field(None, description="Only what bears on it. Needs a network")
    source: str | None = None
    entity: str | None = Field(None, description="Only what names it, under any spelling")
    unrouted: bool = Field(False, description="Only what fits no hypothesis. Needs a network")


class SourceInBrief(BaseModel):
    """A source and its rating."""

    id: str
    reliability: float | None
    grade: str | None
    supplied: int = Field(description="Reports and pieces of evidence, retracted or not")


def _among(db: Database, network: str | None, only: Narrowing | None) -> store.Among:
    only = only or Narrowing.model_validate({})
    if network is None and (only.hypothesis or only.unrouted):
        raise InputError("Choose a network, to narrow evidence by its hypotheses.")

    def work(tx: Transaction) -> store.Among:
        if network is not None:
            structure = current_structure(tx, network)
            if only.hypothesis:
                structure.number(only.hypothesis)
        entity = only.entity and entity_key(tx, only.entity)
        return store.Among(network, only.hypothesis, only.source, entity, only.unrouted)

    return db.read(work)


def search(
    db: Database,
    query: str,
    network: str | None = None,
    semantic: bool = False,
    limit: int = 20,
    skip: int = 0,
    only: Narrowing | None = None,
) -> list[Evidence]:
    """Return the evidence that best matches any text, by its words or, if `semantic`, its meaning.

    Words in double quotes must stand together. No other character is special.
    """
    among = _among(db, network, only)
    query = query.encode(errors="replace").decode()
    terms = [phrase or word for phrase, word in _PHRASE_OR_WORD.findall(query)][:MAX_TERMS]
    if not terms:
        return []
    if semantic:
        found = _by_meaning(db, query, among, skip, limit)
    else:
        lucene = " ".join('"' + term.replace("\\", "\\\\") + '"' for term in terms)
        found = db.read(lambda tx: store.by_words(tx, lucene, among, skip, limit))
    return [Evidence(**each) for each in found]


def list_evidence(
    db: Database,
    network: str | None = None,
    limit: int = 20,
    skip: int = 0,
    only: Narrowing | None = None,
) -> list[Evidence]:
    """Return a page of evidence, in the store's own order."""
    among = _among(db, network, only)
    return [Evidence(**each) for each in db.read(lambda tx: store.listed(tx, among, skip, limit))]


def find_sources(
    db: Database, containing: str = "", limit: int = 50, skip: int = 0
) -> list[SourceInBrief]:
    """Return a page of the sources with these characters in their id, by id."""
    found = db.read(lambda tx: store.sources(tx, containing, skip, limit))
    return [SourceInBrief(**each) for each in found]


def _by_meaning(
    db: Database, query: str, among: store.Among, skip: int, limit: int
) -> list[dict[str, Any]]:
    from beliefgraph.ingest.reading.readers import stored_settings
    from beliefgraph.ingest.reading.store import set_vectors
    from beliefgraph.language.embedding import embedder

    settings = db.read(stored_settings)
    encode, key = embedder(settings.model).encode, settings.vector_property
    # Judged evidence is not read on arrival, so its text gets a vector when first searched.
    lacking = db.read(lambda tx: store.without_vector(tx, key, among))
    for start in range(0, len(lacking), EMBEDDED_AT_ONCE):
        texts = db.read(partial(store.texts, ids=lacking[start : start + EMBEDDED_AT_ONCE]))
        rows = list(zip(texts, encode(list(texts.values())).tolist(), strict=True))
        try:
            db.write(partial(set_vectors, model=settings.model, vector=key, rows=rows))
        except ForbiddenError as error:
            raise ForbiddenError(
                f"{len(lacking):,} pieces of evidence are not yet indexed by meaning, which a"
                " writer's next search by meaning does. Until then, search by words."
            ) from error
        db.progress("Indexing meanings", start + len(rows), len(lacking))
    vector = encode([query])[0].tolist()
    return db.read(lambda tx: store.by_vector(tx, key, vector, among, skip, limit))


def show_evidence(db: Database, id: str) -> list[Evidence]:
    """Return a piece of evidence, or a report's sentences in order."""
    if not (found := db.read(lambda tx: store.by_id(tx, id))):
        raise NotFoundError(f'No evidence or report "{id}", or it is retracted.')
    return [Evidence(**each) for each in found]


def unrouted(db: Database, network: str, limit: int = 100, skip: int = 0) -> list[Evidence]:
    """Return the evidence that fits none of a network's hypotheses, newest first."""

    def work(tx: Transaction) -> list[dict[str, Any]]:
        current_structure(tx, network)
        return store.unrouted(tx, network, skip, limit)

    return [Evidence(**each) for each in db.read(work)]
