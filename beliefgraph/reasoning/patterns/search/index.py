"""A graph made ready for searching: growing instances, packing them and matching shapes."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from beliefgraph.reasoning.patterns.graph import ABSENT, Edge, Graph, Instances, Ints, Shape
from beliefgraph.reasoning.patterns.search import kernels
from beliefgraph.reasoning.patterns.search.kernels import IN, OUT, UNDIRECTED

COMPILED_FROM = 150
"""With fewer edges than this, a search ends before Numba would have loaded."""
INTERPRETED_WORK = 100_000
"""Unless the graph is very regular: past this many vertices in grown instances, it is loaded."""
AROUND_A_VERTEX = 24
"""Overlapping instances kept around one vertex. A ring of six has twelve."""
WORK_PER_EDGE, LEAST_WORK = 12, 2_000_000
"""The extensions that one shape's instances may give. It bounds the memory."""
MATCH_CELLS = 10**8
"""The vertices and edges, over all its instances, that one matching may return."""
EXACT_EFFORT, INEXACT_EFFORT = 5_000_000, 5_000
"""Steps of backtracking from one vertex."""


@cache
def _compiled(kernel: Callable[..., Any]) -> Callable[..., Any]:
    from numba import njit

    compiled: Callable[..., Any] = njit(cache=True, nogil=True)(kernel)
    return compiled


class Extensions(NamedTuple):
    """Every way to grow one shape by an edge. Each group is one larger shape."""

    shape: Shape
    instances: Instances
    bounds: NDArray[np.int64]
    rows: Ints
    halves: Ints
    steps: Ints
    counts: NDArray[np.int64]
    """By group and side: instances, the edge ends on them, and examples covered."""

    def grown_shape(self, group: int) -> Shape:
        """Return the shape of one group."""
        i, j, kind, label = self.steps[group].tolist()
        labels = self.shape.labels
        if j < 0:
            j, labels = len(labels), (*labels, label)
        ends = (j, i) if kind % 3 == IN else (i, j)
        return Shape(labels, (*self.shape.edges, Edge(*ends, kind // 3, kind % 3 != UNDIRECTED)))


class Index:
    """It holds working space, so one thread uses it at a time."""

    def __init__(self, graph: Graph, compiled: bool | None = None) -> None:
        self.graph = graph
        self.compiled = len(graph.sources) >= COMPILED_FROM if compiled is None else compiled
        self._grown = 0
        self.adjacency = _adjacency(graph)
        vertices = len(graph.labels)
        self.scratch = kernels.Scratch(
            np.full(vertices, -1, np.int32),
            np.zeros(vertices, np.int32),
            np.zeros(len(graph.sources), bool),
            np.zeros(int(graph.example.max(initial=0)) + 1, bool),
            np.zeros((vertices, 4), np.int32),
        )
        self.degrees = np.diff(self.adjacency.start)
        self._work = max(WORK_PER_EDGE * int(self.adjacency.reach.sum()) // 2, LEAST_WORK)

    def run(self, kernel: Callable[..., Any], *arguments: Any) -> Any:
        """Run a kernel, compiled if the graph is large."""
        return (_compiled(kernel) if self.compiled else kernel)(*arguments)

    def single_vertices(self) -> list[tuple[Shape, Instances]]:
        """Return each label with its vertices, the commonest first."""
        order = np.argsort(self.graph.labels, kind="stable").astype(np.int32)
        starts = np.flatnonzero(np.diff(self.graph.labels[order], prepend=-1))
        groups = {int(self.graph.labels[v[0]]): v for v in np.split(order, starts)[1:]}
        for wider, labels in self.graph.below.items():
            if present := [groups[label] for label in labels if label in groups]:
                groups[wider] = np.sort(np.concatenate(present))
        return [
            (Shape((label,)), Instances(found.reshape(-1, 1), np.empty((len(found), 0), np.int32)))
            for label, found in sorted(groups.items(), key=lambda item: -len(item[1]))
        ]

    def extend(self, shape: Shape, instances: Instances, overlap: bool) -> Extensions:
        """Grow a shape in every way that its instances allow. Earlier instances are preferred."""
        graph, scratch = self.adjacency, self.scratch
        if shape.edges:
            most = instances.total if overlap else AROUND_A_VERTEX
            kept = self.run(kernels.thin, graph, scratch, instances.vertices, most, self._work)
            instances = instances if kept.all() else instances.take(kept)
        *found, steps = self.run(kernels.extensions, graph, scratch, *instances)
        self._grown += len(found[1]) * len(shape.labels)
        self.compiled |= self._grown > INTERPRETED_WORK
        positives = self.graph.positives
        counts = self.run(
            kernels.survey, graph, scratch, instances.vertices, *found, positives, overlap
        )
        return Extensions(shape, instances, found[0], found[1], found[2], steps, counts)

    def grown_instances(self, extensions: Extensions, group: int) -> Instances:
        """Return the instances of one group."""
        part = slice(*extensions.bounds[group : group + 2])
        vertices, edges = extensions.instances.take(extensions.rows[part])
        halves = extensions.halves[part, None]
        if extensions.steps[group, 1] < 0:
            vertices = np.concatenate([vertices, self.adjacency.other[halves]], axis=1)
        return Instances(vertices, np.concatenate([edges, self.adjacency.edge[halves]], axis=1))

    def packed(self, instances: Instances) -> tuple[Instances, Instances]:
        """Return many instances that share no vertex, and all the instances with those first."""
        vertices = instances.vertices
        crowding = self.run(kernels.crowding, self.scratch, vertices)
        if crowding.max(initial=0) <= vertices.shape[1]:
            return instances, instances
        orders = (np.argsort(crowding, kind="stable"), np.arange(len(vertices)))
        tries = (self.run(kernels.pack, self.scratch, vertices, order) for order in orders)
        chosen = max(tries, key=np.count_nonzero)
        return instances.take(chosen), instances.take(np.argsort(~chosen, kind="stable"))

    def signature(self, shape: Shape) -> int:
        """Return a number that isomorphic shapes share."""
        edges = np.array(shape.edges, np.int64).reshape(-1, 4)
        return int(self.run(kernels.signature, np.array(shape.labels, np.int64), edges))

    def find(
        self, shape: Shape, threshold: float, overlap: bool, known: Instances | None = None
    ) -> Instances:
        """Return a shape's instances: the exact ones, unless they are `known`, then the nearest.

        An inexact one is at most `threshold` times its own size in edits from the shape.
        """
        size, vertices = len(shape.labels), len(self.graph.labels)
        frequency = np.bincount(self.graph.labels, minlength=len(self.graph.names))
        rarity = [frequency[self.graph.below.get(each, [each])].sum() for each in shape.labels]
        starts = np.argsort(rarity, kind="stable").tolist()
        # An inexact instance may lack the vertex that the search starts from, so two are tried.
        passes = [(0, starts[0])] * (known is None) + [
            (budget, root)
            for budget in range(1, int(threshold * shape.size + 1e-9) + 1)
            for root in starts[: 1 if overlap else 2]
        ]
        taken, roots = np.zeros(vertices, bool), np.arange(vertices, dtype=np.int32)
        parts = [] if known is None else [known]
        for budget, root in passes:
            if parts:
                taken[parts[-1].vertices[parts[-1].vertices != ABSENT]] = True
                roots = roots[~taken[roots]]
            plan, order = _plan(shape, root)
            every = overlap and not budget
            rows = max(self._work // shape.size, vertices) if every else len(roots)
            found = np.empty((min(rows, MATCH_CELLS // shape.size), shape.size), np.int32)
            total = self.run(
                kernels.match,
                *(self.adjacency, self.scratch, taken, roots, np.array(shape.labels, np.int64)),
                *(plan, budget, float(threshold), every, overlap),
                *(INEXACT_EFFORT if budget else EXACT_EFFORT, found),
            )
            edges = found[:total, size:][:, np.argsort(order)]
            parts.append(Instances(found[:total, :size].copy(), edges))
        columns = (np.concatenate(column) for column in zip(*parts, strict=True))
        joined = Instances(*map(np.ascontiguousarray, columns))
        return joined.distinct() if overlap else joined


def _plan(shape: Shape, root: int) -> tuple[NDArray[np.int64], list[int]]:
    """Order the edges so that each starts from a vertex already placed, closing cycles first."""
    placed, left, plan, order = {root}, dict(enumerate(shape.edges)), [], []
    while left:
        at = max(left, key=lambda n: (left[n].source in placed) + (left[n].target in placed))
        source, target, label, directed = left.pop(at)
        near, far, way = (source, target, OUT) if source in placed else (target, source, IN)
        plan.append((near, far, 3 * label + (way if directed else UNDIRECTED), far not in placed))
        placed.add(far)
        order.append(at)
    return np.array(plan, np.int64).reshape(-1, 4), order


def _adjacency(graph: Graph) -> kernels.Adjacency:
    numbers = np.arange(len(graph.sources), dtype=np.int32)
    twice = graph.sources != graph.targets
    ends = np.concatenate([graph.sources, graph.targets[twice]])
    order = stable_order(ends)
    other = np.concatenate([graph.targets, graph.sources[twice]])[order]
    out, back = (
        3 * graph.edge_labels + np.where(graph.directed, way, UNDIRECTED) for way in (OUT, IN)
    )
    start = np.cumsum(np.bincount(ends + 1, minlength=len(graph.labels) + 1))
    variants = [(label, *graph.above.get(label, ())) for label in range(len(graph.names))]
    variant_start = np.cumsum([0, *map(len, variants)])
    reach = np.diff(start)
    if graph.above:
        given = np.cumsum(np.diff(variant_start)[graph.labels[other]])
        reach = np.diff(np.concatenate([[0], given])[start])
    return kernels.Adjacency(
        start.astype(np.int32),
        np.concatenate([numbers, numbers[twice]])[order],
        other,
        np.concatenate([out, back[twice]])[order].astype(np.int32),
        graph.labels,
        graph.example,
        variant_start.astype(np.int32),
        np.array([label for each in variants for label in each], np.int32),
        reach.astype(np.int32),
    )


def stable_order(keys: NDArray[Any]) -> NDArray[np.int64]:
    """Return a stable argsort. Sorting keys with their positions packed in is far quicker."""
    shift = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + shift > 62:
        return np.argsort(keys, kind="stable")
    return np.sort(keys.astype(np.int64) << shift | np.arange(len(keys))) & (1 << shift) - 1
