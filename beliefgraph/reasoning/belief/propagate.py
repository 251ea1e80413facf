"""The weights of every node, from the weights of each node's own evidence."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from beliefgraph.reasoning.belief import gates
from beliefgraph.reasoning.belief.graph import BeliefNetwork
from beliefgraph.reasoning.belief.region import Region
from beliefgraph.reasoning.belief.sampling import estimate
from beliefgraph.reasoning.belief.shared import eliminate
from beliefgraph.reasoning.belief.terms import Term, Weights, bind, hear_private
from beliefgraph.reasoning.belief.weights import Floats

Pair = tuple[float, float]

# Scenarios are eliminated in batches no larger than this, which bounds the memory.
_BATCH_CELLS = 2**23
_BATCH_SCENARIOS = 2**12


class Fused(NamedTuple):
    """Each node's weights. `error` bounds an estimate's masses, and is 0 where they are exact."""

    weight_for: Floats
    weight_against: Floats
    error: Floats


def propagate(network: BeliefNetwork, own_for: ArrayLike, own_against: ArrayLike) -> Fused:
    """Return the weights of every node, shaped like the input: (nodes,) or (nodes, scenarios)."""
    shape = np.shape(own_for)
    own = own_tables(own_for, own_against)
    weights, error = own.copy(), np.zeros_like(own[:, 0])
    by_node, fused = dict(enumerate(own)), dict(enumerate(weights))
    for node in network.order:
        if network.incoming(node):
            weights[node], error[node] = weigh(network, node, by_node, fused)
    return Fused(weights[:, 0].reshape(shape), weights[:, 1].reshape(shape), error.reshape(shape))


def update(
    network: BeliefNetwork,
    changed: Iterable[int],
    own: Mapping[int, Pair],
    stored: Mapping[int, Pair],
) -> dict[int, tuple[float, float, float]]:
    """Return (for, against, error) of the changed nodes and all that they feed, as `propagate`.

    `own` holds the weights of the evidence as it is now, and `stored` the nodes' weights before
    the change. Both are read only at `network.needed(changed)`.
    """
    evidence, fused = _Tables(own), _Tables(stored)
    result = {}
    for node in network.upward(network.descendants(changed)):
        fused[node], error = weigh(network, node, evidence, fused)
        weight_for, weight_against, _ = fused[node][:, 0].tolist()
        result[node] = (weight_for, weight_against, error.item())
    return result


def own_tables(own_for: ArrayLike, own_against: ArrayLike) -> Floats:
    """Return (for, against, 0) by [node, entry, scenario]."""
    tables = np.stack([own_for, own_against, np.zeros(np.shape(own_for))], axis=1)
    return tables if tables.ndim == 3 else tables[..., None]


def weigh(network: BeliefNetwork, node: int, own: Weights, fused: Weights) -> tuple[Floats, Floats]:
    """Return a node's weights and their error, given the weights of the nodes before it."""
    if not network.incoming(node):
        return own[node], np.zeros(1)
    region = network.region(node)
    target = region.members[-1]
    with np.errstate(divide="ignore"):
        if target.entangled.links:
            commonalities, error = solve(region, bind(region, own, fused))
            return gates.to_weights(commonalities), error
        heard = gates.from_heard(target.combine, hear_private(target, fused))
        return gates.to_weights(heard) + own[node], np.zeros(1)


def solve(region: Region, terms: Sequence[Term]) -> tuple[Floats, Floats]:
    """Return the commonalities of an entangled region's target, and their error, by scenario."""
    scenarios = max(term.scenarios for term in terms)
    if region.plan is None:
        results = [
            estimate([term.only(slice(s, s + 1)) for term in terms]) for s in range(scenarios)
        ]
        return np.hstack([each for each, _ in results]), np.array([each for _, each in results])
    step = min(math.ceil(_BATCH_CELLS / region.plan.cells), _BATCH_SCENARIOS)
    parts = [
        eliminate([term.only(slice(start, start + step)) for term in terms], region.plan.order)
        for start in range(0, scenarios, step)
    ]
    return np.hstack(parts), np.zeros(1)


class _Tables(dict[int, Floats]):
    """Pairs of weights as tables of one scenario, each made when it is first read."""

    def __init__(self, pairs: Mapping[int, Pair]) -> None:
        self._pairs = pairs

    def __missing__(self, node: int) -> Floats:
        weight_for, weight_against = self._pairs[node]
        self[node] = np.array((weight_for, weight_against, 0.0))[:, None]
        return self[node]
