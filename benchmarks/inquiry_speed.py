"""Set the sensitivity to all links against one assessment, and time the other questions.

    python -m benchmarks.inquiry_speed kernel
    python -m benchmarks.inquiry_speed store [HYPOTHESES [ITEMS]]

`kernel` gives CPU seconds of the mathematics alone. `store` gives elapsed seconds of whole
operations, on a private server of its own. All data is generated from fixed seeds.
"""

import sys
import time
from contextlib import contextmanager
from functools import partial

import numpy as np

from beliefgraph.reasoning.belief.inquiry.sensitivity import link_responses
from beliefgraph.reasoning.belief.learning.circuit import Circuit
from beliefgraph.reasoning.belief.propagate import propagate
from benchmarks.fusion_network import layers, plain, tree
from benchmarks.scratch_store import scratch_graph

NAME = "inquiry benchmark"


def best(job, clock=time.process_time, repeats=3):
    times = []
    for _ in range(repeats):
        start = clock()
        job()
        times.append(clock() - start)
    return min(times)


def diamonds(nodes):
    """A tree in which every other indicator also feeds the hypothesis next to its own."""
    pairs = [link[:2] for link in tree(nodes).links]
    first = {source for source, _ in pairs} - {target for _, target in pairs}
    extra = [(a, b + 1) for a, b in pairs if a in first and a % 8 == 0 and (nodes - 2 - b) % 4]
    return plain(pairs + extra)


def kernel():
    shapes = {
        "tree of 1,000": tree(1000),
        "tree of 10,000": tree(10_000),
        "10,000 with shared indicators": diamonds(10_000),
        "chain of 10,000": plain([(n, n + 1) for n in range(9999)]),
        "8 indicators shared by 50": layers(8, 50),
    }
    for name, network in shapes.items():
        own = np.random.default_rng(1).exponential(0.3, (2, len(network)))

        def all_links(network=network, own=own):
            link_responses(Circuit(network, len(network) - 1), own)

        assessed, sensed = best(partial(propagate, network, *own)), best(all_links)
        print(
            f"{name}, {len(network.links):,} links: propagation {assessed:.3f} s,"
            f" sensitivity {sensed:.3f} s, {sensed / assessed:.1f} times"
        )


@contextmanager
def loaded(hypotheses, items):
    rng = np.random.default_rng(1)
    drawn = zip(
        rng.integers(hypotheses, size=items).tolist(),
        (rng.random((items, 2)) * [2, 1] * hypotheses / items / 2).clip(0, 0.5).tolist(),
        rng.integers(200, size=items).tolist(),
        strict=True,
    )
    with scratch_graph() as graph:
        graph.load_network(
            {
                "name": NAME,
                "fiction": True,
                "hypotheses": [{"id": n, "statement": f"Number {n}."} for n in range(hypotheses)],
                "links": [
                    {"from": a, "to": b, "weight": 0.3} for a, b, *_ in tree(hypotheses).links
                ],
            }
        )
        records = [
            {"id": f"{NAME} {n}", "hypothesis": str(h), "belief": b, "disbelief": d}
            | {"source": f"{NAME} source {source}"}
            for n, (h, (b, d), source) in enumerate(drawn)
        ]
        graph.ingest(records, NAME)
        yield graph


def store(hypotheses=10_000, items=1_000_000):
    with loaded(int(hypotheses), int(items)) as graph:
        ask, top = graph.inquiry, str(int(hypotheses) - 1)
        now = graph.assess(NAME)[top]
        assessed = best(partial(graph.assess, NAME), time.perf_counter, 5)
        print(f"assess: {assessed:.2f} s", flush=True)
        graph.ingest([{"hypothesis": "0", "belief": 0.1}], NAME)
        [row] = graph.cypher(
            """MATCH (h:Hypothesis) WITH max(h.assessed_at) AS last
            RETURN COUNT { (h:Hypothesis {assessed_at: last}) } AS rewritten,
                COUNT { (:Hypothesis {id: '0'})-[:INDICATES*0..]->() } AS above"""
        )
        print("one record rewrote {rewritten} hypotheses, of {above} above it".format(**row))
        jobs = {
            "sensitivity to all links": (
                partial(ask.sensitivity, NAME, top, ["links"], None, 10**9),
                5,
            ),
            "what-if, one record": (
                partial(ask.what_if, NAME, {"hypothesis": "0", "belief": 0.9}),
                2,
            ),
            "next": (partial(ask.find_out_next, NAME, top), 1),
            "paths": (partial(ask.paths, NAME, top), 1),
            "override": (partial(ask.override, NAME, top, now.belief + 0.1, now.disbelief), 1),
            "sensitivity to everything": (partial(ask.sensitivity, NAME, top), 1),
            "flip": (partial(ask.flip, NAME, top), 1),
            "metrics": (partial(ask.metrics, NAME), 1),
            "dissent": (partial(ask.dissent, NAME), 1),
        }
        for name, (job, repeats) in jobs.items():
            seconds = best(job, time.perf_counter, repeats)
            print(f"{name}: {seconds:.2f} s, {seconds / assessed:.1f} assessments", flush=True)


if __name__ == "__main__":
    {"kernel": kernel, "store": store}[sys.argv[1]](*sys.argv[2:])
