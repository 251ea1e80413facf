"""Pairs of hypotheses that are reported together more than chance explains."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

import networkx
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, triu

from beliefgraph.reasoning.belief.networks.spec import DEFAULT_WEIGHT
from beliefgraph.reasoning.patterns.proposals.model import Item, ProposedLink
from beliefgraph.reasoning.patterns.search.length import lg
from beliefgraph.reasoning.patterns.search.surprise import excess_bits

LEAST_ORIGINS = 3
MARGIN = 4.0
"""Bits asked beyond those that name the pair."""
LEAST_WEIGHT = 0.1
_DAY = 86_400 * 10**6

_OCCASIONS: dict[str, Callable[[Item], Iterable[Hashable]]] = {
    "by the same origin {count} times": lambda item: [item.origin or item.id],
    "together in {count} reports": lambda item: [item.report] if item.report else [],
    "on the same day {count} times": lambda item: [item.time // _DAY] if item.dated else [],
    "together at {count} places": lambda item: [n for q, n in item.answers if q == "where"],
}
_Occasion = dict[str, list[Item]]
"""The evidence for each hypothesis on one occasion."""


class Together(NamedTuple):
    """A link that the evidence suggests."""

    link: ProposedLink
    bits: float
    reason: str
    evidence: list[Item]


def find_links(items: Sequence[Item], links: Iterable[tuple[str, str]]) -> Iterator[Together]:
    """Yield links, best first, between hypotheses that no path joins. They form no cycle."""
    found = [each for words, keys in _OCCASIONS.items() for each in _pairs(items, words, keys)]
    network = networkx.DiGraph(list(links))
    for each in sorted(found, key=lambda each: -each.bits):
        if add_if_new(network, each.link):
            yield each


def add_if_new(network: "networkx.DiGraph[str]", link: ProposedLink) -> bool:
    """Add a link, unless a path already joins its ends in either direction."""
    ends = (link.source, link.target)
    network.add_nodes_from(ends)
    if networkx.has_path(network, *ends) or networkx.has_path(network, *ends[::-1]):
        return False
    network.add_edge(*ends)
    return True


def _occasions(
    items: Sequence[Item], keys: Callable[[Item], Iterable[Hashable]]
) -> list[_Occasion]:
    """Group the evidence. An origin that says the same things again makes no new occasion."""
    groups: defaultdict[Hashable, _Occasion] = defaultdict(dict)
    for item in items:
        for key in keys(item) if item.supports else ():
            groups[key].setdefault(item.supports or "", []).append(item)
    distinct = {
        frozenset(
            (name, item.origin or item.id) for name, some in group.items() for item in some
        ): group
        for group in groups.values()
    }
    return list(distinct.values())


def _chances(size: int, popularity: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the chance of each hypothesis on an occasion that has `size` of them."""
    ranked = np.sort(popularity)[::-1]
    rest = np.cumsum(ranked[::-1])[::-1][:size]
    return np.minimum(popularity * ((size - np.arange(size)) / rest).max(), 1)  # type: ignore[no-any-return]


def _pairs(
    items: Sequence[Item], words: str, keys: Callable[[Item], Iterable[Hashable]]
) -> Iterator[Together]:
    """A pair must beat independence, and also what busy occasions would give by being busy."""
    occasions = _occasions(items, keys)
    names = sorted({name for occasion in occasions for name in occasion})
    if len(names) < 2:
        return
    numbers = {name: number for number, name in enumerate(names)}
    cells = np.array([(at, numbers[name]) for at, each in enumerate(occasions) for name in each]).T
    held = csr_matrix((np.ones(cells.shape[1], np.int32), cells))
    counts, total = np.bincount(cells[1]).astype(float), len(occasions)
    both = triu(held.T @ held, 1).tocoo()
    cost = lg(len(names) * (len(names) - 1) / 2) + MARGIN
    plain = excess_bits(both.data, total, counts[both.row] * counts[both.col] / total**2)
    sizes = Counter(len(occasion) for occasion in occasions if len(occasion) > 1)
    chances = np.array([_chances(size, counts) for size in sizes])
    times = np.array(list(sizes.values()))
    for at in np.flatnonzero((plain > cost) & (both.data >= LEAST_ORIGINS)):
        a, b, count = int(both.row[at]), int(both.col[at]), int(both.data[at])
        expected = times @ (chances[:, a] * chances[:, b])
        bits = min(plain[at], excess_bits(count, times.sum(), expected / times.sum())) - cost
        shared = [each for each in occasions if names[a] in each and names[b] in each]
        evidence = list({i.id: i for o in shared for n in (a, b) for i in o[names[n]]}.values())
        origins = len({item.origin or item.id for item in evidence})
        if bits <= 0 or origins < LEAST_ORIGINS:
            continue
        starts = [[min(i.time for i in each[names[n]]) for n in (a, b)] for each in shared]
        lead = np.sign(np.diff(starts)).mean()
        # What is reported first indicates what follows. Failing that, the rarer indicates.
        if lead < -0.5 or (lead <= 0.5 and counts[a] > counts[b]):
            a, b = b, a
        without = (counts[b] - count) / max(total - counts[a], 1)
        power = (count / counts[a] - without) / max(1 - without, 1e-9)  # Cheng's causal power.
        weight = round(float(np.clip(power, LEAST_WEIGHT, DEFAULT_WEIGHT)), 2)
        reason = (
            f"They were reported {words.format(count=f'{count:,}')}, where chance would give"
            f" about {max(expected, counts[a] * counts[b] / total):.1f}."
        )
        yield Together(
            ProposedLink.between(names[a], names[b], weight), float(bits), reason, evidence
        )
