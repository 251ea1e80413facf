"""SUBDUE's description length of a graph (Cook and Holder 1994), as its C program counts it."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from beliefgraph.reasoning.patterns.graph import ABSENT, Graph, Instances, Ints, Shape
from beliefgraph.reasoning.patterns.search import kernels
from beliefgraph.reasoning.patterns.search.index import Index, stable_order


def lg(number: float) -> float:
    """Return the logarithm to base 2, and 0 for 0."""
    return math.log2(number) if number > 0 else 0.0


def entropy(first: Any, second: Any) -> Any:
    """Return the bits that tell apart so many things of two kinds."""
    total, one, other = (n * np.log2(np.maximum(n, 1)) for n in (first + second, first, second))
    return total - one - other


def _lg_choose(number: int, chosen: int) -> float:
    rest = math.lgamma(chosen + 1) + math.lgamma(number - chosen + 1)
    return (math.lgamma(number + 1) - rest) / math.log(2)


class Matrix(NamedTuple):
    """All that a graph's description length depends on, but for its labels."""

    vertices: int
    edges: int
    row_bits: float
    longest_row: int
    cells: int
    most_parallel: int

    def bits(self, labels: int) -> float:
        """Return the bits for its vertices, its rows and its edges."""
        return (
            lg(self.vertices)
            + self.vertices * lg(labels)
            + (self.vertices + 1) * lg(self.longest_row + 1)
            + self.row_bits
            + self.edges * (1 + lg(labels))
            + (self.cells + 1) * lg(self.most_parallel)
        )


def shape_bits(shape: Shape, labels: int) -> float:
    """Return the description length of a shape."""
    rows: dict[int, set[int]] = {}
    later: dict[tuple[int, int, bool], int] = {}
    most = 0
    for source, target, _, directed in reversed(shape.edges):
        pair, own = (min(source, target), max(source, target), False), (source, target, True)
        for key in (pair, own) if directed else (pair,):
            later[key] = later.get(key, 0) + 1
        cell = own if directed else pair
        rows.setdefault(cell[0], set()).add(cell[1])
        most = max(most, later[cell])
    size, lengths = len(shape.labels), [len(row) for row in rows.values()]
    row_bits = sum(_lg_choose(size, length) for length in lengths)
    longest = max(lengths, default=0)
    return Matrix(size, len(shape.edges), row_bits, longest, sum(lengths), most).bits(labels)


def _from_last(keys: NDArray[np.int64]) -> Ints:
    """Return, for each key, how many equal it from there to the end."""
    order = stable_order(keys)
    ends = np.flatnonzero(np.diff(keys[order], append=-1)) + 1
    counts = np.empty(len(keys), np.int32)
    counts[order] = np.repeat(ends, np.diff(ends, prepend=0)) - np.arange(len(keys))
    return counts


class Census:
    """The adjacency matrices of a graph's positive and negative sides."""

    def __init__(self, graph: Graph) -> None:
        size, directed = len(graph.labels), graph.directed
        sources, targets = graph.sources.astype(np.int64), graph.targets.astype(np.int64)
        pairs = np.minimum(sources, targets) * size + np.maximum(sources, targets)
        cells = np.where(directed, sources * size + targets, pairs)
        self._parallel = in_cell = _from_last(cells)
        if directed.any() and not directed.all():
            self._parallel = _from_last(pairs)
            self._parallel[directed] = _from_last(cells[directed])
        self._cell_rows = np.where(in_cell == 1, cells // max(size, 1), -1).astype(np.int32)
        self._lengths = np.bincount(self._cell_rows + 1, minlength=size + 1)[1:].astype(np.int32)
        self._histograms = []
        self.sides: list[Matrix] = []
        for side in (~graph.negative, graph.negative):
            lengths = np.bincount(self._lengths[side], minlength=1)
            parallel = np.bincount(self._parallel[side[graph.sources]], minlength=1)
            count, present = int(side.sum()), np.flatnonzero(lengths).tolist()
            self._histograms.append((lengths, parallel))
            self.sides.append(
                Matrix(
                    count,
                    int(parallel.sum()),
                    sum(int(lengths[k]) * _lg_choose(count, k) for k in present),
                    len(lengths) - 1,
                    int(lengths @ np.arange(len(lengths))),
                    len(parallel) - 1,
                )
            )

    def collapsed(self, index: Index, side: int, instances: Instances) -> tuple[Matrix, int]:
        """Return a side with each disjoint instance as a vertex, and the edge ends on those."""
        whole, (vertices, edges) = self.sides[side], instances
        left = whole.vertices - int(np.count_nonzero(vertices != ABSENT)) + instances.total
        row_bits, *counts, ends = index.run(
            kernels.collapse,
            *(index.adjacency, index.scratch, vertices, edges),
            *(self._lengths, self._cell_rows, self._parallel),
            *(histogram.copy() for histogram in self._histograms[side]),
            left,
        )
        edges_left = whole.edges - int(np.count_nonzero(edges != ABSENT))
        return Matrix(left, edges_left, float(row_bits), *map(int, counts)), int(ends)
