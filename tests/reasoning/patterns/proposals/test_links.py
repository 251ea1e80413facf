import random

import pytest

from beliefgraph.reasoning.patterns.proposals.links import find_links
from beliefgraph.reasoning.patterns.proposals.model import Item


def reported(*occasions):
    return [
        Item(f"{at} {n}", origin=origin, time=n, supports=name)
        for at, (origin, names) in enumerate(occasions)
        for n, name in enumerate(names)
    ]


BACKGROUND = [(f"other {n}", ["cdef"[n % 4]]) for n in range(24)]
TOGETHER = [(f"voice {n}", "ba") for n in range(10)]


def test_what_independent_origins_report_together_is_linked_from_the_earlier():
    (found,) = find_links(reported(*TOGETHER, *BACKGROUND), [])
    assert (found.link.source, found.link.target, len(found.evidence)) == ("b", "a", 20)


def test_one_origin_that_repeats_itself_links_nothing():
    assert list(find_links(reported(*[("wire", "ba")] * 30, *BACKGROUND), [])) == []


def test_hypotheses_that_a_path_joins_are_left_alone():
    assert list(find_links(reported(*TOGETHER, *BACKGROUND), [("a", "x"), ("x", "b")])) == []


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("activity", [[1], [0.1, 0.1, 1.2]])
def test_noise_links_nothing_though_some_origins_report_far_more(seed, activity):
    rng, rates = random.Random(seed), dict(zip("abcdefgh", [0.8, 0.7, *[0.2] * 6], strict=True))
    levels = rng.choices(activity, k=600)
    noise = [
        (str(n), [name for name, rate in rates.items() if rng.random() < rate * level])
        for n, level in enumerate(levels)
    ]
    assert list(find_links(reported(*noise), [])) == []
