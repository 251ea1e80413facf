"""The ontology's part in routing: a sentence is nearer to a hypothesis whose concept it names."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from beliefgraph.language.claims import Claim
from beliefgraph.language.runtime import Floats
from beliefgraph.ontology import links
from beliefgraph.ontology.concepts import read_hierarchy
from beliefgraph.ontology.hierarchy import Hierarchy
from beliefgraph.ontology.vocabulary import fold, is_acronym, spaced, words
from beliefgraph.schema.transaction import Transaction

PULL = 0.15
"""The distance taken off for naming a hypothesis's concept, or a kind of it."""
KIN_SHARE = 0.3
"""A parent or a sibling pulls by this share of its Wu-Palmer likeness. Nothing farther does."""
DESCRIBED_CHARACTERS = 400
NAME_WORDS = 8
GUIDES_KEPT = 8


class Tie(NamedTuple):
    """How a concept that a sentence names is related to a hypothesis's."""

    named: str
    wanted: str
    likeness: float


class Guide:
    """The concepts of one network's hypotheses, within one hierarchy."""

    def __init__(self, hierarchy: Hierarchy, concepts: Sequence[Sequence[str]]) -> None:
        self._hierarchy = hierarchy
        self.concepts = [
            sorted({iri for name in names for iri in hierarchy.find(name)}) for names in concepts
        ]
        self._ties: defaultdict[str, dict[int, Tie]] = defaultdict(dict)
        for at, iris in enumerate(self.concepts):
            for tie in sorted(
                (t for iri in iris for t in self._around(iri)), key=lambda t: t.likeness
            ):
                self._ties[tie.named][at] = tie
        self._names: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        for concept in hierarchy.concepts.values():
            for name in (
                () if concept.deprecated else (concept.label, *concept.synonyms, *concept.codes)
            ):
                # Every name is kept: "water treatment" must not count as naming "water".
                self._names[fold(name)].append((name, concept.iri))
        self._tied = lru_cache(1024)(self._find_ties)

    def __bool__(self) -> bool:
        return any(self.concepts)

    def _around(self, wanted: str) -> list[Tie]:
        hierarchy = self._hierarchy
        below = hierarchy.descendants(wanted)
        kin = {*hierarchy.parents(wanted), *hierarchy.siblings(wanted)} - below.keys()
        return [Tie(iri, wanted, 1.0) for iri in below] + [
            Tie(iri, wanted, KIN_SHARE * (1 - hierarchy.distance(iri, wanted)))
            for iri in sorted(kin)
        ]

    def descriptions(self, at: int) -> tuple[str, ...]:
        """Return what the ontology says that a hypothesis's concepts are."""
        found = []
        for concept in (self._hierarchy.concepts[iri] for iri in self.concepts[at]):
            text = " ".join((concept.definition or "").split())
            sentences = re.match(rf".{{1,{DESCRIBED_CHARACTERS}}}[.!?](?=\s|$|\()", text)
            opening = sentences[0] if sentences else text[:DESCRIBED_CHARACTERS]
            if text:
                found.append(f"{spaced(concept.label)}: {opening}")
        return tuple(found)

    def mentions(self, text: str) -> list[str]:
        """Return the concepts that a text names. Of names that overlap, the longest counts."""
        said, found, start = words(text), [], 0
        while start < len(said):
            for end in range(min(len(said), start + NAME_WORDS), start, -1):
                fits = self._names.get("".join(said[start:end]), ())
                if iris := [iri for name, iri in fits if not is_acronym(name) or name in text]:
                    found += iris
                    start = end - 1
                    break
            start += 1
        return list(dict.fromkeys(found))

    def _find_ties(self, text: str) -> dict[int, Tie]:
        ties = [pair for iri in self.mentions(text) for pair in self._ties.get(iri, {}).items()]
        return dict(sorted(ties, key=lambda pair: pair[1].likeness))

    def __call__(self, claim: Claim) -> Floats:
        """Return what to add to the claim's distance from each hypothesis."""
        change = np.zeros(len(self.concepts), np.float32)
        for at, tie in self._tied(claim.resolved or claim.text).items():
            change[at] = -PULL * tie.likeness
        return change

    def path(self, claim: Claim, at: int) -> str | None:
        """Return the way from the concept that a claim names to a hypothesis's, if that counted."""
        if not (tie := self._tied(claim.resolved or claim.text).get(at)):
            return None
        return self._hierarchy.written_path(tie.named, tie.wanted)


def guide_for(tx: Transaction, network: str, concepts: Sequence[Sequence[str]]) -> Guide | None:
    """Return the guide for a network's hypotheses, if any names a stored concept."""
    if not any(concepts):
        return None
    hierarchy = read_hierarchy(tx, fiction=links.is_fiction(tx, network))
    return _guide(hierarchy, tuple(map(tuple, concepts))) or None


_guide = lru_cache(GUIDES_KEPT)(Guide)
