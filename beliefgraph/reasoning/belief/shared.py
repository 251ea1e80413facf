"""Exact weights where an indicator reaches a node by several routes.

This is variable elimination with each link as a factor of its own (Zhang and Poole 1996), so a
node with many indicators never needs a table over all of them.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from beliefgraph.reasoning.belief import gates
from beliefgraph.reasoning.belief.gates import Combine
from beliefgraph.reasoning.belief.region import Member, Region, heard_by, state_of
from beliefgraph.reasoning.belief.weights import Floats

# The (for, against, 0) of each node, by [entry, scenario]. One scenario stands for any number.
Weights = Mapping[int, Floats]


class _Factor(NamedTuple):
    """A table of logarithms, with an axis for each variable in order and a last for scenarios."""

    variables: tuple[int, ...]
    table: Floats


def hear_private(member: Member, fused: Weights) -> Floats:
    """Return what a member hears from the indicators that feed nothing else in its region."""
    columns = [fused[source] for source in member.private.sources]
    indicators = np.empty((3, len(columns), max(column.shape[1] for column in columns)))
    for position, column in enumerate(columns):
        indicators[:, position] = column
    return gates.hear(member.combine, gates.messages(member.private.tables, indicators))


def eliminate(region: Region, order: list[int], own: Weights, fused: Weights) -> Floats:
    """Return the commonalities of what a region's target hears, by [entry, scenario]."""
    pool = _Pool({heard_by(member.node): member.combine for member in region.members})
    for node in region.shared_inputs:
        pool.add(_Factor((state_of(node),), gates.to_masses(fused[node])))
    for member in region.members:
        heard = heard_by(member.node)
        if member.private.links:
            pool.add(_Factor((heard,), hear_private(member, fused)))
        tables = gates.as_heard(member.combine, member.entangled.tables.swapaxes(0, 1))
        for position, source in enumerate(member.entangled.sources):
            pool.add(_Factor((heard, state_of(source)), tables[..., position, None]))
    for variable in order:
        factor = pool.take(variable)
        node = variable // 2
        if variable == heard_by(node):
            pool.add(_settle(factor, pool.combine[variable], own[node]))
        else:
            pool.add(_Factor(factor.variables[1:], gates.log_sum(factor.table)))
    target = region.members[-1]
    return gates.from_heard(target.combine, pool.take(heard_by(target.node)).table)


def _settle(factor: _Factor, combine: Combine, own: Floats) -> _Factor:
    """Turn what a node hears, on the first axis, into its state, and drop the conflict."""
    heard, *others = factor.variables
    state = state_of(heard // 2)
    evidence = own.reshape(3, *[1] * len(others), -1)
    table = gates.to_masses(gates.from_heard(combine, factor.table) + evidence)
    if state in others:
        table = np.moveaxis(np.diagonal(table, 0, 0, 1 + others.index(state)), -1, 0)
        others.remove(state)
    return _Factor((state, *others), table)


class _Pool:
    """The factors that remain, found by their variables."""

    def __init__(self, combine: Mapping[int, Combine]) -> None:
        self.combine = combine
        self._holding: defaultdict[int, dict[int, _Factor]] = defaultdict(dict)

    def add(self, factor: _Factor) -> None:
        for variable in factor.variables:
            self._holding[variable][id(factor)] = factor

    def take(self, variable: int) -> _Factor:
        """Remove the factors that hold a variable, and return their product with it first."""
        factors = sorted(self._holding[variable].values(), key=lambda each: each.table.size)
        for factor in factors:
            for each in factor.variables:
                del self._holding[each][id(factor)]
        product = factors[0]
        for factor in factors[1:]:
            product = self._multiply(product, factor)
        variables = (variable, *(each for each in product.variables if each != variable))
        return _Factor(variables, _arrange(product, variables))

    def _multiply(self, first: _Factor, second: _Factor) -> _Factor:
        variables = tuple(dict.fromkeys(second.variables + first.variables))
        left, right = _arrange(first, variables), _arrange(second, variables)
        joined = [
            (axis, self.combine[variable])
            for axis, variable in enumerate(second.variables)
            if variable in first.variables and self.combine.get(variable, "fuse") != "fuse"
        ]
        for axis, combine in joined:
            left = _along(axis, partial(gates.spread, combine, first=True), left)
            right = _along(axis, partial(gates.spread, combine, first=False), right)
        table = left + right
        for axis, combine in joined:
            table = _along(axis, partial(gates.gather, combine), table)
        return _Factor(variables, table)


def _arrange(factor: _Factor, variables: tuple[int, ...]) -> Floats:
    """Return a factor's table with an axis for each of the variables, of length 1 if it is new."""
    axes = [factor.variables.index(each) for each in variables if each in factor.variables]
    shape = [3 if each in factor.variables else 1 for each in variables]
    return factor.table.transpose(*axes, -1).reshape(*shape, -1)


def _along(axis: int, change: Callable[[Floats], Floats], table: Floats) -> Floats:
    return change(table.swapaxes(0, axis)).swapaxes(0, axis)
