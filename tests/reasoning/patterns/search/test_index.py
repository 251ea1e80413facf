from itertools import combinations, permutations

import pytest
from hypothesis import given

from beliefgraph.reasoning.patterns.search.discovery import Drawing
from beliefgraph.reasoning.patterns.search.index import Index
from tests.reasoning.patterns.samples import build, chain, examples


def key(a, b, label, directed):
    return (a, b, label, True) if directed else (min(a, b), max(a, b), label, False)


def brute_force(example, names, shape):
    labels, edges = example
    wanted, found = [names[label] for label in shape.labels], set()
    places = [
        p for p in permutations(range(len(labels)), len(wanted)) if [labels[v] for v in p] == wanted
    ]
    images = {
        tuple(sorted(key(p[a], p[b], names[label], way) for a, b, label, way in shape.edges))
        for p in places
    }
    for some in combinations(range(len(edges)), len(shape.edges)):
        if tuple(sorted(key(*edges[at]) for at in some)) in images:
            found.add(frozenset(some))
    return found


@pytest.mark.parametrize("compiled", [False, True])
@given(examples())
def test_growing_and_matching_find_every_occurrence(compiled, example):
    graph = build(example)
    index = Index(graph, compiled)
    shape, every = index.single_vertices()[0]
    while len((grown := index.extend(shape, every, True)).steps) and len(shape.edges) < 3:
        group = len(example[1]) % len(grown.steps)
        shape, every = grown.grown_shape(group), index.grown_instances(grown, group)
        expected = brute_force(example, graph.names, shape)
        assert set(map(frozenset, every.edges.tolist())) == expected
        matched = index.find(shape, 0, overlap=True).edges.tolist()
        assert len(matched) == len(expected) and set(map(frozenset, matched)) == expected
        apart = index.find(shape, 0, overlap=False).vertices.ravel().tolist()
        assert apart and len(apart) == len(set(apart))


@pytest.mark.parametrize(
    ("example", "threshold", "matches"),
    [
        (chain(*"abxd"), 0.14, False),
        (chain(*"abxd"), 0.15, True),
        (chain(*"xbcd"), 0.15, True),
        ((list("abcd"), [(0, 1, "to"), (2, 1, "to"), (2, 3, "to")]), 0.15, True),
        (chain(*"axxd"), 0.15, False),
        (chain(*"abc"), 0.39, False),
        (chain(*"abc"), 0.4, True),
    ],
)
def test_an_inexact_instance_is_within_its_share_of_edits(example, threshold, matches):
    drawing = Drawing(list("abcd"), [(at, at + 1, "to", True) for at in range(3)])
    graph, shape = drawing.within(build(example))
    assert Index(graph).find(shape, threshold, overlap=False).total == matches
