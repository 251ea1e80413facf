import math
from fractions import Fraction
from functools import reduce

import numpy as np
import pytest

from beliefgraph.reasoning.belief.weights import (
    MIN_UNKNOWN,
    conflict,
    decay,
    fuse,
    item_weights,
    masses,
    strongest,
    verdict,
    weights_of_evidence,
)


def fused(items):
    origin, belief, disbelief = zip(*items, strict=True)
    weights = fuse([0] * len(items), origin, *weights_of_evidence(belief, disbelief), 1)
    return [side.item() for side in weights]


def dempster(first, second):
    (b1, d1, u1), (b2, d2, u2) = first, second
    joint = (b1 * b2 + b1 * u2 + u1 * b2, d1 * d2 + d1 * u2 + u1 * d2, u1 * u2)
    return [mass / sum(joint) for mass in joint]


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        ([(1, 0.6, 0.1), (2, 0.5, 0.2)], (0.759036, 0.132530, 0.108434)),
        ([(1, 0.6, 0)] * 10, (0.6, 0, 0.4)),
        ([(n, 0.6, 0) for n in range(10)], (0.999895, 0, 0.000105)),
        ([(1, 0.6, 0), (1, 0.3, 0), (1, 0, 0.4), (2, 0.5, 0)], (0.705882, 0.117647, 0.176471)),
    ],
)
def test_worked_examples(items, expected):
    assert masses(*fused(items)) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(20))
def test_independent_origins_follow_dempsters_rule_in_exact_fractions(seed):
    items = np.random.default_rng(seed).dirichlet([1, 1, 1], 12)[:, :2].tolist()
    exact = [(Fraction(b), Fraction(d), 1 - Fraction(b) - Fraction(d)) for b, d in items]
    result = masses(*fused([(origin, *item) for origin, item in enumerate(items)]))
    assert result == pytest.approx([float(mass) for mass in reduce(dempster, exact)], rel=1e-9)


@pytest.mark.parametrize("origins", [1, 5, 60, 5000])
def test_fusion_takes_the_largest_in_an_origin_and_sums_across_in_any_order(origins):
    rng = np.random.default_rng(origins)
    items = (rng.integers(7, size=300), rng.integers(origins, size=300), *rng.random((2, 300)))
    voices, expected = {}, np.zeros((9, 2))
    for node, origin, *weights in zip(*items, strict=True):
        voices[node, origin] = np.maximum(weights, voices.get((node, origin), 0)).tolist()
    for (node, _), weights in voices.items():
        expected[node] += weights
    shuffled = rng.permutation(np.arange(600) % 300)
    assert np.array(fuse(*items, 9)) == pytest.approx(expected.T)
    assert np.array(fuse(*(column[shuffled] for column in items), 9)) == pytest.approx(expected.T)
    found = list(zip(*strongest(*items), strict=True))
    assert {(node, origin): weights for node, origin, *weights in found} == voices
    assert len(found) == len(voices)


def test_no_evidence_is_wholly_unknown():
    weights = fuse([], [], [], [], 2)
    assert weights[0].dtype == np.float64
    assert str(np.array(masses(*weights)).T.tolist()) == "[[0.0, 0.0, 1.0], [0.0, 0.0, 1.0]]"


def test_reliability_scales_belief_and_disbelief():
    assert masses(*item_weights(0.6, 0.3, 0.5)) == pytest.approx((0.3, 0.15, 0.55))
    assert item_weights(1, 0, 0) == (0, 0)


@pytest.mark.parametrize("item", [(1, 0), (0, 1), (0.7, 0.3), (0.1 + 0.2, 0.7), (1 - 1e-12, 0)])
def test_no_report_is_certain(item):
    belief, disbelief, unknown = masses(*item_weights(*item))
    assert unknown == pytest.approx(MIN_UNKNOWN, rel=1e-12, abs=0)
    assert (belief, disbelief) == pytest.approx(item, abs=2e-9)


def test_a_faint_item_keeps_its_digits():
    assert masses(*item_weights(1e-15, 0))[0] == pytest.approx(1e-15, rel=1e-12, abs=0)


def test_hundreds_of_reports_on_each_side_are_contested():
    weights = fused([(n, 0.9, 0) if n < 600 else (n, 0, 0.9) for n in range(1100)])
    assert weights == pytest.approx([600 * math.log(10), 500 * math.log(10)])
    assert masses(*weights) == pytest.approx((1, 0, 0))
    assert verdict(*weights) == "contested"


def test_masses_follow_the_gap_between_huge_weights():
    assert masses(5000 + math.log(3), 5000) == pytest.approx((0.75, 0.25, 0))


def test_conflict_is_what_dempsters_rule_discards():
    assert conflict(item_weights(0.6, 0)[0], item_weights(0, 0.5)[1]) == pytest.approx(0.3)


@pytest.mark.parametrize(
    ("weights", "expected"),
    [
        ((0.5, 0.5), "contested"),
        ((0.5, 1.0), "contested"),
        ((4, 2), "contested"),
        ((4, 1.99), "supported"),
        ((1.99, 4), "refuted"),
        ((0.49, 0.49), "unknown"),
        ((0, 0), "unknown"),
        (item_weights(0.5, 0), "supported"),
        (item_weights(0.499999, 0), "unknown"),
    ],
)
def test_verdicts(weights, expected):
    assert verdict(*weights) == expected


@pytest.mark.parametrize("other", np.arange(0, 19) / 100)
def test_exactly_one_half_settles_a_hypothesis(other):
    assert verdict(*item_weights(0.5, other)) == "supported"
    assert verdict(*item_weights(other, 0.5)) == "refuted"


def test_weights_halve_with_each_half_life_and_later_items_do_not_count():
    assert decay([0, 10, 30, -1, -1e9], 10).tolist() == [1, 0.5, 0.125, 0, 0]
    assert decay(1e9, math.inf) == 1
