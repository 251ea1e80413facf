"""Replaces each instance of a pattern by one vertex."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from beliefgraph.reasoning.patterns.graph import ABSENT, Graph, Instances, Ints

OVERLAP = "OVERLAP"


class Compressed(NamedTuple):
    """A compressed graph, and where its parts came from."""

    graph: Graph
    vertices: Ints
    """Each vertex's number before, or -1 less the number of the instance that it replaces."""
    edges: Ints
    """Each edge's number before, or `ABSENT` for one that marks an overlap."""


def compress(graph: Graph, instances: Instances, name: str) -> Compressed:
    """Return the graph with a vertex labelled `name` for each instance, ahead of the others.

    A vertex that instances share goes to the first, with its edges. An undirected edge labelled
    OVERLAP joins each of the others to that one.
    """
    graph, numbers = graph.naming([name, OVERLAP])
    total, size = instances.total, len(graph.labels)
    rows, columns = np.nonzero(instances.vertices != ABSENT)
    members = instances.vertices[rows, columns]
    owner = np.full(size, total)
    np.minimum.at(owner, members, rows)
    outside = np.flatnonzero(owner == total)
    owner[outside] = total + np.arange(len(outside))
    example = np.concatenate([graph.example[instances.anchors()], graph.example[outside]])
    order = np.argsort(example >= graph.positives, kind="stable")
    number = np.argsort(order).astype(np.int32)

    shared = owner[members] != rows
    firsts, others = np.divmod(np.unique((owner[members] * total + rows)[shared]), max(total, 1))
    stays = np.ones(len(graph.sources), bool)
    stays[instances.edges[instances.edges != ABSENT]] = False
    kept = np.flatnonzero(stays)

    def edge_column(old: Ints, overlaps: int) -> Ints:
        return np.concatenate([old, np.full(len(firsts), overlaps)]).astype(np.int32)

    labels = np.concatenate([np.full(total, numbers[name]), graph.labels[outside]])
    compressed = replace(
        graph,
        labels=labels[order].astype(np.int32),
        example=example[order],
        sources=number[np.concatenate([owner[graph.sources[kept]], firsts])],
        targets=number[np.concatenate([owner[graph.targets[kept]], others])],
        edge_labels=edge_column(graph.edge_labels[kept], numbers[OVERLAP]),
        directed=edge_column(graph.directed[kept].astype(np.int32), 0).astype(bool),
    )
    before = np.concatenate([-1 - np.arange(total), outside])[order].astype(np.int32)
    return Compressed(compressed, before, edge_column(kept.astype(np.int32), ABSENT))
