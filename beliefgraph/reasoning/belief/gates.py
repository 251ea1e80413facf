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


def link_tables(if_true: Floats, if_false: Floats) -> Floats:
    """Return the log chance of each message, by [indicator's state, message, link]."""
    weight = np.stack([if_true, if_false, np.zeros_like(if_true)])
    chances = np.stack([np.maximum(weight, 0), np.maximum(-weight, 0), 1 - np.abs(weight)], axis=1)
    with np.errstate(divide="ignore"):
        return np.log(chances)


def log_sum(table: Floats, axis: int = 0) -> Floats:
    """Return the logarithm of the sum of the exponentials along an axis."""
    total: Floats = np.logaddexp.reduce(table, axis=axis)
    return total


def to_commonalities(log_masses: Floats) -> Floats:
    """Return the commonalities of a table of masses."""
    table = log_masses.copy()
    np.logaddexp(table[:UNKNOWN], table[UNKNOWN], out=table[:UNKNOWN])
    return table


def to_masses(commonalities: Floats) -> Floats:
    """Return the masses of a table of commonalities.

    The subtraction errs by a rounding of the unknown mass. No later conflict can magnify that,
    because a node that is unknown conflicts with nothing.
    """
    table = commonalities.copy()
    sides = table[:UNKNOWN]
    gap = table[UNKNOWN] - np.maximum(sides, np.finfo(np.float64).min)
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


def messages(tables: Floats, indicators: Floats) -> Floats:
    """Return the masses that links pass, by [message, link, scenario].

    `indicators` holds the weights of each link's indicator, by [entry, link, scenario].
    """
    passed = log_sum(tables[..., None] + to_masses(indicators)[:, None])
    shares: Floats = passed - log_sum(passed)
    return shares


def hear(combine: Combine, passed: Floats) -> Floats:
    """Join the messages of independent links, by [message, link, scenario], into what is heard."""
    heard = as_heard(combine, passed)
    if combine == "fuse":
        return np.add.reduce(heard - heard[UNKNOWN], axis=1)  # type: ignore[no-any-return]
    while (half := heard.shape[1] // 2) > 0:
        pairs = join(combine, heard[:, :half], heard[:, half : 2 * half])
        heard = np.concatenate([pairs, heard[:, 2 * half :]], axis=1)
    return heard[:, 0]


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
    undecided = np.logaddexp(needed, unknown)
    if first:
        return np.stack([needed, decisive, undecided, unknown, needed])
    return np.stack([needed, np.logaddexp(undecided, decisive), decisive, undecided, unknown])


def gather(combine: Combine, products: Floats) -> Floats:
    """Return the masses that the products of two `spread` tables add up to."""
    needed, decisive = _ROLES[combine]
    heard = np.empty_like(products[:3])
    heard[needed] = products[0]
    heard[decisive] = np.logaddexp(products[1], products[2])
    heard[UNKNOWN] = np.logaddexp(products[3], products[4])
    return heard
