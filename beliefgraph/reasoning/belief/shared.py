"""Exact weights where an indicator reaches a node by several routes.

This is variable elimination with each link as a factor of its own (Zhang and Poole 1996), so a
node with many indicators never needs a table over all of them.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from beliefgraph.reasoning.belief import gates
from beliefgraph.reasoning.belief.gates import Combine
from beliefgraph.reasoning.belief.region import heard_by, state_of
from beliefgraph.reasoning.belief.terms import Term
from beliefgraph.reasoning.belief.weights import Floats


class _Factor(NamedTuple):
    """A table of logarithms, with an axis for each variable in order and a last for scenarios."""

    variables: tuple[int, ...]
    table: Floats


def eliminate(terms: Sequence[Term], order: list[int]) -> Floats:
    """Return the commonalities of the last term's node, by [entry, scenario].

    They are not normalised, so they are linear in each table of each term.
    """
    by_heard = {heard_by(term.node): term for term in terms}
    pool = _Pool({heard: term.combine for heard, term in by_heard.items()})
    for heard, term in by_heard.items():
        if not term.sources:
            pool.add(_Factor((state_of(term.node),), term.masses(term.heard)))
            continue
        pool.add(_Factor((heard,), term.heard))
        for position, source in enumerate(term.sources):
            pool.add(_Factor((heard, state_of(source)), term.tables[:, :, position]))
    for variable in order:
        factor = pool.take(variable)
        if variable in by_heard:
            pool.add(_settle(factor, by_heard[variable]))
        else:
            pool.add(_Factor(factor.variables[1:], gates.log_sum(factor.table)))
    return terms[-1].commonalities(pool.take(heard_by(terms[-1].node)).table)


def _settle(factor: _Factor, term: Term) -> _Factor:
    """Turn what a node hears, on the first axis, into its state, and drop the conflict."""
    state, others = state_of(term.node), list(factor.variables[1:])
    table = term.masses(factor.table)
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
