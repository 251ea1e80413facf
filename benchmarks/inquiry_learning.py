"""Measure how often an override meets a target that is known to be within reach, and fitting.

    python -m benchmarks.inquiry_learning override [NETWORKS]
    python -m benchmarks.inquiry_learning fit

All networks are generated from fixed seeds. Times are CPU seconds.
"""

import itertools
import sys
import time

import numpy as np
import scipy.optimize  # noqa: F401 - imported here, so that no timing includes it

from beliefgraph.reasoning.belief.graph import BeliefNetwork, Link
from beliefgraph.reasoning.belief.learning.aiming import TOLERANCE, aim
from beliefgraph.reasoning.belief.learning.circuit import Circuit
from beliefgraph.reasoning.belief.learning.fitting import Cases, Learner, Outcome
from beliefgraph.reasoning.belief.weights import weights_of_evidence


def random_circuit(rng):
    """Two to eight hypotheses that all feed the last, with shared indicators and gates."""
    nodes = int(rng.integers(2, 9))
    pairs = [pair for pair in itertools.combinations(range(nodes), 2) if rng.random() < 0.3]
    pairs += [(n, nodes - 1) for n in set(range(nodes - 1)) - {source for source, _ in pairs}]
    combine = rng.choice(["fuse", "fuse", "fuse", "all", "any"], nodes).tolist()
    links = [Link(a, b, 0.8, 0 if combine[b] == "fuse" else -0.8) for a, b in pairs]
    return Circuit(BeliefNetwork(combine, links), nodes - 1)


def override(networks=60):
    results = []
    for seed in range(int(networks)):
        rng = np.random.default_rng([8, seed])
        circuit = random_circuit(rng)
        shape = 2, len(circuit.nodes)
        own = rng.exponential(rng.choice([0.5, 2, 8]), shape) * (rng.random(shape) < 0.6)
        hidden = rng.uniform(-1.2, 1.2, circuit.weights.shape).clip(-1, 1)
        wanted = circuit.run(own, hidden).masses[:2, 0]
        start = time.process_time()
        found = aim(circuit, own, wanted, np.ones(len(circuit.links), bool))
        sizes = [np.linalg.norm(each - circuit.weights) for each in (found.weights, hidden)]
        results.append((found.miss, sizes[0] <= sizes[1] + TOLERANCE, time.process_time() - start))
    misses, smaller, seconds = np.array(results).T
    print(f"met: {(misses <= TOLERANCE).sum()} of {len(misses)}, worst miss {misses.max():.1e}")
    print(f"no larger a change than the hidden weights: {smaller.sum():.0f}")
    print(f"seconds: median {np.median(seconds):.2f}, longest {seconds.max():.2f}")


def fit():
    """Nine indicators feed three hypotheses, which feed the outcome. Hidden weights draw it."""
    rng = np.random.default_rng(7)
    pairs = [(n, 9 + n // 3) for n in range(9)] + [(n, 12) for n in (9, 10, 11)]
    learner = Learner(BeliefNetwork(["fuse"] * 13, [Link(*pair, 0.8, 0) for pair in pairs]), [12])
    hidden = rng.uniform(0.1, 0.9, (2, 12)) * [[1], [-1]]

    def drawn(count):
        states = rng.integers(3, size=(9, count))
        seen = np.array(weights_of_evidence(states == 0, states == 1))
        cases = Cases(np.arange(9), seen, [Outcome(12, np.zeros((1, count)))])
        happened = rng.random(count) < learner.forecasts(cases, hidden)[0]
        return cases._replace(outcomes=[Outcome(12, happened.astype(float))])

    test = drawn(20_000)

    def brier(weights):
        return np.mean((learner.forecasts(test, weights)[0] - test.outcomes[0].values) ** 2)

    print(f"Brier score: {brier(learner.weights):.3f} unfitted, {brier(hidden):.3f} at best")
    for count in (100, 1000, 10_000):
        cases, start = drawn(count), time.process_time()
        fitted = learner.fit(cases, np.ones(12, bool))
        print(f"{count:>6} cases: {time.process_time() - start:.1f} s, {brier(fitted):.3f}")


if __name__ == "__main__":
    {"override": override, "fit": fit}[sys.argv[1]](*sys.argv[2:])
