from itertools import combinations

import numpy as np
import pytest

from beliefgraph.reasoning.belief.graph import BeliefNetwork
from beliefgraph.reasoning.belief.inquiry import flipping
from beliefgraph.reasoning.belief.learning.circuit import Circuit
from beliefgraph.reasoning.belief.propagate import propagate
from beliefgraph.reasoning.belief.weights import Voices, fuse, strongest, verdict
from tests.reasoning.belief.enumeration import dense_network, random_evidence

ORIGINS = 7


def case(seed):
    rng = np.random.default_rng(seed)
    nodes = int(rng.integers(1, 5))
    network = dense_network(rng, nodes, 0.5, ("fuse", "fuse", "all", "any"))
    codes = rng.integers(nodes, size=14), rng.integers(ORIGINS, size=14)
    return network, strongest(*codes, *random_evidence(rng, 14) * [[1], [rng.choice([0.2, 1])]])


def verdicts_without(network, voices, losses):
    kept = [~np.isin(voices.origin, lost) for lost in losses]
    own = [fuse(*(column[rows] for column in voices), len(network)) for rows in kept]
    fused = propagate(network, *np.transpose(own, (1, 2, 0)))
    return list(map(verdict, fused.weight_for[-1], fused.weight_against[-1]))


@pytest.mark.parametrize("seed", range(30))
def test_the_set_is_as_small_as_any_that_trying_all_finds(seed):
    network, voices = case(seed)
    losses = [lost for size in range(ORIGINS + 1) for lost in combinations(range(ORIGINS), size)]
    now, *later = verdicts_without(network, voices, losses)
    sizes = [len(lost) for lost, then in zip(losses[1:], later, strict=True) if then != now]
    origins, at_least = flipping.Search(Circuit(network, len(network) - 1), voices).fewest()
    assert (origins and len(origins)) == min(sizes, default=None)
    if origins:
        assert at_least == len(origins)
        assert verdicts_without(network, voices, [origins]) != [now]


@pytest.mark.parametrize("seed", range(10))
def test_with_little_work_the_bound_and_the_set_still_hold(seed, monkeypatch):
    network, voices = case(seed)
    circuit = Circuit(network, len(network) - 1)
    exact = flipping.Search(circuit, voices).fewest()
    monkeypatch.setattr(flipping, "MAX_SETS", 8)
    rough = flipping.Search(circuit, voices).fewest()
    assert rough.at_least <= exact.at_least
    if rough.origins:
        assert len(set(verdicts_without(network, voices, [[], rough.origins]))) == 2


def test_among_thousands_on_one_hypothesis_the_answer_is_proven():
    count = 2000
    voices = Voices(np.zeros(count, int), np.arange(count), np.full(count, 0.1), np.zeros(count))
    origins, at_least = flipping.Search(Circuit(BeliefNetwork(["fuse"], []), 0), voices).fewest()
    # Belief reaches a half at a weight of ln 2, which six of these origins fall short of.
    assert len(origins) == at_least == count - 6
