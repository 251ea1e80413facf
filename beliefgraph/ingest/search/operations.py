"""Search the evidence, look at one piece, and list what fits no hypothesis."""

import re
from datetime import datetime
from functools import partial
from typing import Any

from pydantic import BaseModel, Field, field_validator

from beliefgraph.errors import NotFoundError
from beliefgraph.ingest.search import store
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
    belief: float
    disbelief: float
    distance: float | None
    hedge: str | None
    model: str | None
    note: str | None
    yields_to: str | None = Field(description="The linked hypothesis on which the claim counts")
    corrected_by: str | None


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
    answers: dict[str, list[str]]
    bearings: list[BearingOn]
    score: float | None = Field(description="How well it matches a search")

    @field_validator("answers", mode="before")
    @classmethod
    def _by_question(cls, given: Any) -> Any:
        if not isinstance(given, list):
            return given
        return {
            question: sorted({name for q, name in given if q == question}) for question, _ in given
        }


def search(
    db: Database, query: str, network: str | None = None, semantic: bool = False, limit: int = 20
) -> list[Evidence]:
    """Return the evidence that best matches any text, by its words or, if `semantic`, its meaning.

    Words in double quotes must stand together. No other character is special.
    """
    if network is not None:
        db.read(lambda tx: current_structure(tx, network))
    query = query.encode(errors="replace").decode()
    terms = [phrase or word for phrase, word in _PHRASE_OR_WORD.findall(query)][:MAX_TERMS]
    if not terms:
        return []
    if semantic:
        found = _by_meaning(db, query, network, limit)
    else:
        lucene = " ".join('"' + term.replace("\\", "\\\\") + '"' for term in terms)
        found = db.read(lambda tx: store.by_words(tx, lucene, network, limit))
    return [Evidence(**each) for each in found]


def _by_meaning(db: Database, query: str, network: str | None, limit: int) -> list[dict[str, Any]]:
    from beliefgraph.ingest.reading.readers import stored_settings
    from beliefgraph.ingest.reading.store import set_vectors
    from beliefgraph.language.embedding import embedder

    settings = db.read(stored_settings)
    encode, key = embedder(settings.model).encode, settings.vector_property
    # Judged evidence is not read on arrival, so its text gets a vector when first searched.
    lacking = db.read(lambda tx: store.without_vector(tx, key, network))
    for start in range(0, len(lacking), EMBEDDED_AT_ONCE):
        texts = db.read(partial(store.texts, ids=lacking[start : start + EMBEDDED_AT_ONCE]))
        rows = list(zip(texts, encode(list(texts.values())).tolist(), strict=True))
        db.write(partial(set_vectors, model=settings.model, vector=key, rows=rows))
        db.progress("Indexing meanings", start + len(rows), len(lacking))
    vector = encode([query])[0].tolist()
    return db.read(lambda tx: store.by_vector(tx, key, vector, network, limit))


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
