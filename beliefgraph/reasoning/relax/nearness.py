"""How near one name or text is to another: by case, spelling, the ontology, or meaning.

Distances run from 0, no change, to 1, which is what dropping a condition costs.
"""

import re
import unicodedata
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from rapidfuzz.distance import OSA

from beliefgraph.errors import UnavailableError
from beliefgraph.ontology.concepts import load_hierarchy
from beliefgraph.ontology.hierarchy import Concept, Hierarchy
from beliefgraph.reasoning.relax.results import ChangeKind
from beliefgraph.reasoning.relax.store import Prober, in_background

SLIP = 0.05
"""Letter case, or a value of the wrong type: the user meant exactly what is stored."""
TYPO, PER_EDIT = 0.05, 0.05
KIN, PER_STEP, MAX_STEPS = 0.15, 0.1, 4
NO_TYPO = 0.6
"""Added to a respelling of something that the graph does hold."""
MEANING, LEAST_LIKENESS = 0.4, 0.6
MAX_MEANINGS = 300
"""Texts that are compared by meaning: about two seconds of the model's time."""
MAX_KIN = 5_000


class Near(NamedTuple):
    """How far a stored name is from the one asked for, and why."""

    kind: ChangeKind
    distance: float
    reason: str
    under: str | None = None
    """The concept above both."""


def _folded(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def by_letters(asked: str, stored: str, known: bool = False) -> Near | None:
    """Compare by case and spelling. `known` says that the graph holds what was asked for."""
    if asked.casefold() == stored.casefold():
        return Near("case", SLIP, "letter case")
    first, second = _folded(asked), _folded(stored)
    allowed = 0 if len(first) < 3 else 1 if len(first) < 6 else 2 if len(first) < 14 else 3
    edits = OSA.distance(first, second, score_cutoff=allowed)
    if not first or edits > allowed:
        return None
    distance = TYPO + PER_EDIT * max(edits, 0.5) + NO_TYPO * (known and edits > 0)
    return Near("spelling", distance, "spelling")


def _as_words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).lower()


class Vocabulary:
    """The graph's labels, types, keys and concepts, each read at first use."""

    def __init__(self, prober: Prober, meaning: bool) -> None:
        self._prober, self._meaning = prober, meaning

    @cached_property
    def names(self) -> dict[str, list[str]]:
        """The labels, relationship types and property keys, under `label`, `type` and `key`."""
        [row] = self._prober.rows(
            """RETURN COLLECT { CALL db.labels() YIELD label RETURN label } AS label,
            COLLECT { CALL db.relationshipTypes() YIELD relationshipType AS t RETURN t } AS type,
            COLLECT { CALL db.propertyKeys() YIELD propertyKey AS k RETURN k } AS key"""
        )
        return row

    @cached_property
    def hierarchy(self) -> Hierarchy:
        """The stored ontologies or, with none, any concepts that were written with Cypher."""
        if "Concept" not in self.names["label"]:
            return Hierarchy()
        if stored := load_hierarchy(self._prober.db, fiction=True):
            return stored
        concepts, links = self._prober.value(
            """RETURN [COLLECT { MATCH (c:Concept) WHERE c.label IS :: STRING NOT NULL
                RETURN [coalesce(c.iri, c.label), c.label] },
            COLLECT { MATCH (c:Concept)-[:SUBCLASS_OF]->(up:Concept)
                WHERE c.label IS :: STRING NOT NULL AND up.label IS :: STRING NOT NULL
                RETURN [coalesce(c.iri, c.label), coalesce(up.iri, up.label)] }]"""
        )
        return Hierarchy((Concept(*each) for each in concepts), map(tuple, links))

    def kin(self, asked: str) -> list[str]:
        """Return the labels and IRIs of the concepts nearest to one."""
        hierarchy = self.hierarchy
        steps = {
            other: up + down
            for iri in hierarchy.find(asked)
            for top, up in reversed(hierarchy.ancestors(iri).items())
            if up < MAX_STEPS
            for other, down in hierarchy.descendants(top).items()
        }
        nearest = sorted(steps, key=lambda iri: steps[iri])[:MAX_KIN]
        return [name.lower() for iri in nearest for name in (iri, hierarchy.label(iri))]

    def by_ontology(self, asked: str, stored: str) -> Near | None:
        """Compare two names by the steps between their concepts."""
        hierarchy = self.hierarchy
        pairs = [(a, s) for a in hierarchy.find(asked) for s in hierarchy.find(stored)]
        steps, first, second = min(
            ((hierarchy.distance(a, s, "path"), a, s) for a, s in pairs), default=(None, "", "")
        )
        if steps is None or steps > MAX_STEPS or not (top := hierarchy.meeting(first, second)):
            return None
        if steps == 0:
            return Near("ontology", KIN, "another name of the concept")
        under = hierarchy.label(top)
        reason = (
            "a broader concept"
            if top == second
            else "a narrower concept"
            if top == first
            else f"also a kind of {under}"
        )
        return Near("ontology", KIN + PER_STEP * steps, reason, under)

    def near(self, asked: str, stored: Collection[str], known: bool) -> dict[str, Near]:
        """Return the stored names that are near one. Meaning is tried if nothing else is."""
        found = {}
        for name in stored:
            ways = (by_letters(asked, name, known), self.by_ontology(asked, name))
            if name != asked and any(ways):
                found[name] = min(filter(None, ways), key=lambda way: way.distance)
        if found or known or not self._meaning:
            return found
        words = [name for name in stored if name != asked and re.search(r"[^\W\d]{3}", name)]
        return self._by_meaning(asked, words[:MAX_MEANINGS]) if words else {}

    def _by_meaning(self, asked: str, stored: list[str]) -> dict[str, Near]:
        def compare() -> list[float]:
            from beliefgraph.language.embedding import embedder

            vectors = embedder().recall([_as_words(text[:200]) for text in (asked, *stored)])
            return list(map(float, embedder().likeness(vectors[1:] @ vectors[0])))

        try:
            likeness = in_background(compare).result(max(self._prober.seconds_left, 0) * 0.9)
        except (TimeoutError, UnavailableError) as error:
            self._meaning = False
            reason = str(error) or "The text model did not answer in time."
            self._prober.note(f"Names close in meaning were not looked for. {reason}", True)
            return {}
        return {
            name: Near("meaning", MEANING + max(1 - like, 0), "close in meaning")
            for name, like in zip(stored, likeness, strict=True)
            if like >= LEAST_LIKENESS
        }
