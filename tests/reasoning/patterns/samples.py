"""Invented graphs and evidence for the tests."""

import random

from hypothesis import strategies as st

from beliefgraph.reasoning.patterns.graph import GraphBuilder
from beliefgraph.reasoning.patterns.options import Options
from beliefgraph.reasoning.patterns.search.discovery import discover


def build(*examples, negative=()):
    """An example is its labels and its edges: from, to, label, and False if undirected."""
    builder = GraphBuilder()
    for at, (labels, edges) in enumerate([*examples, *negative]):
        builder.begin(at >= len(examples))
        numbers = [builder.vertex(label) for label in labels]
        for source, target, *rest in edges:
            builder.edge(numbers[source], numbers[target], *rest)
    return builder.build()


def best(graph, **options):
    return discover(graph, Options(**options)).patterns


def chain(*labels):
    return list(labels), [(at, at + 1, "to") for at in range(len(labels) - 1)]


def planted(vertices, copies, seed):
    """Return a random graph that holds a ring of five with a chord, and the rings' vertices."""
    rng = random.Random(seed)
    labels = [f"v{rng.randrange(12)}" for _ in range(vertices)]
    chosen = rng.sample(range(vertices), 5 * copies)
    rings, edges = [chosen[at : at + 5] for at in range(0, len(chosen), 5)], []
    for ring in rings:
        for at, vertex in enumerate(ring):
            labels[vertex] = f"v{at}"
            edges.append((vertex, ring[(at + 1) % 5], f"e{at}"))
        edges.append((ring[0], ring[2], "e0"))
    edges += [(*rng.sample(range(vertices), 2), f"e{rng.randrange(8)}") for _ in range(vertices)]
    return build((labels, edges)), rings


def answers(count, seed, plant=(), every=200):
    """Return records of independent, unevenly common answers. Each `every`th holds the plant."""
    rng, sizes = random.Random(seed), {"who": 500, "what": 50, "where": 100}
    drawn = {
        question: rng.choices(range(size), [1 / (rank + 1) for rank in range(size)], k=count)
        for question, size in sizes.items()
    }
    return [
        {"id": f"r{at:05}"}
        | {question: f"{question} {ranks[at]}" for question, ranks in drawn.items()}
        | (dict(plant) if at % every == 0 else {})
        for at in range(count)
    ]


@st.composite
def examples(draw):
    """Small examples with loops, parallel edges and both kinds of edge."""
    labels = draw(st.lists(st.sampled_from("ab"), min_size=2, max_size=7))
    ends = st.integers(0, len(labels) - 1)
    edge = st.tuples(ends, ends, st.sampled_from("xy"), st.booleans())
    return labels, draw(st.lists(edge, min_size=1, max_size=12))
