"""SUBDUE's beam search, in time that grows with the instances and not with the graph.

Candidates are ranked from counts alone, and only the leading ones are examined exactly. The
exact value moves in large steps with the longest row and the most parallel edges, and a step can
hide a half-grown pattern. So the beam keeps the best by each ranking.
"""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beliefgraph.reasoning.patterns.graph import Instances, Shape
from beliefgraph.reasoning.patterns.options import Options
from beliefgraph.reasoning.patterns.search.index import Extensions, Index
from beliefgraph.reasoning.patterns.search.measures import (
    Compression,
    Counts,
    Coverage,
    Floats,
    Found,
)

BEAM = 4
LEAST_LIMIT = 1000
"""SUBDUE's limit is half the edges, which cuts short the search of a small graph."""
EXAMINED = 4
"""Candidates examined exactly at one size, for each place in the beam."""
PATIENCE = 8
"""Sizes after which a search ends, if it has found nothing better and its values are not rising."""
SWAPS, SWAP_WORK = 100, 200_000
"""At the end, the exchanges of one instance for another that are tried, and their vertices."""
CLOSE = 0.998
"""Exchanges move a value by less than this, so a pattern that is further behind cannot win."""


class _Parent(NamedTuple):
    shape: Shape
    instances: Instances
    """Overlapping ones too, since the one that can grow may not be the one that was packed."""
    value: float


def measure_for(index: Index, options: Options) -> Compression | Coverage:
    """Return the measure that the options name."""
    if options.eval in ("setcover", "separation"):
        return Coverage(index, options.eval == "separation")
    return Compression(index, options.eval == "size", options.overlap)


class BeamSearch:
    """One iteration. `hidden` labels stand for earlier patterns, and are no finding alone."""

    def __init__(
        self, index: Index, options: Options, hidden: set[int], expired: Callable[[], bool]
    ) -> None:
        self._index, self._options, self._hidden, self._expired = index, options, hidden, expired
        self._measure = measure_for(index, options)
        self._beam = options.beam or BEAM
        self._limit = options.limit or max(len(index.graph.sources) // 2, LEAST_LIMIT)
        self._least = 1 if index.graph.negatives else 2
        self._best: list[Found] = []
        self._every: dict[Shape, Instances] = {}
        self._last_resort: list[_Parent] = []

    def run(self) -> list[Found]:
        """Return the best patterns, best first."""
        parents = self._seeds()
        tops: list[float] = []
        stale = 0
        while parents and self._limit and not (tops and self._expired()):
            before = self._bar(), self._best[0].value if self._best else None
            parents = self._next(parents, urgent=not tops)
            tops.append(max((parent.value for parent in parents), default=0))
            same = self._best and before == (self._bar(), self._best[0].value)
            stale = stale + 1 if same else 0
            if stale > PATIENCE and tops[-1] <= tops[-1 - PATIENCE]:
                break
            bar = self._bar()
            parents = [p for p in parents if self._measure.ceiling(p.instances) > bar]
        if self._bar() < 1:
            for shape, instances, _ in self._last_resort:
                self._examine(shape, instances)
        if self._options.eval in (None, "mdl") and not self._options.overlap:
            top = self._best[0].value if self._best else 0
            self._best = [self._swapped(f) if f.value > CLOSE * top else f for f in self._best]
        return sorted(self._best, key=lambda found: -found.value)

    def _swapped(self, found: Found) -> Found:
        """Put a rival in an instance's place wherever that raises the value."""
        every, chosen = self._every[found.shape], found.instances
        if every.total == chosen.total or self._options.threshold:
            return found
        owner = np.full(len(self._index.graph.labels), -1)
        owner[chosen.vertices] = np.arange(chosen.total)[:, None]
        owners = owner[every.vertices]
        alone = ((owners == owners.max(axis=1)[:, None]) | (owners < 0)).all(axis=1)
        rivals = every.take(alone & (owners < 0).any(axis=1)).distinct()
        for row in range(min(rivals.total, SWAPS, SWAP_WORK // chosen.vertices.size)):
            displaced = set(owner[rivals.vertices[row]].tolist()) - {-1}
            if len(displaced) != 1 or self._expired():
                continue
            at = displaced.pop()
            trial = Instances(*map(np.copy, found.instances))
            trial.vertices[at], trial.edges[at] = rivals.vertices[row], rivals.edges[row]
            if (tried := self._measure.worth(found.shape, trial)).value > found.value:
                owner[found.instances.vertices[at]] = -1
                owner[trial.vertices[at]] = at
                found = tried
        return found

    def _bar(self) -> float:
        return self._best[-1].value if len(self._best) == self._options.nsubs else -np.inf

    def _seeds(self) -> list[_Parent]:
        negative = self._index.graph.negative
        seeds = [
            _Parent(shape, found, -np.inf)
            for shape, found in self._index.single_vertices()
            if found.total >= self._least and not negative[found.vertices[0, 0]]
        ]
        if isinstance(self._measure, Coverage) or self._options.prune:
            seeds = [self._examine(seed.shape, seed.instances) or seed for seed in seeds]
        else:
            # Alone, a label compresses nothing. It is reported only for want of anything else.
            self._last_resort = seeds[: self._options.nsubs]
        return seeds

    def _next(self, parents: list[_Parent], urgent: bool) -> list[_Parent]:
        """Return the beam of patterns with one more edge."""
        grown: list[Extensions] = []
        for shape, instances, _ in parents[: self._limit]:
            if grown and self._expired():
                break
            grown.append(self._index.extend(shape, instances, self._options.overlap))
        self._limit -= len(grown)
        owners = np.repeat(np.arange(len(grown)), [len(each.steps) for each in grown])
        groups = np.concatenate([np.arange(len(each.steps)) for each in grown])
        counts = self._counts(grown, owners)
        viable = counts.sides[:, 0, 0] >= self._least
        viable &= counts.vertices <= (self._options.maxsize or np.inf)
        seen: dict[int, _Parent | None] = {}

        def examined(guide: Floats) -> Iterator[tuple[float, _Parent]]:
            offered, places = set(), np.flatnonzero(viable)
            for at in places[np.argsort(-guide[places], kind="stable")]:
                if len(seen) >= (self._options.nsubs if urgent else 0) and self._expired():
                    return
                extensions, group = grown[owners[at]], int(groups[at])
                shape = extensions.grown_shape(group)
                if (key := self._index.signature(shape)) not in seen:
                    floor = parents[owners[at]].value if self._options.prune else -np.inf
                    instances = self._index.grown_instances(extensions, group)
                    seen[key] = self._examine(shape, instances, floor)
                if key not in offered and (child := seen[key]):
                    offered.add(key)
                    yield float(guide[at]), child
                elif len(seen) > 4 * most:
                    return

        width = max(self._beam, self._options.nsubs)
        most = EXAMINED * width
        beam: list[_Parent] = []
        valued: list[_Parent] = []
        for guide in self._measure.guides(counts):
            for rank, (estimate, child) in enumerate(islice(examined(guide), most)):
                if all(child is not other for other in valued):
                    valued = sorted([*valued, child], key=lambda parent: -parent.value)
                if rank < self._beam:
                    beam.append(child)
                if rank + 1 >= width and (
                    isinstance(self._measure, Coverage) or estimate <= valued[width - 1].value
                ):
                    break
        return list({child.shape: child for child in valued[: self._beam] + beam}.values())

    def _counts(self, grown: list[Extensions], owners: NDArray[np.intp]) -> Counts:
        vagueness = self._measure.vagueness
        steps = np.concatenate([each.steps for each in grown])
        new = steps[:, 1] < 0
        sizes = np.array([len(each.shape.labels) for each in grown])
        inherited = np.array([vagueness[list(each.shape.labels)].sum() for each in grown])
        return Counts(
            sizes[owners] + new,
            len(grown[0].shape.edges) + 1,
            inherited[owners] + new * vagueness[steps[:, 3]],
            np.concatenate([each.counts for each in grown]),
        )

    def _examine(self, shape: Shape, every: Instances, floor: float = -np.inf) -> _Parent | None:
        """Value a candidate and, if it is among the best, keep it. Return it unless it is out."""
        options = self._options
        chosen, every = (every.distinct(), every) if options.overlap else self._index.packed(every)
        if chosen.total < self._least:
            return None
        if options.threshold * shape.size >= 1 - 1e-9:
            chosen = self._index.find(shape, options.threshold, options.overlap, chosen)
        found = self._measure.worth(shape, chosen)
        if found.value < floor:
            return None
        hidden = not shape.edges and shape.labels[0] in self._hidden
        if len(shape.labels) >= options.minsize and not hidden:
            self._best = sorted([*self._best, found], key=lambda f: -f.value)[: options.nsubs]
            self._every = {f.shape: self._every.get(f.shape, every) for f in self._best}
        return _Parent(shape, every, found.value)
