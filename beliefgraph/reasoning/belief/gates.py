"""What a link passes and what a node hears, as tables of logarithms.

The first axis of a table has three entries, and a table need not be normalised. As *masses* the
entries are true, false and unknown. As *commonalities* they are true-or-unknown, false-or-unknown
and unknown: Dempster's rule multiplies these, and their logarithms are (for, against, 0).

A chance of 0 is -inf, so callers run under `np.errstate(divide="ignore")`.
"""

from typing import Literal

import numpy as np

from beliefgraph.reasoning.belief.weights import Floats

Combine = Literal["fuse", "all", "any"]

TRUE, FALSE, UNKNOWN = 0, 1, 2
# The message that a gate needs from every link, and the one that it takes from any link.
_ROLES = {"all": (TRUE, FALSE), "any": (FALSE, TRUE)}
# The number of products by which `spread` and `gather` join two tables at a gate.
GATE_TERMS = 5
# From this many cells, NumPy's vectorised exp and log beat its logaddexp, which takes one call.
_MANY = 512
_LOWEST = np.finfo(np.float64).min
# The masses of a node that is surely true, false or unknown, by [entry, state].
CERTAIN = np.where(np.eye(3), 0, -np.inf)


def link_tables(if_true: Floats, if_false: Floats) -> Floats:
    """Return the log chance of each message, by [message, indicator's state, link, 1]."""
    weight = np.stack([if_true, if_false, np.zeros_like(if_true)])
    chances = np.stack([np.maximum(weight, 0), np.maximum(-weight, 0), 1 - np.abs(weight)])
    with np.errstate(divide="ignore"):
        tables: Floats = np.log(chances)[..., None]
    return tables


def log_sum(table: Floats, axis: int = 0) -> Floats:
    """Return the logarithm of the sum of the exponentials along an axis."""
    if table.size < _MANY:
        return np.asarray(np.logaddexp.reduce(table, axis=axis))
    largest = table.max(axis, keepdims=True, initial=_LOWEST)
    return np.asarray(np.log(np.exp(table - largest).sum(axis)) + largest.squeeze(axis))


def log_add(first: Floats, second: Floats) -> Floats:
    """Return the logarithm of the sum of two exponentials."""
    if first.size < _MANY:
        return np.asarray(np.logaddexp(first, second))
    larger, smaller = np.maximum(first, second), np.minimum(first, second)
    return np.asarray(larger + np.log1p(np.exp(smaller - np.maximum(larger, _LOWEST))))


def to_commonalities(log_masses: Floats) -> Floats:
    """Return the commonalities of a table of masses."""
    table = log_masses.copy()
    table[:UNKNOWN] = log_add(table[:UNKNOWN], table[UNKNOWN])
    return table


def to_masses(commonalities: Floats) -> Floats:
    """Return the masses of a table of commonalities.

    The subtraction errs by a rounding of the unknown mass. No later conflict can magnify that,
    because a node that is unknown conflicts with nothing.
    """
    table = commonalities.copy()
    sides = table[:UNKNOWN]
    gap = table[UNKNOWN] - np.maximum(sides, _LOWEST)
    sides += np.log(-np.expm1(np.minimum(gap, 0)))
    return table


def to_weights(commonalities: Floats) -> Floats:
    """Return commonalities as (for, against, 0)."""
    weights: Floats = np.maximum(commonalities - commonalities[UNKNOWN], 0)
    return weights


def as_heard(combine: Combine, messages: Floats) -> Floats:
    """Return the masses of messages in the form in which a node joins them."""
    return to_commonalities(messages) if combine == "fuse" else messages


def from_heard(combine: Combine, heard: Floats) -> Floats:
    """Return the commonalities of all that a node has heard from its links."""
    return heard if combine == "fuse" else to_commonalities(heard)


def nothing_yet(combine: Combine) -> Floats:
    """Return what a node has heard before its first link, by [entry, scenario].

    Joining it changes nothing, so it also stands for a link that is taken away.
    """
    return np.zeros((3, 1)) if combine == "fuse" else CERTAIN[:, _ROLES[combine][0], None]


def messages(tables: Floats, log_masses: Floats) -> Floats:
    """Return what links pass, by [entry, link, scenario], from their indicators' masses.

    `tables` goes by [entry, indicator's state, link, scenario].
    """
    return log_sum(tables + (log_masses - log_sum(log_masses)), axis=1)


def hear(combine: Combine, passed: Floats) -> Floats:
    """Join what independent links pass, by [entry, link, scenario], into what is heard."""
    if combine == "fuse":
        heard: Floats = np.add.reduce(passed, axis=1)
        return heard
    while (half := passed.shape[1] // 2) > 0:
        pairs = join(combine, passed[:, :half], passed[:, half : 2 * half])
        passed = np.concatenate([pairs, passed[:, 2 * half :]], axis=1)
    return passed[:, 0]


def hear_before(combine: Combine, passed: Floats) -> Floats:
    """Return, for each link, what is heard from the links before it."""
    heard = np.empty_like(passed)
    heard[:, 0] = nothing_yet(combine).reshape(3, *[1] * (passed.ndim - 2))
    heard[:, 1:] = passed[:, :-1]
    reach = 1
    while reach < heard.shape[1] - 1:
        heard[:, reach:] = join(combine, heard[:, :-reach], heard[:, reach:])
        reach *= 2
    return heard


def hear_after(combine: Combine, passed: Floats) -> Floats:
    """Return, for each link, what is heard from the links after it."""
    return hear_before(combine, passed[:, ::-1])[:, ::-1]


def join(combine: Combine, first: Floats, second: Floats) -> Floats:
    """Return what a node hears from two independent groups of its links."""
    if combine == "fuse":
        return first + second
    return gather(combine, spread(combine, first, True) + spread(combine, second, False))


def spread(combine: Combine, heard: Floats, first: bool) -> Floats:
    """Return one side's share in each of the products that a gate sums.

    Sums of products need no subtraction, which would lose an unknown mass as small as e^-1000.
    """
    needed, decisive = (heard[role] for role in _ROLES[combine])
    unknown = heard[UNKNOWN]
    undecided = log_add(needed, unknown)
    if first:
        return np.stack([needed, decisive, undecided, unknown, needed])
    return np.stack([needed, log_add(undecided, decisive), decisive, undecided, unknown])


def gather(combine: Combine, products: Floats) -> Floats:
    """Return the masses that the products of two `spread` tables add up to."""
    needed, decisive = _ROLES[combine]
    heard = np.empty_like(products[:3])
    heard[needed] = products[0]
    heard[decisive] = log_add(products[1], products[2])
    heard[UNKNOWN] = log_add(products[3], products[4])
    return heard
