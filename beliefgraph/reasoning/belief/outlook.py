"""A quick, rough view of how the rest of an entangled region bears on each node in it.

This is loopy belief propagation (Pearl 1988). It counts shared indicators more than once, so it
only steers the sampler and ranks effects. It never supplies a stored belief.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from beliefgraph.reasoning.belief import gates
from beliefgraph.reasoning.belief.terms import Term
from beliefgraph.reasoning.belief.weights import Floats

# Stands for the logarithm of 0 where differences are taken: below any real weight, yet finite.
IMPOSSIBLE = -1e9
ROUNDS = 6


class Outlook(NamedTuple):
    """The view from one node, with a last axis for the target being true, false and unknown.

    `passed` is what its entangled links pass, by [entry, link]. `ahead` is how well each of its
    states suits the nodes that it feeds.
    """

    passed: Floats
    ahead: Floats

    def score(self, log_masses: Floats) -> Floats:
        """Return how well masses, by [entry, ..., target's state], suit what the node feeds."""
        ahead = self.ahead.reshape(3, *[1] * (log_masses.ndim - 2), -1)
        return np.maximum(gates.log_sum(log_masses + ahead), IMPOSSIBLE)


def outlooks(terms: Sequence[Term]) -> list[Outlook]:
    """Return the outlook of each term of one scenario."""
    row = {term.node: position for position, term in enumerate(terms)}
    sources = [np.array([row[source] for source in term.sources], np.intp) for term in terms]
    behind, ahead = np.zeros((2, 3, len(terms), 3))
    ahead[:, -1] = np.maximum(gates.CERTAIN, IMPOSSIBLE)
    replies = [np.zeros((3, len(term.sources), 3)) for term in terms]
    views = [Outlook(np.zeros_like(reply), ahead[:, at]) for at, reply in enumerate(replies)]
    for lap in range(ROUNDS):
        for at, term in enumerate(terms):
            heard = term.heard
            if term.sources:
                indicators = behind[:, sources[at]] + (ahead[:, sources[at]] - replies[at])
                views[at].passed[:] = gates.messages(term.tables, indicators)
                heard = gates.join(term.combine, heard, gates.hear(term.combine, views[at].passed))
            behind[:, at] = term.masses(heard)
        for at, term in reversed(list(enumerate(terms))):
            if term.sources:
                others = hear_others(term, views[at].passed)[:, None]
                reply = views[at].score(term.masses(gates.join(term.combine, others, term.tables)))
                # Half steps keep the replies from swinging between two answers.
                change = (reply - reply.max(0) - replies[at]) * (0.5 if lap else 1)
                replies[at] += change
                np.add.at(ahead, (slice(None), sources[at]), change)
    return views


def hear_others(term: Term, passed: Floats) -> Floats:
    """Return, for each entangled link of a term, what its node hears from every other link."""
    before = gates.join(term.combine, term.heard[:, None], gates.hear_before(term.combine, passed))
    return gates.join(term.combine, before, gates.hear_after(term.combine, passed))
