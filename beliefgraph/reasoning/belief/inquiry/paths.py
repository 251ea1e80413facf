"""The shortest, the longest and the strongest way from an indicator to a hypothesis."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

from pydantic import BaseModel, Field

from beliefgraph.reasoning.belief.graph import BeliefNetwork
from beliefgraph.reasoning.belief.structure import current_structure
from beliefgraph.schema.database import Database

_State = bool | None
"""What a route has made of a node. None once a link has passed nothing on."""


class Path(BaseModel):
    """A chain of links."""

    hypotheses: list[str]
    length: int
    strength: float = Field(description="The chance that every link passes its message on")
    if_first: bool | None = Field(description="The state of the first that gives that strength")
    then_last: bool | None = Field(description="What the last then hears. Null if nothing arrives")


class Paths(BaseModel):
    """The paths to a hypothesis. All three are null if there is none."""

    network: str
    summary: str
    count: int = Field(description="How many there are in all, up to 2^53")
    shortest: Path | None
    longest: Path | None
    strongest: Path | None


class Route(NamedTuple):
    """A chain of links that ends at `node`, held as its last step."""

    node: int
    length: int
    log_strength: float
    first: bool
    state: _State
    earlier: "Route | None" = None

    @property
    def nodes(self) -> list[int]:
        nodes, route = [self.node], self
        while route.earlier:
            route = route.earlier
            nodes.append(route.node)
        return nodes[::-1]


ORDERS: dict[str, Callable[[Route], tuple[float, float]]] = {
    "shortest": lambda route: (-route.length, route.log_strength),
    "longest": lambda route: (route.length, route.log_strength),
    "strongest": lambda route: (route.log_strength, -route.length),
}
MAX_COUNT = 2**53
"""Beyond this, a reader of JSON would round the count."""


def paths(db: Database, network: str, hypothesis: str, start: str | None = None) -> Paths:
    """Find the paths to a hypothesis from `start`, or from any indicator that nothing feeds."""
    structure = db.read(lambda tx: current_structure(tx, network))
    graph, target = structure.network, structure.number(hypothesis)
    feeders = [node for node in graph.ancestors([target]) if node != target]
    leaves = {node for node in feeders if not graph.incoming(node)}
    starts = leaves if start is None else {structure.number(start)}.intersection(feeders)
    found = {}
    for kind, order in ORDERS.items():
        route = best_route(graph, starts, target, order)
        found[kind] = route and Path(
            hypotheses=[structure.ids[node] for node in route.nodes],
            length=route.length,
            strength=math.exp(route.log_strength),
            if_first=None if route.state is None else route.first,
            then_last=route.state,
        )
    count = count_routes(graph, starts, target)
    ends = f"{'' if start is None else f'from {start} '}to {hypothesis}"
    summary = f"{count:,} paths lead {ends}." if count > 1 else f"One path leads {ends}."
    if not count:
        summary = f"No path leads {ends}."
        if start not in (None, hypothesis) and target in graph.ancestors([structure.number(start)]):
            summary += " The links run the other way."
    return Paths(network=network, summary=summary, count=count, **found)


def best_route(
    graph: BeliefNetwork,
    starts: Iterable[int],
    target: int,
    order: Callable[[Route], tuple[float, float]],
) -> Route | None:
    """Return the route that is greatest in an order, by keeping the best for each node and state.

    The sign of each weight settles which weight of the next link applies.
    """
    best: dict[int, dict[_State, Route]] = {
        node: {state: Route(node, 0, 0.0, state, state) for state in (True, False)}
        for node in starts
    }
    for node in graph.upward(graph.ancestors([target])):
        here = best.setdefault(node, {})
        for link in map(graph.links.__getitem__, graph.incoming(node)):
            for route in best[link.source].values():
                weight = {True: link.if_true, False: link.if_false, None: 0}[route.state]
                strength = route.log_strength + math.log(abs(weight)) if weight else -math.inf
                state = weight > 0 if weight else None
                longer = Route(node, route.length + 1, strength, route.first, state, route)
                here[state] = max(here.get(state, longer), longer, key=order)
    return max(best[target].values(), key=order, default=None)


def count_routes(graph: BeliefNetwork, starts: Iterable[int], target: int) -> int:
    """Return how many routes there are, up to `MAX_COUNT`."""
    counts = dict.fromkeys(starts, 1)
    for node in graph.upward(graph.ancestors([target])):
        arriving = sum(counts[graph.links[link].source] for link in graph.incoming(node))
        counts[node] = min(counts.get(node, 0) + arriving, MAX_COUNT)
    return counts[target]
