import numpy as np

from beliefgraph.reasoning.patterns.proposals.drift import find_drift


def drift(seed, before, after):
    chances = np.repeat([before, after], [150, 50])
    return find_drift(range(200), np.random.default_rng(seed).random(200) < chances)


def test_a_rise_is_told_with_both_shares():
    found = find_drift(range(60), [False] * 36 + [True] * 4 + [False] * 5 + [True] * 15)
    assert found.rising and "up from" in found.warning and found.after > 0.7 > 0.2 > found.before
    assert sum(drift(seed, 0.1, 0.5).rising for seed in range(20)) >= 19


def test_a_steady_or_falling_share_is_no_warning():
    assert sum(drift(seed, 0.3, 0.3).rising for seed in range(100)) <= 1
    assert not drift(0, 0.6, 0.1).rising
    assert not find_drift([0] * 20, [False] * 10 + [True] * 10).rising
    assert find_drift([], []).reports == 0
