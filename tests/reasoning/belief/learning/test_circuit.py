import numpy as np
import pytest

from beliefgraph.reasoning.belief.graph import BeliefNetwork, Link
from beliefgraph.reasoning.belief.learning.circuit import Circuit
from beliefgraph.reasoning.belief.propagate import propagate
from beliefgraph.reasoning.belief.weights import masses
from tests.reasoning.belief.enumeration import (
    dense_network,
    enumerated,
    random_evidence,
    random_network,
)

STEP = 1e-7


def propagated(circuit, own, weights):
    """The target's masses from a new network, by code that shares no step with the way back."""
    links = list(circuit.network.links)
    for link, pair in zip(circuit.links, weights.T.tolist(), strict=True):
        links[link] = Link(*links[link][:2], *pair)
    fused = propagate(BeliefNetwork(circuit.network.combine, links), *own)
    return np.array(masses(fused.weight_for[circuit.target], fused.weight_against[circuit.target]))


def case(seed, nodes=6, scale=1.0):
    rng = np.random.default_rng(seed)
    network = random_network(rng, nodes, rng.choice([0.3, 0.6, 0.9]))
    return Circuit(network, network.order[-1]), random_evidence(rng, nodes, scale)


@pytest.mark.parametrize("seed", range(30))
def test_a_pass_gives_the_masses_of_the_definition(seed):
    circuit, own = case(seed, 5, scale=[1, 300][seed % 2])
    expected, _ = enumerated(circuit.network, circuit.target, *own)
    assert circuit.run(own[:, circuit.nodes]).masses[:, 0] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("seed", range(25))
def test_link_slopes_match_finite_differences_on_each_side_of_every_weight(seed):
    circuit, own = case(seed)
    slopes = circuit.run(own[:, circuit.nodes]).slopes(np.eye(2))
    now = propagated(circuit, own, circuit.weights)
    for place, weight in np.ndenumerate(circuit.weights):
        for step in (STEP, -STEP):
            if abs(weight + step) <= 1:
                moved = circuit.weights.copy()
                moved[place] += step
                difference = (propagated(circuit, own, moved) - now)[:2] / step
                slope = slopes.by_weight(moved < 0)[place]
                assert slope == pytest.approx(difference, abs=1e-5, rel=1e-4)


@pytest.mark.parametrize("seed", range(25))
def test_evidence_slopes_match_finite_differences(seed):
    circuit, own = case(seed, 7)
    done = circuit.run(own[:, circuit.nodes])
    of_masses, of_weights = done.slopes(np.eye(2)).own, done.weight_slopes(np.eye(2)).own
    for side in range(2):
        moved = np.repeat(own[..., None], len(circuit.nodes), axis=2)
        moved[side, circuit.nodes, np.arange(len(circuit.nodes))] += STEP
        after = np.array(propagate(circuit.network, *moved)[:2])[:, circuit.target]
        assert pytest.approx((after - done.weights) / STEP, abs=1e-5) == of_weights[side].T
        difference = (np.array(masses(*after)) - done.masses)[:2] / STEP
        assert pytest.approx(difference, abs=1e-5) == of_masses[side].T


@pytest.mark.parametrize("seed", range(10))
def test_linear_slopes_hold_for_a_change_of_any_size(seed):
    circuit, own = case(seed)
    done = circuit.run(own[:, circuit.nodes])
    slopes = done.linear_slopes(np.eye(3)).by_weight(circuit.weights < 0)
    for place, weight in np.ndenumerate(circuit.weights):
        moved = circuit.weights.copy()
        moved[place] = -0.5 if weight < 0 else 0.5
        linear = done.masses[:, 0] + slopes[place] * (moved[place] - weight)
        assert linear / linear.sum() == pytest.approx(propagated(circuit, own, moved), abs=1e-9)


def test_scenarios_get_the_slopes_that_each_would_get_alone():
    rng = np.random.default_rng(3)
    circuit = Circuit(dense_network(rng, 8, 0.5, ("fuse", "all", "any")), 7)
    own, shares = rng.exponential(1, (2, 8, 4)), rng.normal(size=(2, 4))
    together = circuit.run(own).slopes(shares).chances
    for n in range(4):
        alone = circuit.run(own[..., n]).slopes(shares[:, [n]]).chances
        assert together[..., [n]] == pytest.approx(alone)


def test_slopes_survive_weights_that_would_underflow():
    circuit = Circuit(BeliefNetwork(["fuse"] * 2, [Link(0, 1, 1, 0)]), 1)
    slopes = circuit.run(np.array([[900.0, 0], [0, 900]])).slopes(np.eye(2))
    assert slopes.own[..., 0] == pytest.approx(np.array([[0.25, 0.25], [-0.25, -0.25]]))
