"""The definition of a node's mass, computed state by state, and networks to try it on."""

import itertools
import math
from collections import defaultdict
from decimal import Decimal, localcontext

import numpy as np

from beliefgraph.reasoning.belief.graph import BeliefNetwork, Link
from beliefgraph.reasoning.belief.propagate import own_tables, weigh
from beliefgraph.reasoning.belief.weights import masses

ONE = Decimal(1)


def enumerated(network, target, own_for, own_against):
    """Return the target's (belief, disbelief, unknown) and (for, against), in exact decimals."""
    with localcontext(prec=60):
        worlds = [({}, ONE)]
        for node in network.upward(network.ancestors([target])):
            own = {
                "T": Decimal(float(own_for[node])).exp() - 1,
                "F": Decimal(float(own_against[node])).exp() - 1,
                "U": ONE,
            }
            worlds = [
                ({**world, node: state}, chance * more)
                for world, chance in worlds
                for state, more in _states(network, node, world, own).items()
            ]
        b, d, u = (sum(c for world, c in worlds if world[target] == s) or 0 * ONE for s in "TFU")
        return (
            [float(mass / (b + d + u)) for mass in (b, d, u)],
            [float((1 + side / u).ln()) for side in (b, d)],
        )


def _states(network, node, world, own):
    links = [link for link in network.links if link.target == node]
    states = defaultdict(Decimal)
    for passed in itertools.product(*(_messages(link, world[link.source]) for link in links)):
        heard = _hears(network.combine[node], {message for message, _ in passed})
        for said, chance in own.items():
            voices = (heard | {said}) - {"U"}
            if len(voices) < 2 and chance:
                states[min(voices, default="U")] += chance * math.prod(c for _, c in passed)
    return states


def _messages(link, state):
    weight = Decimal({"T": link.if_true, "F": link.if_false, "U": 0}[state])
    options = [("T" if weight > 0 else "F", abs(weight)), ("U", 1 - abs(weight))]
    return [option for option in options if option[1]]


def _hears(combine, messages):
    if combine == "fuse":
        return messages
    every, some = "TF" if combine == "all" else "FT"
    if some in messages:
        return {some}
    return {every} if messages == {every} else set()


def random_network(rng, nodes, density=0.5, kinds=("fuse", "fuse", "all", "any")):
    """Return a network whose numbering says nothing of its order, with links at 0 and 1 too."""

    def weight():
        return float(rng.choice([-1, 0, 1, 1, *rng.uniform(-1, 1, 4)]))

    number = rng.permutation(nodes).tolist()
    links = [
        Link(number[first], number[second], weight(), weight())
        for first, second in itertools.combinations(range(nodes), 2)
        if rng.random() < density
    ]
    return BeliefNetwork(rng.choice(kinds, nodes).tolist(), links)


def dense_network(rng, nodes, density, kinds=("fuse",)):
    """Return a network in which every node feeds the last."""
    pairs = [pair for pair in itertools.combinations(range(nodes), 2) if rng.random() < density]
    linked = {source for source, _ in pairs}
    pairs += [(source, nodes - 1) for source in range(nodes - 1) if source not in linked]
    links = [Link(*pair, rng.uniform(0.1, 0.7), rng.uniform(-0.7, 0.1)) for pair in pairs]
    return BeliefNetwork(rng.choice(kinds, nodes).tolist(), links)


def random_evidence(rng, nodes, scale=1.0):
    """Return own weights for and against, a third of them 0."""
    return rng.exponential(scale, (2, nodes)) * (rng.random((2, nodes)) < 0.67)


def masses_at(network, target, own_for, own_against):
    """Return the target's masses as the product computes them, skipping nodes it does not need."""
    own, fused = dict(enumerate(own_tables(own_for, own_against))), {}
    heads = [target]
    for head in heads:
        heads.extend(network.region(head).inputs)
    for head in reversed(heads):
        fused[head], _ = weigh(network, head, own, fused)
    return np.array(masses(*fused[target][:2, 0]))
