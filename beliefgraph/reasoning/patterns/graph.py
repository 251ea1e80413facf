"""A labelled graph held as arrays, and the small graphs that recur in it."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int32]
Flags = NDArray[np.bool_]

ABSENT = -1
"""Stands in an inexact instance for a vertex or an edge that it lacks."""


class Edge(NamedTuple):
    """An edge of a shape. Its ends index the shape's vertices."""

    source: int
    target: int
    label: int
    directed: bool


class Shape(NamedTuple):
    """A connected pattern. Its labels index the `names` of a graph."""

    labels: tuple[int, ...]
    edges: tuple[Edge, ...] = ()

    @property
    def size(self) -> int:
        """Its vertices and edges together."""
        return len(self.labels) + len(self.edges)


class Instances(NamedTuple):
    """A row for each place where a shape occurs, and a column for each vertex or edge of it."""

    vertices: Ints
    edges: Ints

    @property
    def total(self) -> int:
        """How many there are."""
        return len(self.vertices)

    def take(self, rows: Ints | Flags | NDArray[np.intp]) -> "Instances":
        """Return some of them."""
        return Instances(self.vertices[rows], self.edges[rows])

    def anchors(self) -> Ints:
        """Return one vertex of each."""
        anchors: Ints = self.vertices.max(axis=1)
        return anchors

    def distinct(self) -> "Instances":
        """Return one of each set of rows that differ only by a symmetry of the shape."""
        parts = np.sort(self.edges if self.edges.shape[1] else self.vertices, axis=1)
        return self.take(np.sort(np.unique(parts, axis=0, return_index=True)[1]))


@dataclass(frozen=True, eq=False)
class Graph:
    """One or more examples. The positive ones, their vertices and their edges come first."""

    names: Sequence[str]
    labels: Ints
    example: Ints
    sources: Ints
    targets: Ints
    edge_labels: Ints
    directed: Flags
    positives: int = 1
    negatives: int = 0
    above: Mapping[int, Sequence[int]] = field(default_factory=dict)
    """For a vertex label, the wider labels under which a pattern may match it."""

    @cached_property
    def negative(self) -> Flags:
        """Whether each vertex lies in a negative example."""
        return self.example >= self.positives

    @cached_property
    def label_count(self) -> int:
        """How many distinct labels its vertices and edges have."""
        return int(np.count_nonzero(np.bincount(np.concatenate([self.labels, self.edge_labels]))))

    @cached_property
    def below(self) -> dict[int, list[int]]:
        """For each wider label, the labels that it stands for."""
        below: dict[int, list[int]] = {}
        for label, wider in self.above.items():
            for each in wider:
                below.setdefault(each, []).append(label)
        return below

    def digest(self) -> str:
        """Return a hash of the content."""
        found = hashlib.sha256(json.dumps([self.names, self.positives, self.negatives]).encode())
        for part in (self.labels, self.example, self.sources, self.targets, self.edge_labels):
            found.update(part.astype("<i4").tobytes())
        found.update(self.directed.tobytes())
        return found.hexdigest()

    def keeping(self, vertices: Flags) -> tuple["Graph", Flags]:
        """Return the graph on some of its vertices, and which edges are left."""
        edges = vertices[self.sources] & vertices[self.targets]
        number = (np.cumsum(vertices) - 1).astype(np.int32)
        kept = replace(
            self,
            labels=self.labels[vertices],
            example=self.example[vertices],
            sources=number[self.sources[edges]],
            targets=number[self.targets[edges]],
            edge_labels=self.edge_labels[edges],
            directed=self.directed[edges],
        )
        return kept, edges

    def naming(self, names: Iterable[str]) -> tuple["Graph", dict[str, int]]:
        """Return the graph with these names among its own, and the number of every name."""
        numbers = {name: number for number, name in enumerate(self.names)}
        for name in names:
            numbers.setdefault(name, len(numbers))
        return replace(self, names=list(numbers)), numbers

    def widened(self, members: Mapping[str, Iterable[str]]) -> "Graph":
        """Return the graph with wider labels, each given with the labels that it stands for."""
        graph, numbers = self.naming(members)
        above: dict[int, list[int]] = {}
        for wider, names in members.items():
            for name in names:
                if name in numbers and name != wider:
                    above.setdefault(numbers[name], []).append(numbers[wider])
        return replace(graph, above=above)


class GraphBuilder:
    """Gathers examples in any order. Vertices are numbered from 0 as they are added."""

    def __init__(self) -> None:
        self._names: dict[str, int] = {}
        self.labels: list[int] = []
        self._example: list[int] = []
        self._edges: list[int] = []
        self.negative: list[bool] = []

    def begin(self, negative: bool = False) -> None:
        """Start an example."""
        self.negative.append(negative)

    def vertex(self, label: str) -> int:
        """Add a vertex to the latest example, and return its number."""
        self.labels.append(self._names.setdefault(label, len(self._names)))
        self._example.append(len(self.negative) - 1)
        return len(self.labels) - 1

    def edge(self, source: int, target: int, label: str, directed: bool = True) -> None:
        """Add an edge."""
        self._edges += (source, target, self._names.setdefault(label, len(self._names)), directed)

    def build(self) -> Graph:
        """Return the graph, with the negative examples moved to the end."""
        negative = np.array(self.negative, bool)
        example = np.array(self._example, np.int32)
        edges = np.array(self._edges, np.int32).reshape(-1, 4)
        order = np.argsort(negative[example], kind="stable")
        number = np.argsort(order).astype(np.int32)
        edges = edges[np.argsort(negative[example[edges[:, 0]]], kind="stable")]
        return Graph(
            list(self._names),
            np.array(self.labels, np.int32)[order],
            np.argsort(np.argsort(negative, kind="stable")).astype(np.int32)[example[order]],
            number[edges[:, 0]],
            number[edges[:, 1]],
            edges[:, 2].copy(),
            edges[:, 3].astype(bool),
            int((~negative).sum()),
            int(negative.sum()),
        )
