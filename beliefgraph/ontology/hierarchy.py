"""The concepts of some ontologies, held in memory, and the distances between them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from beliefgraph.errors import InputError, NotFoundError, did_you_mean
from beliefgraph.ontology.vocabulary import fold, local_name

Measure = Literal["path", "wu-palmer", "lin"]


class Concept(NamedTuple):
    """A class, or a concept of a SKOS vocabulary."""

    iri: str
    label: str
    synonyms: Sequence[str] = ()
    definition: str | None = None
    deprecated: bool = False
    codes: Sequence[str] = ()


class Hierarchy:
    """Concepts by IRI, each under any number of parents. Cycles do no harm. It never changes.

    Equivalent concepts are no step apart, and share their parents and children.
    """

    def __init__(
        self,
        concepts: Iterable[Concept] = (),
        subclasses: Iterable[tuple[str, str]] = (),
        equivalents: Iterable[tuple[str, str]] = (),
    ) -> None:
        self.concepts: Mapping[str, Concept] = {each.iri: each for each in concepts}
        self._up: dict[str, list[str]] = {}
        self._down: dict[str, list[str]] = {}
        self._same: dict[str, list[str]] = {}
        for child, parent in sorted(set(subclasses)):
            self._up.setdefault(child, []).append(parent)
            self._down.setdefault(parent, []).append(child)
        for first, second in sorted(equivalents):
            self._same.setdefault(first, []).append(second)
            self._same.setdefault(second, []).append(first)
        self._above = lru_cache(1 << 14)(lambda iri: self._walk(iri, self._up))
        self._size = lru_cache(None)(lambda iri: len(self._walk(iri, self._down)))

    def __len__(self) -> int:
        return len(self.concepts)

    @cached_property
    def _named(self) -> dict[str, list[tuple[int, str, str]]]:
        named = defaultdict(list)
        for c in self.concepts.values():
            ranked = [(0, c.label), *((1, n) for n in (*c.codes, local_name(c.iri)))]
            for rank, name in (*ranked, *((2, n) for n in c.synonyms)):
                named[fold(name)].append((rank + 3 * c.deprecated, name, c.iri))
        return dict(named)

    def find(self, name: str) -> list[str]:
        """Return the concepts with this IRI, else label, else code or local name, else synonym.

        Case, spacing and plurals count only to choose among several.
        """
        if (iri := name.strip().strip("<>")) in self.concepts:
            return [iri]
        ranked = [((r, n != name), iri) for r, n, iri in self._named.get(fold(name), ())]
        return sorted({iri for rank, iri in ranked if rank == min(ranked)[0]})

    def require(self, name: str) -> str:
        """Return the one concept with this name, or raise an error that helps to find it."""
        found = self.find(name)
        if not found:
            labels = (each.label for each in self.concepts.values())
            raise NotFoundError(f'No concept "{name}".{did_you_mean(name, labels)}')
        if len(found) > 1:
            raise InputError(f'"{name}" names several concepts. Give one of: {", ".join(found)}')
        return found[0]

    def label(self, iri: str) -> str:
        """Return the name to show."""
        return self.concepts[iri].label

    def parents(self, iri: str) -> list[str]:
        """Return the concepts directly above."""
        return list(self._up.get(iri, ()))

    def children(self, iri: str) -> list[str]:
        """Return the concepts directly below."""
        return list(self._down.get(iri, ()))

    def siblings(self, iri: str) -> list[str]:
        """Return the other children of its parents."""
        return sorted({c for parent in self.parents(iri) for c in self._down[parent]} - {iri})

    def ancestors(self, iri: str) -> dict[str, int]:
        """Return the steps up to each concept above, and 0 for itself."""
        return {each: steps for each, (steps, _) in self._above(iri).items()}

    def descendants(self, iri: str) -> dict[str, int]:
        """Return the steps down to each concept below, and 0 for itself."""
        return {each: steps for each, (steps, _) in self._walk(iri, self._down).items()}

    def depth(self, iri: str) -> int:
        """Return the steps to the farthest ancestor, counting a top concept as 1."""
        return 1 + max(steps for steps, _ in self._above(iri).values())

    def information(self, iri: str) -> float:
        """Return the information content, from how much lies below (Seco et al. 2004)."""
        return 1 - math.log(self._size(iri)) / math.log(len(self) + 1)

    def meeting(self, first: str, second: str) -> str | None:
        """Return the shared ancestor on the shortest path, if they have one."""
        shared = self._shared(first, second)
        return min(shared, key=lambda iri: (shared[iri], iri)) if shared else None

    def path(self, first: str, second: str) -> list[str] | None:
        """Return the shortest way up from one and down to the other, with both ends."""
        top = self.meeting(first, second)
        if top is None:
            return None
        return [*self._descent(top, first)[::-1], *self._descent(top, second)[1:]]

    def written_path(self, first: str, second: str) -> str:
        """Return the path between related concepts as "Truck bomb < Explosive > Grenade"."""
        way = self.path(first, second) or [first]
        top, labels = way.index(self.meeting(first, second) or first), list(map(self.label, way))
        return " > ".join([" < ".join(labels[: top + 1]), *labels[top + 1 :]])

    def distance(self, first: str, second: str, measure: Measure = "wu-palmer") -> float:
        """Return the steps on the shortest path, or 1 less the likeness of Wu-Palmer or of Lin.

        With no shared ancestor, the first is infinite and the others are 1.
        """
        shared = self._shared(first, second)
        if measure == "path":
            return min(shared.values(), default=math.inf)
        if not shared:
            return 1.0
        if measure == "wu-palmer":
            return min(steps / (steps + 2 * self.depth(iri)) for iri, steps in shared.items())
        own = self.information(first) + self.information(second)
        return 1 - 2 * max(map(self.information, shared)) / own

    def _shared(self, first: str, second: str) -> dict[str, int]:
        one, other = self._above(first), self._above(second)
        return {iri: one[iri][0] + other[iri][0] for iri in one if iri in other}

    def _descent(self, top: str, bottom: str) -> list[str]:
        reached, way = self._above(bottom), [top]
        while way[-1] != bottom:
            way.append(reached[way[-1]][1])
        return way

    def _walk(self, start: str, edges: dict[str, list[str]]) -> dict[str, tuple[int, str]]:
        """Return the steps to each concept in one direction, and the concept before it."""
        reached, level, steps = {start: (0, start)}, [start], 0
        while level:
            for iri in level:
                for same in self._same.get(iri, ()):
                    if same not in reached:
                        reached[same] = (steps, iri)
                        level.append(same)
            steps += 1
            onward = {n: (steps, i) for i in level for n in edges.get(i, ()) if n not in reached}
            reached.update(onward)
            level = list(onward)
        return reached
