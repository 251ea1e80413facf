"""The part of a network that must be worked out together to give one node its weights."""

import heapq
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from beliefgraph.reasoning.belief.gates import GATE_TERMS, Combine
from beliefgraph.reasoning.belief.weights import Floats

# The largest table of an exact computation: 4 MB, and some tens of milliseconds to fill.
MAX_CELLS = 3**12


class Inflow(NamedTuple):
    """Links into one node: their positions in the network, indicators, and tables as heard."""

    links: list[int]
    sources: list[int]
    tables: Floats


class Member(NamedTuple):
    """A node inside a region. A link is `private` when nothing else depends on its indicator."""

    node: int
    combine: Combine
    private: Inflow
    entangled: Inflow


class Plan(NamedTuple):
    """An order in which to eliminate variables, and the cells that one scenario then fills."""

    order: list[int]
    cells: float


def state_of(node: int) -> int:
    """Return the variable that stands for a node's state."""
    return 2 * node


def heard_by(node: int) -> int:
    """Return the variable that stands for what a node hears from its links."""
    return 2 * node + 1


@dataclass(frozen=True)
class Region:
    """A target, last of `members`, and the nodes between it and the indicators that it shares.

    Members come after the members that feed them. The `inputs` that feed them from outside are
    independent of each other, so that their weights say all that matters about them.
    """

    members: Sequence[Member]
    inputs: Sequence[int]

    @cached_property
    def fan_out(self) -> Counter[int]:
        """The number of entangled links that leave each node."""
        return Counter(source for member in self.members for source in member.entangled.sources)

    @cached_property
    def shared_inputs(self) -> list[int]:
        """The inputs that reach the target by more than one route."""
        return [node for node in self.inputs if node in self.fan_out]

    @cached_property
    def plan(self) -> Plan | None:
        """How to eliminate the variables, or None if no way was found that fits."""
        greedy = _Eliminations(self).smallest_first()
        if greedy is not None:
            return greedy
        # With the shared indicators last, a table holds them and two more: 8 of them always fit.
        early, late = [], [state_of(node) for node in self.shared_inputs]
        for member in self.members[:-1]:
            early.append(heard_by(member.node))
            (late if self.fan_out[member.node] > 1 else early).append(state_of(member.node))
        return _Eliminations(self).in_order(early + late)


class _Eliminations:
    """Which variables share a table, as one after another is eliminated."""

    def __init__(self, region: Region) -> None:
        self._target = heard_by(region.members[-1].node)
        self._gates = {heard_by(each.node) for each in region.members if each.combine != "fuse"}
        self._neighbours: dict[int, set[int]] = {self._target: set()}
        for member in region.members:
            heard = heard_by(member.node)
            own = [member.node] if heard != self._target else []
            for node in member.entangled.sources + own:
                self._neighbours.setdefault(heard, set()).add(state_of(node))
                self._neighbours.setdefault(state_of(node), set()).add(heard)

    def in_order(self, order: list[int]) -> Plan | None:
        total = 0.0
        for variable in order:
            if (cells := self._cells(variable)) > MAX_CELLS:
                return None
            total += cells
            self._eliminate(variable)
        return Plan(order, total)

    def smallest_first(self) -> Plan | None:
        queue = [(self._cells(each), each) for each in self._neighbours if self._ready(each)]
        heapq.heapify(queue)
        order, total = [], 0.0
        while queue:
            cells, variable = heapq.heappop(queue)
            if variable not in self._neighbours or cells != self._cells(variable):
                continue
            if cells > MAX_CELLS:
                return None
            order.append(variable)
            total += cells
            for other in filter(self._ready, self._eliminate(variable)):
                heapq.heappush(queue, (self._cells(other), other))
        return Plan(order, total)

    def _ready(self, variable: int) -> bool:
        """Tell whether a variable may go: a node's state must wait for what the node hears."""
        heard = heard_by(variable // 2)
        return variable != self._target and (variable == heard or heard not in self._neighbours)

    def _cells(self, variable: int) -> float:
        others = self._neighbours[variable]
        if len(others) > math.log2(MAX_CELLS):
            return math.inf
        gates = len(others & self._gates) + (variable in self._gates)
        return float(GATE_TERMS**gates * 3 ** (len(others) + 1 - gates))

    def _eliminate(self, variable: int) -> set[int]:
        others = self._neighbours.pop(variable)
        for other in others:
            self._neighbours[other] |= others
            self._neighbours[other] -= {other, variable}
        return others
