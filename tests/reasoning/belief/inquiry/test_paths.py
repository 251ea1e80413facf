from itertools import pairwise

import networkx
import numpy as np
import pytest

from beliefgraph.reasoning.belief.inquiry.paths import ORDERS, best_route, count_routes
from tests.reasoning.belief.enumeration import random_network


def strength(network, nodes):
    links = {link[:2]: link for link in network.links}
    products = []
    for state in (True, False):
        products.append(1.0)
        for link in map(links.get, pairwise(nodes)):
            weight = link.if_true if state else link.if_false
            products[-1], state = products[-1] * abs(weight), weight > 0
    return max(products)


@pytest.mark.parametrize("seed", range(20))
def test_routes_are_the_best_of_all_paths(seed):
    network = random_network(np.random.default_rng(seed), 8, 0.5)
    start, target = network.order[0], network.order[-1]
    graph = networkx.DiGraph([link[:2] for link in network.links])
    graph.add_nodes_from(range(8))
    every = list(networkx.all_simple_paths(graph, start, target))
    found = {kind: best_route(network, [start], target, order) for kind, order in ORDERS.items()}
    assert count_routes(network, [start], target) == len(every)
    if not every:
        assert not any(found.values())
        return
    assert len(found["shortest"].nodes) == min(map(len, every))
    assert len(found["longest"].nodes) == max(map(len, every))
    strongest = max(strength(network, nodes) for nodes in every)
    assert strength(network, found["strongest"].nodes) == pytest.approx(strongest)
    assert np.exp(found["strongest"].log_strength) == pytest.approx(strongest)
