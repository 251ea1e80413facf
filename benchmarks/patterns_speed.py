"""Times substructure discovery beside C SUBDUE, and as a graph grows tenfold.

python -m benchmarks.patterns_speed compare SUBDUE_PROGRAM FILE.g...
python -m benchmarks.patterns_speed scale [EDGES...]
"""

import re
import resource
import subprocess
import sys
import time

import numpy as np

from beliefgraph.reasoning.patterns.files import read_graph
from beliefgraph.reasoning.patterns.graph import Graph
from beliefgraph.reasoning.patterns.options import Options
from beliefgraph.reasoning.patterns.search.discovery import discover

PEER_SECONDS = 300


def search(graph, runs=3):
    """Return the best pattern, and the least CPU time of a few runs."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        found = discover(graph, Options()).patterns[0]
        times.append(time.process_time() - start)
    return found, min(times)


def children_seconds():
    """What SUBDUE prints as its CPU time is the time on the clock."""
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def compare(program, *files):
    print("| Graph | SUBDUE, s | Ours, s | Ratio | Its value | Ours |")
    for file in files:
        found, seconds = search(read_graph(file))
        before = children_seconds()
        try:
            said = subprocess.run(
                [program, file], capture_output=True, text=True, timeout=PEER_SECONDS, check=True
            ).stdout
        except subprocess.TimeoutExpired:
            print(f"| {file} | not finished | {seconds:.3f} | | | {found.value:.5f} |")
            continue
        peer = round(children_seconds() - before, 2)
        value = re.search(r"\(1\) Substructure: value = ([\d.]+)", said)[1]
        cells = [file, peer, f"{seconds:.3f}", f"{peer / seconds:.0f}", value, f"{found.value:.5f}"]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


def planted(edges, seed=1):
    """Return a random graph with 30% of its vertices in copies of one ring of eight."""
    rng, size = np.random.default_rng(seed), edges * 2 // 3
    labels = rng.integers(20, size=size)
    rings = rng.permutation(size)[: size * 3 // 80 * 8].reshape(-1, 8)
    labels[rings] = rng.integers(20, size=8)
    kinds = np.tile(rng.integers(20, 30, size=8), len(rings))
    ring = np.stack([rings.ravel(), np.roll(rings, 1, axis=1).ravel(), kinds])
    rest = rng.integers([[0], [0], [20]], [[size], [size], [30]], (3, edges - rings.size))
    columns = np.concatenate([ring, rest], axis=1)[:, rng.permutation(edges)]
    arrays = (np.array(each, np.int32) for each in (labels, np.zeros(size), *columns))
    return Graph([str(n) for n in range(30)], *arrays, np.ones(edges, bool))


def scale(*sizes):
    for edges in map(int, sizes or (10_000, 100_000, 1_000_000)):
        found, seconds = search(planted(edges), 2)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        shape = f"{len(found.drawing.edges)} edges x {len(found.instances):,}"
        print(f"{edges:>9,} edges: {seconds:.2f} s, peak {peak:.2f} GB, {shape}", flush=True)


if __name__ == "__main__":
    {"compare": compare, "scale": scale}[sys.argv[1]](*sys.argv[2:])
