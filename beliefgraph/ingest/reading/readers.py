"""The reader's settings, and a reader for each network that knows the analysts' corrections."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from pydantic import BaseModel, Field

from beliefgraph.ingest.reading import store
from beliefgraph.language.hedges import DEFAULT_HEDGES, Hedges
from beliefgraph.ontology.concepts import stamp
from beliefgraph.reasoning.belief.networks.spans import period_bounds
from beliefgraph.reasoning.belief.structure import Structure, current_structure
from beliefgraph.reasoning.classify.topics import Topic
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import Transaction

if TYPE_CHECKING:
    from beliefgraph.ontology.routing import Guide
    from beliefgraph.reasoning.classify.reader import Reader

READERS_KEPT = 16


class ReaderSettings(BaseModel):
    """How text is read, throughout the store."""

    model: str = Field(description="The sentence-transformers model that routes sentences")
    hedges: dict[str, float] = Field(description="The probability that each hedge stands for")

    @property
    def vector_property(self) -> str:
        """Each model's vectors have a property of their own, so they never mix."""
        return f"vector_{hashlib.sha256(self.model.encode()).hexdigest()[:12]}"


class Brief(NamedTuple):
    """All that a network's reader is built from."""

    structure: Structure
    settings: ReaderSettings
    topics: tuple[Topic, ...]
    background: tuple[str, ...]
    guide: "Guide | None"
    has_ontology: bool
    own_texts: list[str]
    """What the network's author and the ontology say of the hypotheses."""

    def keep_vectors(self, tx: Transaction) -> None:
        """Store the vectors of `own_texts` for later processes, if this one has made them."""
        from beliefgraph.ingest.reading.statements import keep_vectors

        keep_vectors(tx, self.structure.name, self.settings.model, self.own_texts)

    def reader(self) -> "Reader":
        """Return the reader, loading its models on first use."""
        hedges = tuple(self.settings.hedges.items())
        return _reader(self.topics, self.background, self.settings.model, hedges, self.guide)


@lru_cache(READERS_KEPT)
def _reader(
    topics: tuple[Topic, ...],
    background: tuple[str, ...],
    model: str,
    hedges: tuple[tuple[str, float], ...],
    guide: "Guide | None",
) -> "Reader":
    from beliefgraph.reasoning.classify.reader import Reader

    distances = [guide] if guide else []
    return Reader(
        topics, model=model, hedges=dict(hedges), background=background, distances=distances
    )


def read_brief(tx: Transaction, network: str) -> Brief:
    """Gather a network's hypotheses, with the corrected sentences as further examples."""
    from beliefgraph.ingest.reading.statements import lend_vectors

    structure = current_structure(tx, network)
    taught: defaultdict[tuple[str | None, str], tuple[str, ...]] = defaultdict(tuple)
    for hypothesis, stance, text in store.lessons(tx, network):
        taught[hypothesis, stance] += (text,)
    tx.prefetch(store.reader_settings(), stamp())
    settings = stored_settings(tx)
    has_ontology = bool(tx.get(stamp())[0])
    guide = _guide(tx, structure) if has_ontology else None
    topics = tuple(
        Topic(
            h["id"],
            h["statement"],
            examples=(*(h["examples"] or ()), *taught[h["id"], "for"]),
            examples_against=taught[h["id"], "against"],
            related=(*taught[h["id"], "neither"], *(guide.descriptions(at) if guide else ())),
            counter_examples=taught[h["id"], "unrelated"],
            period=h["period"] and period_bounds(h["period"]),
        )
        for at, h in enumerate(structure.hypotheses)
    )
    own = [
        text
        for at, h in enumerate(structure.hypotheses)
        for text in (
            h["statement"],
            *(h["examples"] or ()),
            *(guide.descriptions(at) if guide else ()),
        )
    ]
    lend_vectors(tx, network, settings.model, own)
    return Brief(structure, settings, topics, taught[None, "unrelated"], guide, has_ontology, own)


def _guide(tx: Transaction, structure: Structure) -> "Guide | None":
    from beliefgraph.ontology.routing import guide_for

    return guide_for(tx, structure.name, [h["concepts"] or () for h in structure.hypotheses])


def stored_settings(tx: Transaction) -> ReaderSettings:
    """Return the settings in force: the defaults, under whatever the user has changed."""
    from beliefgraph.language.embedding import DEFAULT_EMBEDDING_MODEL

    model, edits = tx.get(store.reader_settings())[0]
    hedges = {**DEFAULT_HEDGES, **json.loads(edits or "{}")}
    return ReaderSettings(
        model=model or DEFAULT_EMBEDDING_MODEL,
        hedges={phrase: chance for phrase, chance in hedges.items() if chance is not None},
    )


def reader_settings(db: Database) -> ReaderSettings:
    """Return the routing model and the table of hedges."""
    return db.read(stored_settings)


def configure_reader(
    db: Database, model: str | None = None, hedges: Mapping[str, float | None] | None = None
) -> ReaderSettings:
    """Change the routing model, or some hedges: None removes one.

    All stored text then waits to be read again. Corrections stay.
    """
    edits = {" ".join(phrase.lower().split()): chance for phrase, chance in (hedges or {}).items()}
    Hedges({phrase: chance for phrase, chance in edits.items() if chance is not None})
    if model:
        from beliefgraph.language.embedding import embedder

        model = str(Path(model).resolve()) if Path(model).is_dir() else model
        embedder(model).encode(["A model that cannot be loaded is refused here."])

    def work(tx: Transaction) -> ReaderSettings:
        before = stored_settings(tx)
        old_model, old_edits = tx.get(store.reader_settings())[0]
        kept = {
            phrase: chance
            for phrase, chance in edits.items()
            if before.hedges.get(phrase) != chance
        }
        if kept or (model and model != before.model):
            store.set_reader_settings(
                tx, model or old_model, json.dumps(json.loads(old_edits or "{}") | kept)
            )
            previous = {phrase: before.hedges.get(phrase) for phrase in kept}
            tx.record_change(
                "reader configure",
                "reader",
                {"model": before.model, "hedges": previous},
                {"model": model, "hedges": kept},
            )
        return stored_settings(tx)

    return db.write(work)
