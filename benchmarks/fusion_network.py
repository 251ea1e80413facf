"""Measure propagation and explanation, and set the sampler against exact elimination.

    python -m benchmarks.fusion_network speed
    python -m benchmarks.fusion_network accuracy

All networks are generated from fixed seeds. Times are CPU seconds.
"""

import itertools
import sys
import time
from functools import partial

import numpy as np

from beliefgraph.reasoning.belief import gates
from beliefgraph.reasoning.belief.effects import link_effects, origin_effects
from beliefgraph.reasoning.belief.graph import BeliefNetwork, Link
from beliefgraph.reasoning.belief.propagate import own_tables, propagate, solve, update, weigh
from beliefgraph.reasoning.belief.sampling import estimate
from beliefgraph.reasoning.belief.terms import bind
from beliefgraph.reasoning.belief.weights import fuse, masses, strongest, verdict

LINKS = {
    "0.8": lambda rng: (0.8, 0),
    "two-sided": lambda rng: rng.uniform(0.3, 0.9) * np.array([1, -1]),
    "any sign, with gates": lambda rng: rng.choice([-1, 0, 1, 1, *rng.uniform(-1, 1, 6)], 2),
    "mostly 1": lambda rng: rng.choice([1, 1, 0.8]) * np.array([1, -1]),
}
# Nodes, how many later nodes each may link to, and the chance that it does.
SHAPES = [(22, 22, 0.3), (40, 14, 0.2), (70, 9, 0.3)]


def plain(pairs):
    return BeliefNetwork(["fuse"] * (np.max(pairs) + 1), [Link(*pair, 0.8, 0) for pair in pairs])


def tree(nodes):
    return plain([(nodes - 1 - n, nodes - 1 - (n - 1) // 4) for n in range(1, nodes)])


def layers(indicators, middle):
    pairs = list(itertools.product(range(indicators), range(indicators, indicators + middle)))
    return plain(pairs + [(indicators + n, indicators + middle) for n in range(middle)])


def report(name, job, repeats=1):
    start = time.process_time()
    for _ in range(repeats):
        job()
    print(f"{name:62} {(time.process_time() - start) / repeats * 1000:9.3f} ms", flush=True)


def speed():
    rng = np.random.default_rng(0)
    networks = {
        "one node": BeliefNetwork(["fuse"], []),
        "tree of 21": tree(21),
        "tree of 10,000": tree(10_000),
        "8 indicators shared by 20": layers(8, 20),
        "20 indicators shared by 20": layers(20, 20),
    }
    for name, network in networks.items():
        nodes, target = len(network), len(network) - 1
        codes = rng.integers(nodes, size=400_000), rng.permutation(400_000) % 300_000
        items = (*codes, *rng.exponential(nodes / 800_000, (2, 400_000)))
        own = np.array(fuse(*items, nodes))
        report(f"{name}: first full pass", partial(propagate, network, *own))
        fused = propagate(network, *own)
        before = [dict(enumerate(np.transpose(each).tolist())) for each in (own, fused[:2])]
        repeats = 1 if network.estimated(target) else 200
        report(f"{name}: update of one indicator", partial(update, network, [0], *before), repeats)
        by_origin = partial(origin_effects, network, target, *own, strongest(*items))
        report(f"{name}: effects of 300,000 origins", by_origin)
        report(f"{name}: effects of links", partial(link_effects, network, target, *own))


def entangled(rng, shape, style):
    nodes, reach, chance = shape
    pairs = itertools.combinations(range(nodes), 2)
    pairs = [(a, b) for a, b in pairs if b - a <= reach and rng.random() < chance]
    pairs += [(a, nodes - 1) for a in sorted(set(range(nodes - 1)) - {a for a, _ in pairs})]
    kinds = ["fuse"] * 4 + (["all", "any"] if "gates" in style else [])
    links = [Link(*pair, *LINKS[style](rng)) for pair in pairs]
    return BeliefNetwork(rng.choice(kinds, nodes).tolist(), links)


def trial(rng, network, scale):
    """Set the target's own evidence so that its two sides tie, which magnifies any error."""
    target = len(network) - 1
    region, shape = network.region(target), (2, len(network))
    if region.plan is None or len(region.members) == 1:
        return None
    own = dict(enumerate(own_tables(*rng.exponential(scale, shape) * (rng.random(shape) < 2 / 3))))
    fused = {}
    for node in network.upward(network.ancestors(region.inputs)):
        fused[node], _ = weigh(network, node, own, fused)
    terms = bind(region, own, fused)
    exact = gates.to_weights(solve(region, terms)[0])
    tie = np.vstack([exact[:2].max() - exact[:2], [0]])
    sampled, error = estimate([*terms[:-1], terms[-1]._replace(own=terms[-1].own + tie)])
    found, truth = gates.to_weights(sampled)[:2, 0], (exact + tie)[:2, 0]
    gap = np.abs(np.subtract(masses(*found), masses(*truth))).max()
    return gap, error, verdict(*found) == verdict(*truth)


def accuracy():
    for number, style in enumerate(LINKS):
        trials = []
        for shape, scale, seed in itertools.product(SHAPES, (1, 5, 300), range(100, 108)):
            rng = np.random.default_rng([number, shape[0], scale, seed])
            with np.errstate(divide="ignore"):
                trials.append(trial(rng, entangled(rng, shape, style), scale))
        gap, error, agreed = np.transpose([each for each in trials if each])
        print(
            f"links {style}: {len(gap)} networks, {(gap <= 0.01).sum()} within 0.01, "
            f"{(gap <= error).sum()} within the reported error, worst {gap.max():.4f}, "
            f"{agreed.sum():.0f} same verdict",
            flush=True,
        )


if __name__ == "__main__":
    {"speed": speed, "accuracy": accuracy}[sys.argv[1]]()
