import itertools
import math

import numpy as np
import pytest

from beliefgraph.reasoning.belief import region, sampling
from beliefgraph.reasoning.belief.graph import BeliefNetwork, Link
from beliefgraph.reasoning.belief.propagate import propagate, update
from beliefgraph.reasoning.belief.weights import masses, verdict
from tests.reasoning.belief.enumeration import dense_network, random_evidence, random_network

pytestmark = pytest.mark.filterwarnings("error")


def sampled(network, own, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(region, "MAX_CELLS", 1)
        patch.setattr("beliefgraph.reasoning.belief.graph.ALWAYS_EXACT", 0)
        return propagate(BeliefNetwork(network.combine, network.links), *own)


@pytest.mark.parametrize("seed", range(8))
def test_nothing_is_lost_while_the_particles_hold_every_combination(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    network, own = random_network(rng, 6, 0.7), random_evidence(rng, 6, [1, 1000][seed % 2])
    network = BeliefNetwork(network.combine, network.links + network.links[:2])
    estimate = sampled(network, own, monkeypatch)
    assert estimate.error.any()
    assert np.array(estimate[:2]) == pytest.approx(np.array(propagate(network, *own)[:2]), abs=1e-9)


@pytest.mark.parametrize("scale", [0.5, 5, 500])
@pytest.mark.parametrize("kinds", [("fuse",), ("fuse", "fuse", "fuse", "all", "any")])
def test_estimates_are_within_their_error_when_the_two_sides_balance(scale, kinds, monkeypatch):
    rng = np.random.default_rng([int(scale), len(kinds)])
    network, own = dense_network(rng, 13, 0.5, kinds), random_evidence(rng, 13, scale)
    lead = np.subtract(*propagate(network, *own)[:2])[-1]
    own[int(lead > 0), -1] += abs(lead)
    exact = propagate(network, *own)
    monkeypatch.setattr(sampling, "PARTICLES", (64, 256, 1024, 4096))
    estimate = sampled(network, own, monkeypatch)
    assert not exact.error.any()
    assert 0 < estimate.error.max() <= sampling.TOLERANCE
    gap = np.abs(np.subtract(masses(*estimate[:2]), masses(*exact[:2]))).max(axis=0)
    assert (gap <= np.maximum(estimate.error, 0.002)).all()


def two_layers(width, weight):
    """Every indicator feeds every middle node, and those feed a target, which feeds one more."""
    pairs = [*itertools.product(range(width), range(width, 2 * width))]
    pairs += [(node, 2 * width) for node in range(width, 2 * width)] + [(2 * width, 2 * width + 1)]
    return BeliefNetwork(["fuse"] * (2 * width + 2), [Link(*p, weight, -weight) for p in pairs])


def two_layers_by_counting(width, weight, pro, con):
    """Return the target's weights, from how many of the like indicators are true and false."""
    link = 1 - weight
    totals = np.zeros(3)
    for true, false in itertools.product(range(width + 1), repeat=2):
        if true + false <= width:
            ways = math.comb(width, true) * math.comb(width - true, false)
            chance = ways * math.expm1(pro) ** true * math.expm1(con) ** false
            u = link ** (true + false)
            b, d = link**false - u, link**true - u
            heard = np.array([b + d * link + u, b * link + d + u, (b + d) * link + u])
            totals += chance * heard**width
    return np.log(totals[:2] / totals[2])


@pytest.mark.parametrize(("weight", "pro", "con"), [(0.1, 0.3, 0.2), (0.5, 3, 2.95), (0.9, 20, 20)])
def test_a_network_too_wide_to_eliminate(weight, pro, con):
    network, own = two_layers(14, weight), np.zeros((2, 30))
    own[:, :14] = [[pro], [con]]
    fused = propagate(network, *own)
    weights = fused.weight_for[28], fused.weight_against[28]
    expected = two_layers_by_counting(14, weight, pro, con)
    assert masses(*weights) == pytest.approx(masses(*expected), abs=0.01)
    assert weights == pytest.approx(expected, abs=0.1)
    assert verdict(*weights) == verdict(*expected)
    assert (fused.error > 0).tolist() == [False] * 28 + [True] * 2
    assert fused.error.max() <= 0.01


def test_an_estimate_is_the_same_on_every_run_and_after_an_update():
    network, own = two_layers(13, 1), random_evidence(np.random.default_rng(0), 28)
    fused = np.array(propagate(network, *own))
    result = update(two_layers(13, 1), [27], dict(enumerate(own.T)), dict(enumerate(fused[:2].T)))
    assert result == {27: tuple(fused[:, 27])}
    assert fused[2, 27] > 0


def test_thinning_is_unbiased():
    rng = np.random.default_rng(0)
    scores, kept_weight = rng.normal(0, 1, (4, 30)), np.zeros(30)
    for _ in range(4000):
        kept, chance = sampling._thin(scores, 15, rng)
        kept_weight[kept] += np.exp(-chance) / 4000
    assert kept_weight == pytest.approx(1, abs=0.15)
