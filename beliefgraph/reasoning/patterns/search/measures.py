"""What a pattern is worth: by how much it compresses, or how well it tells examples apart."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from beliefgraph.reasoning.patterns.graph import ABSENT, Instances, Shape
from beliefgraph.reasoning.patterns.search.compression import compress
from beliefgraph.reasoning.patterns.search.index import Index
from beliefgraph.reasoning.patterns.search.length import Census, Matrix, entropy, lg, shape_bits

Floats = NDArray[np.float64]

LEAST_COST = 1e-3
"""With negative examples, SUBDUE's denominator can reach zero or fall below it."""
SPILL = 1.5
"""Compressing a share of a graph can save more than that share: its longest row may shorten."""


class Found(NamedTuple):
    """A pattern and its worth."""

    value: float
    bits: float
    shape: Shape
    instances: Instances


class Counts(NamedTuple):
    """What is known of many candidates before any is examined. Each has an entry in every array."""

    vertices: NDArray[Any]
    edges: int
    vagueness: Floats
    """The bits that one instance needs to say which labels its wider ones stand for."""
    sides: NDArray[np.int64]
    """By side: instances, the edge ends on them, and examples covered."""


class Compression:
    """SUBDUE's measures `mdl` and `size`."""

    def __init__(self, index: Index, by_size: bool, overlap: bool) -> None:
        self._index, self._by_size, self._overlap = index, by_size, overlap
        graph = index.graph
        self._census, self._labels = Census(graph), graph.label_count
        self._sides = self._census.sides[: 2 if graph.negatives else 1]
        self._whole = [side.bits(self._labels) for side in self._sides]
        self._sizes = [side.vertices + side.edges for side in self._sides]
        self._shares = np.bincount(graph.example, 1 + index.degrees / 2) / max(self._sizes[0], 1)
        self.vagueness = np.zeros(len(graph.names))
        for wider, labels in graph.below.items():
            self.vagueness[wider] = lg(len(labels))

    def _ratio(self, whole: list[Any], own: Any, rests: list[Any]) -> Any:
        cost = own + rests[0] + (whole[1] - rests[1] if len(rests) > 1 else 0)
        return sum(whole) / np.maximum(cost, LEAST_COST)

    def guides(self, counts: Counts) -> list[Floats]:
        """Return estimates of the value that take no step when the longest row changes."""
        size, edges, labels, rests = counts.vertices, counts.edges, lg(self._labels + 1), []
        for at, side in enumerate(self._sides):
            number, ends = counts.sides[:, at, 0], counts.sides[:, at, 1]
            vertices = np.maximum(side.vertices - number * (size - 1), 1)
            left = np.maximum(side.edges - number * edges, 0)
            if self._by_size:
                rests.append(vertices + left + number * counts.vagueness / labels)
                continue
            row_bits = side.row_bits + side.cells * np.log2(vertices / max(side.vertices, 1))
            per_edge = (row_bits + side.cells * lg(side.most_parallel)) / max(side.edges, 1)
            rests.append(
                np.log2(vertices)
                + vertices * (labels + lg(side.longest_row + 1))
                + left * (1 + labels + per_edge)
                + np.maximum(ends - 2 * number * edges, 0) * np.log2(size)
                + number * counts.vagueness
            )
        if self._by_size:
            return [self._ratio(self._sizes, size + edges, rests)]
        own = size * (labels + 1) + edges * (1 + labels + np.log2(size))
        return [self._ratio(self._whole, own, rests)]

    def worth(self, shape: Shape, instances: Instances) -> Found:
        """Return the exact value."""
        vagueness = float(self.vagueness[list(shape.labels)].sum())
        rests, sizes = [], []
        for matrix, ends, number in self._collapsed(instances):
            bits = matrix.bits(self._labels + 1) + ends * lg(len(shape.labels))
            rests.append(bits + number * vagueness)
            sizes.append(matrix.vertices + matrix.edges + number * vagueness / lg(self._labels + 1))
        own = shape_bits(shape, self._labels)
        parts = (self._sizes, shape.size, sizes) if self._by_size else (self._whole, own, rests)
        return Found(float(self._ratio(*parts)), self._whole[0] - own - rests[0], shape, instances)

    def _collapsed(self, instances: Instances) -> list[tuple[Matrix, int, int]]:
        graph, parts = self._index.graph, [instances]
        if graph.negatives:
            negative = graph.negative[instances.anchors()]
            parts = [instances.take(~negative), instances.take(negative)]
        if not self._overlap:
            return [
                (*self._census.collapsed(self._index, side, part), part.total)
                for side, part in enumerate(parts)
            ]
        small, before, _ = compress(graph, instances, "")
        ends = np.concatenate([small.sources, small.targets])
        by_side = np.bincount(small.negative[ends[before[ends] <= ABSENT]], minlength=2)
        sides = Census(small).sides
        return [(sides[at], int(by_side[at]), part.total) for at, part in enumerate(parts)]

    def ceiling(self, instances: Instances) -> float:
        """Return about the most that a pattern grown from these could be worth."""
        if len(self._sides) > 1 or len(self._shares) == 1:
            return np.inf
        covered = np.unique(self._index.graph.example[instances.vertices[:, 0]])
        return float(1 / max(1 - SPILL * self._shares[covered].sum(), LEAST_COST))


class Coverage:
    """SUBDUE's `setcover`, and `separation`: the share of the classes' entropy that is removed."""

    def __init__(self, index: Index, by_entropy: bool) -> None:
        self._graph, self._by_entropy = index.graph, by_entropy
        graph = index.graph
        self._positives = len(np.unique(graph.example[~graph.negative]))
        self._negatives = graph.negatives
        self.vagueness = np.zeros(len(graph.names))
        self.vagueness[list(graph.below)] = 1

    def _bits(self, hits: Any, misses: Any) -> Any:
        positives, negatives = self._positives, self._negatives
        left = entropy(hits, misses) + entropy(positives - hits, negatives - misses)
        sign = np.sign(hits * negatives - misses * positives)
        return sign * (entropy(positives, negatives) - left)

    def _value(self, hits: Any, misses: Any) -> Any:
        if self._by_entropy:
            whole = max(entropy(self._positives, self._negatives), LEAST_COST)
            return self._bits(hits, misses) / whole
        return (hits + self._negatives - misses) / (self._positives + self._negatives)

    def guides(self, counts: Counts) -> list[Floats]:
        """Rank by value, and by the value to come if the negative examples fall away."""
        hits, misses = counts.sides[:, 0, 2], counts.sides[:, 1, 2]
        value = self._value(hits, misses) - 1e-12 * counts.vagueness
        return [value + 1e-9 * hits, self._value(hits, 0) + 1e-6 * value]

    def _covered(self, instances: Instances) -> tuple[int, int]:
        examples = np.unique(self._graph.example[instances.anchors()])
        hits = int(np.count_nonzero(examples < self._graph.positives))
        return hits, len(examples) - hits

    def worth(self, shape: Shape, instances: Instances) -> Found:
        """Return the exact value."""
        covered = self._covered(instances)
        return Found(float(self._value(*covered)), float(self._bits(*covered)), shape, instances)

    def ceiling(self, instances: Instances) -> float:
        """Return the most that a pattern grown from these could be worth."""
        return float(self._value(self._covered(instances)[0], 0))
