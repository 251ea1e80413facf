import itertools

import numpy as np
import pytest

from beliefgraph.reasoning.belief.graph import BeliefNetwork, CycleError, Link
from tests.reasoning.belief.enumeration import random_network


def network_of(pairs):
    nodes = max(map(max, pairs)) + 1
    return BeliefNetwork(["fuse"] * nodes, [Link(*pair, 0.8, 0) for pair in pairs])


@pytest.mark.parametrize(
    "pairs",
    [
        [(0, 0)],
        [(3, 0), (0, 1), (1, 2), (2, 0), (2, 4)],
        [(n, (n + 1) % 5000) for n in range(5000)],
    ],
)
def test_a_cycle_is_refused_with_its_path(pairs):
    with pytest.raises(CycleError) as refusal:
        network_of(pairs)
    path = refusal.value.path
    assert len(path) > 1
    assert path[0] == path[-1]
    assert set(itertools.pairwise(path)) <= set(pairs)


@pytest.mark.parametrize("seed", range(10))
def test_relatives_match_powers_of_the_adjacency_matrix(seed):
    network = random_network(np.random.default_rng(seed), 10, density=0.2)
    linked = np.zeros((10, 10), int)
    for link in network.links:
        linked[link.source, link.target] = 1
    feeds = np.linalg.matrix_power(linked + np.eye(10, dtype=int), 10) > 0
    for node, other in itertools.product(range(10), repeat=2):
        assert network.parents(node) == np.flatnonzero(linked[:, node]).tolist()
        assert network.ancestors([node]) == np.flatnonzero(feeds[:, node]).tolist()
        below = np.flatnonzero(feeds[node] | feeds[other]).tolist()
        assert network.descendants([node, other]) == below
        assert network.rivals(node, other) == (feeds[node] & feeds[other]).any()


def test_two_hypotheses_fed_by_one_indicator_are_not_rivals():
    assert not network_of([(0, 1), (0, 2)]).rivals(1, 2)


def test_a_change_in_a_tree_needs_only_its_path_and_the_indicators_along_it():
    tree = network_of([(node, (node - 1) // 2) for node in range(1, 1023)])
    assert tree.needed([7]) == [0, 1, 2, 3, 4, 7, 8, 15, 16]


def test_a_change_reads_nothing_behind_a_node_that_all_routes_pass():
    diamonds = [
        (n + a, n + b) for n in range(0, 300, 3) for a, b in [(0, 1), (0, 2), (1, 3), (2, 3)]
    ]
    network = network_of(diamonds)
    assert network.needed([300]) == [297, 298, 299, 300]
    assert not network.estimated(300)
