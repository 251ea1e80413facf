"""Fuse 100,000 items onto 1,000 hypotheses, beside two Python Dempster-Shafer libraries.

    pip install pybelief py_dempster_shafer
    python -m benchmarks.fusion_kernel

Each side goes from beliefs and disbeliefs to the masses of every hypothesis, and takes its input
in the form that suits it: arrays here, lists for the libraries. They have no notion of an origin,
so each item has one of its own. Times are the least CPU seconds of several interleaved rounds.
"""

import sys
import time
from functools import partial

import numpy as np
import pybelief
import pyds

from beliefgraph.reasoning.belief.weights import fuse, masses, weights_of_evidence

ITEMS, HYPOTHESES, ROUNDS, GOAL = 100_000, 1_000, 5, 100


def ours(hypothesis, origin, belief, disbelief):
    weights = fuse(hypothesis, origin, *weights_of_evidence(belief, disbelief), HYPOTHESES)
    return np.column_stack(masses(*weights))


def with_pybelief(items):
    frame = ("true", "false")
    fused = [pybelief.MassFunction.vacuous(frame) for _ in range(HYPOTHESES)]
    for hypothesis, b, d in items:
        item = pybelief.MassFunction(frame, {1: b, 2: d, 3: 1 - b - d})
        fused[hypothesis] = fused[hypothesis].combine_dempster(item)
    return [[mass[subset] for subset in (1, 2, 3)] for mass in fused]


def with_pyds(items):
    true, false, either = map(frozenset, ("t", "f", "tf"))
    fused = [pyds.MassFunction({either: 1.0}) for _ in range(HYPOTHESES)]
    for hypothesis, b, d in items:
        fused[hypothesis] &= pyds.MassFunction({true: b, false: d, either: 1 - b - d})
    return [[mass[subset] for subset in (true, false, either)] for mass in fused]


def seconds(job, repeats):
    start = time.process_time()
    for _ in range(repeats):
        job()
    return (time.process_time() - start) / repeats


def main():
    rng = np.random.default_rng(0)
    hypothesis = rng.integers(HYPOTHESES, size=ITEMS)
    # Faint items leave the fused masses away from 0 and 1, so that agreement means something.
    belief, disbelief = rng.uniform(0, 0.05, (2, ITEMS))
    items = list(zip(hypothesis.tolist(), belief.tolist(), disbelief.tolist(), strict=True))
    jobs = {
        "beliefgraph": (partial(ours, hypothesis, rng.permutation(ITEMS), belief, disbelief), 20),
        "pybelief": (partial(with_pybelief, items), 1),
        "pyds": (partial(with_pyds, items), 1),
        "beliefgraph, 500 origins": (
            partial(ours, hypothesis, rng.integers(500, size=ITEMS), belief, disbelief),
            20,
        ),
    }
    rounds = [[seconds(*job) for job in jobs.values()] for _ in range(ROUNDS)]
    best = dict(zip(jobs, np.min(rounds, axis=0), strict=True))
    for name, taken in best.items():
        print(f"{name:25} {taken * 1000:7.1f} ms")
    peers = ("pybelief", "pyds")
    gap = max(np.abs(jobs["beliefgraph"][0]() - jobs[peer][0]()).max() for peer in peers)
    ratio = min(best[peer] for peer in peers) / best["beliefgraph"]
    print(f"{ratio:.0f} times the faster library; the masses differ by at most {gap:.0e}.")
    return 0 if ratio >= GOAL and gap < 1e-9 else 1


if __name__ == "__main__":
    sys.exit(main())
