import numpy as np
import pytest

from beliefgraph.reasoning.belief import variants
from beliefgraph.reasoning.belief.effects import link_effects, origin_effects
from beliefgraph.reasoning.belief.graph import BeliefNetwork, Link
from beliefgraph.reasoning.belief.weights import fuse, strongest, weights_of_evidence
from tests.reasoning.belief.enumeration import (
    dense_network,
    enumerated,
    masses_at,
    random_evidence,
    random_network,
)


def random_items(rng, nodes, items, origins, scale=1.0):
    codes = rng.integers(nodes, size=items), rng.integers(origins, size=items)
    return (*codes, *random_evidence(rng, items, scale))


def effects_of_items(network, target, items):
    return origin_effects(network, target, *fuse(*items, len(network)), strongest(*items))


def by_retraction(network, target, items, origin, mass=masses_at):
    others = [column[items[1] != origin] for column in items]
    now, without = (mass(network, target, *fuse(*each, len(network))) for each in (items, others))
    return (now - without)[:2]


def by_unlinking(network, target, own, link, mass=masses_at):
    cut = BeliefNetwork(network.combine, network.links[:link] + network.links[link + 1 :])
    return (mass(network, target, *own) - mass(cut, target, *own))[:2]


def brute_force(*arguments):
    return np.array(enumerated(*arguments)[0])


def test_an_origin_is_owed_what_the_belief_would_lose_without_it():
    items = ([0, 0], [0, 1], *weights_of_evidence([0.6, 0.5], [0.1, 0.2]))
    belief, disbelief = effects_of_items(BeliefNetwork(["fuse"], []), 0, items)
    assert belief == pytest.approx([0.759036 - 0.5, 0.759036 - 0.6], abs=1e-6)
    assert disbelief == pytest.approx([0.132530 - 0.2, 0.132530 - 0.1], abs=1e-6)


def test_no_evidence_and_no_links_give_no_effects():
    network = BeliefNetwork(["all"], [])
    assert effects_of_items(network, 0, ([], [], [], [])).belief.shape == (0,)
    assert link_effects(network, 0, np.zeros(1), np.zeros(1)).belief.shape == (0,)


@pytest.mark.parametrize("seed", range(30))
def test_origin_effects_match_brute_force(seed):
    rng = np.random.default_rng(seed)
    network = random_network(rng, 5, density=0.6)
    items = random_items(rng, 5, 12, origins=6, scale=[0.5, 100][seed % 2])
    target = network.order[-1]
    effects = effects_of_items(network, target, items)
    for origin, effect in enumerate(zip(*effects, strict=True)):
        expected = by_retraction(network, target, items, origin, brute_force)
        assert effect == pytest.approx(expected, abs=1e-9)
    assert not effects.approximate.any()


@pytest.mark.parametrize("seed", range(60))
def test_link_effects_match_a_network_without_the_link(seed):
    rng = np.random.default_rng(seed)
    nodes = [5, 10][seed % 2]
    network = random_network(rng, nodes, density=3 / nodes)
    own, target = random_evidence(rng, nodes, [1, 1, 300][seed % 3]), network.order[-1]
    mass = brute_force if nodes == 5 else masses_at
    for link, effect in enumerate(zip(*link_effects(network, target, *own), strict=True)):
        assert effect == pytest.approx(by_unlinking(network, target, own, link, mass), abs=1e-9)


@pytest.mark.parametrize("seed", range(20))
def test_many_origins_on_an_entangled_network_are_exact(seed):
    rng = np.random.default_rng(seed)
    network, target = (made := random_network(rng, 9, density=0.35)), made.order[-1]
    items = random_items(rng, 9, 2000, origins=2000, scale=0.01)
    effects = effects_of_items(network, target, items)
    assert not effects.approximate.any()
    for origin in items[1][:8]:
        effect = effects.belief[origin], effects.disbelief[origin]
        assert effect == pytest.approx(by_retraction(network, target, items, origin), abs=1e-10)


@pytest.mark.parametrize("seed", range(10))
def test_past_the_work_limit_the_largest_effects_are_exact_and_the_rest_marked(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    network = dense_network(rng, 12, density=0.4, kinds=("fuse", "fuse", "fuse", "all", "any"))
    items = random_items(rng, 12, 80, origins=60, scale=0.15)

    def both():
        return effects_of_items(network, 11, items), link_effects(network, 11, *fuse(*items, 12))

    in_full = both()
    monkeypatch.setattr(variants, "MAX_WORK", 0)
    for exact, rough in zip(in_full, both(), strict=True):
        assert rough.approximate.any()
        gap = np.abs(np.array([*rough]) - [*exact]).max(axis=0)
        assert gap[~rough.approximate].max() < 1e-9
        assert gap.max() < 0.05
        assert not rough.approximate[np.abs([*exact]).max(axis=0).argmax()]


def test_effects_on_an_estimated_node_are_within_its_tolerance():
    rng = np.random.default_rng(0)
    network = dense_network(rng, 26, density=0.5)
    items = random_items(rng, 26, 60, origins=20, scale=0.3)
    assert network.estimated(25)
    effects = effects_of_items(network, 25, items)
    origin = np.abs(effects.belief).argmax()
    others = [column[items[1] != origin] for column in items]
    now, without = (masses_at(network, 25, *fuse(*each, 26)) for each in (items, others))
    assert effects.belief[origin] == pytest.approx(now[0] - without[0], abs=0.02)


@pytest.mark.parametrize("shape", ["chain", "fuse", "all"])
def test_long_chains_and_wide_fans(shape):
    size = 2000
    links = [Link(n, n + 1 if shape == "chain" else size, 1 - 1e-4, 0) for n in range(size)]
    if shape == "fuse":
        links = [link._replace(if_true=1e-3) for link in links]
    network = BeliefNetwork(["fuse"] * size + ["all" if shape == "all" else "fuse"], links)
    weight = np.full(size, 9.0 if shape == "all" else 1e-3 if shape == "chain" else 1.0)
    items = (np.arange(size), np.arange(size), weight, np.zeros(size))
    own = fuse(*items, size + 1)
    by_origin = effects_of_items(network, size, items).belief[7]
    assert by_origin == pytest.approx(by_retraction(network, size, items, 7)[0], rel=1e-6)
    by_link = link_effects(network, size, *own).belief[7]
    assert by_link == pytest.approx(by_unlinking(network, size, own, 7)[0], rel=1e-6)
