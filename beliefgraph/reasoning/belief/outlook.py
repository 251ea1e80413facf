"""A quick, rough view of how the rest of an entangled region bears on each node in it.

This is loopy belief propagation (Pearl 1988). It counts shared indicators more than once, so it
only steers the sampler and ranks effects. It never supplies a stored belief.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from beliefgraph.reasoning.belief import gates
from beliefgraph.reasoning.belief.terms import Term
from beliefgraph.reasoning.belief.weights import Floats

# Stands for the logarithm of 0 where differences are taken: below any real weight, yet finite.
IMPOSSIBLE = -1e9


class Outlook(NamedTuple):
    """The view from one node, with a last axis for each of the target's commonalities.

    `passed` is what its entangled links pass, by [entry, link]. `ahead` is how well each of its
    states suits the nodes that it feeds.
    """

    passed: Floats
    ahead: Floats

    def score(self, log_masses: Floats) -> Floats:
        """Return how well masses, by [entry, ..., commonality], suit what the node feeds."""
        ahead = self.ahead.reshape(3, *[1] * (log_masses.ndim - 2), -1)
        return np.maximum(gates.log_sum(log_masses + ahead), IMPOSSIBLE)


def outlooks(terms: Sequence[Term]) -> Iterator[list[Outlook]]:
    """Yield the outlook of each term of one scenario, after lap upon lap of the region."""
    row = {term.node: position for position, term in enumerate(terms)}
    sources = [np.array([row[source] for source in term.sources], np.intp) for term in terms]
    behind, ahead = np.zeros((2, 3, len(terms), 3))
    ahead[:, -1] = np.maximum(gates.to_commonalities(gates.CERTAIN).T, IMPOSSIBLE)
    replies = [np.zeros((3, len(term.sources), 3)) for term in terms]
    # Starting at the target, with no link heard yet, lets the weaker side of a dispute form.
    passed = [
        r + gates.nothing_yet(t.combine)[:, None] for t, r in zip(terms, replies, strict=True)
    ]
    for lap in itertools.count():
        for at, term in reversed(list(enumerate(terms))):
            if term.sources:
                heard = gates.join(
                    term.combine, hear_others(term, passed[at])[:, None], term.tables
                )
                reply = Outlook(passed[at], ahead[:, at]).score(term.masses(heard))
                # Half steps keep the replies from swinging between two answers.
                change = (reply - reply.max(0) - replies[at]) * (0.5 if lap else 1)
                replies[at] += change
                np.add.at(ahead.swapaxes(0, 1), sources[at], change.swapaxes(0, 1))
        for at, term in enumerate(terms):
            heard = term.heard
            if term.sources:
                indicators = behind[:, sources[at]] + (ahead[:, sources[at]] - replies[at])
                passed[at] = gates.messages(term.tables, indicators)
                heard = gates.join(term.combine, heard, gates.hear(term.combine, passed[at]))
            behind[:, at] = term.masses(heard)
        yield [Outlook(each, ahead[:, at].copy()) for at, each in enumerate(passed)]


def hear_others(term: Term, passed: Floats) -> Floats:
    """Return, for each entangled link of a term, what its node hears from every other link."""
    before = gates.join(term.combine, term.heard[:, None], gates.hear_before(term.combine, passed))
    return gates.join(term.combine, before, gates.hear_after(term.combine, passed))
