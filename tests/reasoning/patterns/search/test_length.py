from collections import Counter
from math import comb, log2

import pytest
from hypothesis import given

from beliefgraph.reasoning.patterns.graph import Edge, Shape
from beliefgraph.reasoning.patterns.search.compression import compress
from beliefgraph.reasoning.patterns.search.index import Index
from beliefgraph.reasoning.patterns.search.length import Census, shape_bits
from tests.reasoning.patterns.samples import build, examples


def plain_bits(size, edges, labels):
    cells = {(a, b) if directed else (min(a, b), max(a, b)) for a, b, _, directed in edges}
    rows = Counter(row for row, _ in cells).values()
    most = max(
        sum(
            (c, d, way) == (a, b, True) if directed else {c, d} == {a, b}
            for c, d, _, way in edges[at:]
        )
        for at, (a, b, _, directed) in enumerate(edges)
    )
    return (
        log2(size)
        + size * log2(labels)
        + (size + 1) * log2(max(rows) + 1)
        + sum(log2(comb(size, length)) for length in rows)
        + len(edges) * (1 + log2(labels))
        + (len(cells) + 1) * log2(most)
    )


@given(examples())
def test_a_graph_and_a_shape_cost_what_the_definition_says(example):
    labels, edges = example
    expected = pytest.approx(plain_bits(len(labels), edges, 4))
    assert Census(build(example)).sides[0].bits(4) == expected
    assert (
        shape_bits(Shape((0,) * len(labels), tuple(Edge(*edge) for edge in edges)), 4) == expected
    )


@pytest.mark.parametrize("compiled", [False, True])
@given(examples(), examples())
def test_counting_around_the_instances_equals_rebuilding_the_graph(compiled, positive, negative):
    graph = build(positive, positive, negative=[negative])
    index, census = Index(graph, compiled), Census(graph)
    shape, every = index.single_vertices()[0]
    while len((grown := index.extend(shape, every, False)).steps) and len(shape.edges) < 3:
        group = int(grown.counts[:, 0, 0].argmax())
        shape = grown.grown_shape(group)
        chosen, every = index.packed(index.grown_instances(grown, group))
        small, before, _ = compress(graph, chosen, "SUB")
        for side in (0, 1):
            own = chosen.take(graph.negative[chosen.anchors()] == side)
            matrix, ends = census.collapsed(index, side, own)
            assert matrix == pytest.approx(Census(small).sides[side])
            new = (before < 0) & (small.negative == side)
            assert ends == new[small.sources].sum() + new[small.targets].sum()
