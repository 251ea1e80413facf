import numpy as np
import pytest

from beliefgraph.reasoning.belief import region
from beliefgraph.reasoning.belief.graph import BeliefNetwork, Link
from beliefgraph.reasoning.belief.learning.aiming import aim
from beliefgraph.reasoning.belief.learning.circuit import Circuit
from beliefgraph.reasoning.belief.weights import weights_of_evidence
from tests.reasoning.belief.enumeration import dense_network, random_evidence, random_network


def star(*beliefs, weight=0.8):
    """Indicators with these beliefs, all feeding one hypothesis that has no evidence."""
    size = len(beliefs)
    links = [Link(node, size, weight, 0) for node in range(size)]
    own = np.array(weights_of_evidence([*beliefs, 0], 0))
    return Circuit(BeliefNetwork(["fuse"] * (size + 1), links), size), own


def aimed(circuit, own, belief, disbelief, unlocked=None):
    unlocked = np.ones(len(circuit.links), bool) if unlocked is None else np.array(unlocked)
    return aim(circuit, own, np.array([belief, disbelief], float), unlocked)


@pytest.mark.parametrize("seed", range(6))
def test_a_target_that_other_weights_give_is_met_with_no_larger_a_change(seed):
    rng = np.random.default_rng(seed)
    network = random_network(rng, 4, 0.7)
    circuit = Circuit(network, network.order[-1])
    own = random_evidence(rng, 4)[:, circuit.nodes]
    hidden = rng.uniform(-1, 1, circuit.weights.shape)
    found = aimed(circuit, own, *circuit.run(own, hidden).masses[:2, 0])
    assert found.miss <= 1e-3
    sizes = [np.linalg.norm(each - circuit.weights) for each in (found.weights, hidden)]
    assert sizes[0] <= sizes[1] + 1e-3


def test_the_change_is_the_smallest_on_a_fine_grid():
    circuit, own = star(0.9, 0.5)
    first = np.linspace(0, 0.55, 100_001)
    second = (1 - 0.5 / (1 - 0.9 * first)) / 0.5
    best = np.argmin(np.where(second <= 1, (first - 0.8) ** 2 + (second - 0.8) ** 2, np.inf))
    found = aimed(circuit, own, 0.5, 0)
    assert found.weights == pytest.approx(np.array([[first[best], second[best]], [0, 0]]), abs=2e-3)


def test_a_weight_crosses_zero_and_a_locked_one_stays():
    circuit, own = star(0.9, 0.5)
    found = aimed(circuit, own, np.nan, 0.5, [True, False])
    assert found.masses[1] == pytest.approx(0.5, abs=1e-3)
    assert found.weights[0, 0] < 0
    assert found.weights[0, 1] == 0.8


def test_a_belief_of_nearly_one_can_be_brought_down():
    circuit, own = star(*[0.95] * 60)
    assert aimed(circuit, own, 0.6, 0).miss <= 1e-3


def test_a_target_out_of_reach_gets_the_nearest():
    found = aimed(*star(0.6), 0.9, 0)
    assert found.masses == pytest.approx([0.6, 0, 0.4])
    assert found.weights.tolist() == [[1], [0]]


def test_a_hypothesis_that_can_only_be_sampled_is_steered_to_its_target(monkeypatch):
    rng = np.random.default_rng(5)
    exact = Circuit(dense_network(rng, 5, 0.8), 4)
    own = random_evidence(rng, 5, 0.5)
    wanted = exact.run(own, exact.weights * 0.6).masses[:2, 0]
    monkeypatch.setattr(region, "MAX_CELLS", 3)
    sampled = Circuit(exact.network.reweighted({}), 4)
    found = aimed(sampled, own, *wanted)
    assert sampled.approximate
    assert exact.run(own, found.weights).masses[:2, 0] == pytest.approx(wanted, abs=1e-3)
