import itertools
import math

import numpy as np
import pytest

from beliefgraph.reasoning.belief import region
from beliefgraph.reasoning.belief.graph import BeliefNetwork, Link
from beliefgraph.reasoning.belief.propagate import propagate, update
from beliefgraph.reasoning.belief.weights import masses, verdict, weights_of_evidence
from tests.reasoning.belief.enumeration import (
    dense_network,
    enumerated,
    masses_at,
    random_evidence,
    random_network,
)

pytestmark = pytest.mark.filterwarnings("error")

PAIR = [Link(0, 2, 0.9, -0.9), Link(1, 2, 0.7, -0.7)]


def diamond(weight):
    return [Link(*pair, weight, -weight) for pair in [(0, 1), (0, 2), (1, 3), (2, 3)]]


@pytest.mark.parametrize(
    ("links", "combine", "evidence", "expected"),
    [
        (diamond(1), "fuse", [(0.6, 0.1)], (0.6, 0.1, 0.3)),
        (diamond(0.8), "fuse", [(0.6, 0.1)], (0.522240, 0.087040, 0.390720)),
        (PAIR, "fuse", [(0.8, 0), (0.2, 0.5)], (0.678075, 0.131016, 0.190909)),
        (PAIR, "all", [(0.8, 0), (0.2, 0.5)], (0.100800, 0.350000, 0.549200)),
        (PAIR, "any", [(0.8, 0), (0.2, 0.5)], (0.759200, 0, 0.240800)),
        ([Link(0, 1, -0.5, 0)], "fuse", [(0.8, 0.1), (0.6, 0)], (0.473684, 0.210526, 0.315789)),
    ],
)
def test_worked_examples(links, combine, evidence, expected):
    target = links[-1].target
    own = weights_of_evidence(*np.array(evidence + [(0, 0)] * (target + 1 - len(evidence))).T)
    fused = propagate(BeliefNetwork(["fuse"] * target + [combine], links), *own)
    assert masses(fused.weight_for[-1], fused.weight_against[-1]) == pytest.approx(
        expected, abs=1e-6
    )
    assert not fused.error.any()


@pytest.mark.parametrize("links", [[Link(0, 3, 1, -1)], diamond(1)])
def test_400_reports_for_an_indicator_lose_to_500_against_its_hypothesis(links):
    item = math.log(10)
    fused = propagate(
        BeliefNetwork(["fuse"] * 4, links), [400 * item, 0, 0, 0], [0, 0, 0, 500 * item]
    )
    weights = fused.weight_for[3], fused.weight_against[3]
    assert weights == pytest.approx((400 * item, 500 * item))
    assert masses(*weights) == pytest.approx((0, 1, 0))
    assert verdict(*weights) == "contested"


def test_a_gate_keeps_an_unknown_mass_too_small_for_a_float():
    network = BeliefNetwork(["all"] * 3, [Link(0, 2, 1, -1), Link(1, 2, 1, -1)])
    fused = propagate(network, [3000, 3000, 0], [0, 0, 0])
    assert fused.weight_for.tolist() == pytest.approx([3000, 3000, 3000 - math.log(2)])


@pytest.mark.parametrize("scale", [0.01, 1, 20, 2000])
@pytest.mark.parametrize("seed", range(25))
def test_weights_match_brute_force(seed, scale):
    rng = np.random.default_rng([seed, int(scale)])
    network = random_network(rng, 6, density=rng.uniform(0.3, 0.8))
    if seed % 5 == 0:
        network = BeliefNetwork(network.combine, network.links + network.links[:2])
    own = random_evidence(rng, 6, scale)
    fused = propagate(network, *own)
    for node, (*weights, error) in enumerate(zip(*fused, strict=True)):
        assert weights == pytest.approx(enumerated(network, node, *own)[1], abs=1e-9)
        assert error == 0


@pytest.mark.parametrize("seed", range(10))
def test_either_order_of_elimination_gives_the_same_masses(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    network, own = dense_network(rng, 10, 0.6, ("fuse", "all", "any")), random_evidence(rng, 10)
    expected = masses_at(network, 9, *own)
    monkeypatch.setattr(region._Eliminations, "smallest_first", lambda self: None)
    again = BeliefNetwork(network.combine, network.links)
    assert again.region(9).plan is not None
    assert masses_at(again, 9, *own) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("combine", ["fuse", "all", "any"])
def test_eight_shared_indicators_are_exact_however_they_are_linked(combine):
    pairs = [*itertools.combinations(range(8), 2), *itertools.product(range(8), range(8, 40))]
    pairs += [(node, 40 + node % 4) for node in range(40)] + [(node, 44) for node in range(40, 44)]
    network = BeliefNetwork([combine] * 45, [Link(*pair, 0.7, -0.4) for pair in pairs])
    assert network.region(44).plan is not None


def test_forty_indicators_shared_by_two_hypotheses_are_exact():
    links = [Link(node, middle, 0.5, 0) for node in range(40) for middle in (40, 41)]
    network = BeliefNetwork(["fuse"] * 43, [*links, Link(40, 42, 1, 0), Link(41, 42, 1, 0)])
    fused = propagate(network, *weights_of_evidence([0.05] * 40 + [0] * 3, [0] * 43))
    belief = masses(fused.weight_for[42], fused.weight_against[42])[0]
    assert (belief, fused.error[42]) == pytest.approx((1 - (1 - 0.05 * 0.75) ** 40, 0))


@pytest.mark.parametrize("seed", range(5))
def test_scenarios_are_independent(seed):
    rng = np.random.default_rng(seed)
    network, own = random_network(rng, 8, 0.4), rng.exponential(2, (2, 8, 5000))
    together = np.array(propagate(network, *own))
    for scenario in (0, 4999):
        alone = np.array(propagate(network, *own[..., scenario]))
        assert together[..., scenario] == pytest.approx(alone, abs=1e-10)


@pytest.mark.parametrize("seed", range(30))
def test_an_update_reads_only_what_it_needs_and_matches_a_full_pass(seed):
    rng = np.random.default_rng(seed)
    network, own = random_network(rng, 16, rng.uniform(0.08, 0.25)), random_evidence(rng, 16)
    before = np.array(propagate(network, *own))
    changed = rng.choice(16, 2, replace=False).tolist()
    own[:, changed] = rng.exponential(3, (2, 2))
    needed = network.needed(changed)
    result = update(
        network, changed, {n: own[:, n] for n in needed}, {n: before[:2, n] for n in needed}
    )
    assert sorted(result) == network.descendants(changed)
    for node, after in enumerate(zip(*propagate(network, *own), strict=True)):
        assert result.get(node, tuple(before[:, node])) == after


def test_a_chain_of_ten_thousand():
    network = BeliefNetwork(["fuse"] * 10_001, [Link(n, n + 1, 0.9999, 0) for n in range(10_000)])
    own = weights_of_evidence([0.6] + [0] * 10_000, [0] * 10_001)
    assert masses_at(network, 10_000, *own)[0] == pytest.approx(0.6 * 0.9999**10_000)


@pytest.mark.parametrize("combine", ["fuse", "any"])
@pytest.mark.parametrize("shared", [False, True])
def test_a_fan_of_ten_thousand(combine, shared):
    links = [Link(node, 0, 1e-4, 0) for node in range(2, 10_002)]
    beliefs = [0, 0] + [0.6] * 10_000
    expected = 1 - (1 - 0.6e-4) ** 10_000
    if shared:
        links = links[:2000] + [Link(1, node, 1, 0) for node in range(2, 2002)]
        beliefs, expected = [0, 0.6] + [0] * 10_000, 0.6 * (1 - (1 - 1e-4) ** 2000)
    network = BeliefNetwork([combine] * 10_002, links)
    own = weights_of_evidence(beliefs, [0] * 10_002)
    assert masses_at(network, 0, *own)[0] == pytest.approx(expected)
