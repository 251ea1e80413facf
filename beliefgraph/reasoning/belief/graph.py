"""The shape of a belief network: what feeds what, and where routes part and meet again."""

import graphlib
import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from beliefgraph.errors import InputError
from beliefgraph.reasoning.belief.gates import Combine, as_heard, link_tables
from beliefgraph.reasoning.belief.region import Inflow, Member, Region

# A node that no more shared indicators than this feed is exact, whatever the network's shape.
ALWAYS_EXACT = 8


class Link(NamedTuple):
    """A link from an indicator to the hypothesis that it bears on, with weights in [-1, 1]."""

    source: int
    target: int
    if_true: float
    if_false: float


class CycleError(InputError):
    """The links run in a circle. `path` follows them, and ends with the node that it starts at."""

    def __init__(self, path: list[int]) -> None:
        super().__init__(f"The links form a cycle: {' -> '.join(map(str, path))}.")
        self.path = path


class BeliefNetwork:
    """An acyclic network over nodes numbered from 0. It never changes, so threads may share it.

    A node's region is worked out on first use and kept. Threads that race store equal values.
    """

    def __init__(self, combine: Sequence[Combine], links: Sequence[Link]) -> None:
        self.combine = tuple(combine)
        self.links = tuple(links)
        self._incoming: list[list[int]] = [[] for _ in combine]
        self._parents: list[list[int]] = [[] for _ in combine]
        self._children: list[list[int]] = [[] for _ in combine]
        for number, link in enumerate(links):
            self._incoming[link.target].append(number)
            self._parents[link.target].append(link.source)
            self._children[link.source].append(link.target)
        sorter = graphlib.TopologicalSorter(dict(enumerate(self._parents)))
        try:
            self.order = tuple(sorter.static_order())
        except graphlib.CycleError as error:
            raise CycleError(error.args[1]) from None
        self._rank = {node: rank for rank, node in enumerate(self.order)}
        self._tables = link_tables(
            np.array([link.if_true for link in links], np.float64),
            np.array([link.if_false for link in links], np.float64),
        )
        # Two nodes share an ancestor only if they share a fork, so a tree keeps no bits at all.
        forks = [node for node in self.order if len(self._children[node]) > 1]
        self._fork_number = {node: number for number, node in enumerate(forks)}
        self._forks_above = [0] * len(combine)
        for node in self.order:
            for parent in self._parents[node]:
                self._forks_above[node] |= self._forks(parent)
        self._regions: dict[int, Region] = {}
        self._estimated: dict[int, bool] = {}

    def __len__(self) -> int:
        return len(self.combine)

    def reweighted(self, weights: Mapping[int, Sequence[float]]) -> "BeliefNetwork":
        """Return the network with other weights on some links, given by their positions."""
        links = [Link(*k[:2], *weights.get(n, k[2:])) for n, k in enumerate(self.links)]
        return BeliefNetwork(self.combine, links)

    def parents(self, node: int) -> list[int]:
        """Return the indicators that link straight to a node, sorted."""
        return sorted(set(self._parents[node]))

    def incoming(self, node: int) -> Sequence[int]:
        """Return the positions in `links` of the links into a node."""
        return self._incoming[node]

    def descendants(self, nodes: Iterable[int]) -> list[int]:
        """Return the nodes and all that they feed, sorted."""
        return sorted(_reach(nodes, self._children))

    def ancestors(self, nodes: Iterable[int]) -> list[int]:
        """Return the nodes and all that feed them, sorted."""
        return sorted(_reach(nodes, self._parents))

    def upward(self, nodes: Iterable[int]) -> list[int]:
        """Return the nodes in an order in which each follows those that feed it."""
        return sorted(nodes, key=self._rank.__getitem__)

    def rivals(self, first: int, second: int) -> bool:
        """Tell whether one node feeds the other, or both feed a common node."""
        return not _reach([first], self._children).isdisjoint(_reach([second], self._children))

    def needed(self, changed: Iterable[int]) -> list[int]:
        """Return the nodes whose own or stored weights `update` reads after a change, sorted."""
        needed: set[int] = set()
        for node in _reach(changed, self._children):
            region = self.region(node)
            needed.update(region.inputs, (member.node for member in region.members))
        return sorted(needed)

    def region(self, node: int) -> Region:
        """Return the nodes that must be worked out together with this one."""
        if node not in self._regions:
            self._regions[node] = self._find_region(node)
        return self._regions[node]

    def estimated(self, node: int) -> bool:
        """Tell whether a node's weights are sampled, because it or an ancestor is too entangled."""

        def undecided(node: int) -> bool:
            entangled = self._forks_above[node].bit_count() > ALWAYS_EXACT
            return entangled and node not in self._estimated

        if undecided(node):
            for each in self.upward(_reach([node], self._parents, undecided)):
                inherited = any(self._estimated.get(parent) for parent in self._parents[each])
                self._estimated[each] = inherited or self.region(each).plan is None
        return self._estimated.get(node, False)

    def _forks(self, node: int) -> int:
        """Return a bit for each node with several links out, among this one and its ancestors."""
        own = 1 << self._fork_number[node] if node in self._fork_number else 0
        return self._forks_above[node] | own

    def _find_region(self, target: int) -> Region:
        """Walk up from the target, and stop at each node whose ancestors have no other way down.

        An estimated node is never an input: conflict further on could magnify its error unseen.
        """
        inside, inputs = [], []
        uses: Counter[int] = Counter()
        queue = [(-self._rank[target], target)]
        waiting: dict[int, int] = {}
        while queue:
            _, node = heapq.heappop(queue)
            waiting.pop(node, None)
            above = self._forks_above[node]
            entangled = above and any(above & forks for forks in reversed(waiting.values()))
            if node != target and not entangled and not self.estimated(node):
                inputs.append(node)
                continue
            inside.append(node)
            for parent in self._parents[node]:
                uses[parent] += 1
                if uses[parent] == 1:
                    heapq.heappush(queue, (-self._rank[parent], parent))
                    if forks := self._forks(parent):
                        waiting[parent] = forks
        private = {node for node in inputs if uses[node] == 1}
        return Region([self._member(node, private) for node in reversed(inside)], inputs)

    def _member(self, node: int, private: set[int]) -> Member:
        alone = [each for each in self._incoming[node] if self.links[each].source in private]
        others = [each for each in self._incoming[node] if self.links[each].source not in private]
        combine = self.combine[node]
        return Member(node, combine, self._inflow(combine, alone), self._inflow(combine, others))

    def _inflow(self, combine: Combine, links: list[int]) -> Inflow:
        tables = self._tables[:, :, links]
        sources = [self.links[each].source for each in links]
        return Inflow(links, sources, as_heard(combine, tables) if links else tables)


def _reach(
    start: Iterable[int],
    neighbours: Sequence[Sequence[int]],
    passable: Callable[[int], bool] | None = None,
) -> set[int]:
    reached = set(start)
    stack = list(reached)
    while stack:
        for node in neighbours[stack.pop()]:
            if node not in reached and (passable is None or passable(node)):
                reached.add(node)
                stack.append(node)
    return reached
