"""Fits link weights to past cases, by least squares and back-propagation.

An outcome is forecast by its pignistic probability, belief + unknown / 2, so that the squared
error is the Brier score. Where a case states a belief and a disbelief, those are the targets.
"""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beliefgraph.reasoning.belief.graph import BeliefNetwork
from beliefgraph.reasoning.belief.learning.circuit import Circuit
from beliefgraph.reasoning.belief.learning.descent import descend
from beliefgraph.reasoning.belief.weights import Codes, Floats, masses

# The analyst's weights are a prior. Moving one by 1 must save this much squared error in all,
# as much as one even forecast costs, so that a weight which the cases say nothing of stays put.
PRIOR = 0.25
# The weights of a second start, beside those that are stored.
WEAK = 0.3
# The starts are compared on up to this many cases, and only the better goes on to all.
SAMPLE = 1000
STEPS = 200
GAIN = 1e-6
DIGITS = 4


class Outcome(NamedTuple):
    """How a hypothesis turned out. NaN is not known.

    `values` goes by [1, case] for probabilities, or [belief or disbelief, case] for masses.
    """

    node: int
    values: Floats

    def forecast(self, mass: Floats) -> Floats:
        """Return what belief and disbelief, by [side, case], say of the values."""
        return mass[:2] if len(self.values) == 2 else (1 + mass[:1] - mass[1:2]) / 2

    def shares(self, errors: Floats) -> Floats:
        """Turn slopes by the forecast into slopes by belief and disbelief."""
        return errors if len(self.values) == 2 else errors * [[0.5], [-0.5]]


class Cases(NamedTuple):
    """What was seen in each case, as weights by [side, one of `nodes`, case], and its outcomes."""

    nodes: Codes
    seen: Floats
    outcomes: Sequence[Outcome]

    def only(self, cases: Codes) -> "Cases":
        outcomes = [Outcome(each.node, each.values[:, cases]) for each in self.outcomes]
        return Cases(self.nodes, self.seen[..., cases], outcomes)


class Learner:
    """The circuits of some outcomes, with weights by [if_true or if_false, one of `links`]."""

    def __init__(self, network: BeliefNetwork, outcomes: Sequence[int]) -> None:
        self._circuits = [Circuit(network, node) for node in outcomes]
        self.links = np.unique(np.concatenate([circuit.links for circuit in self._circuits]))
        self.weights = np.array([network.links[link][2:] for link in self.links], float).T
        self.approximate = any(circuit.approximate for circuit in self._circuits)

    def fit(self, cases: Cases, unlocked: NDArray[np.bool_]) -> Floats:
        """Return the weights that forecast these cases best."""
        free = np.broadcast_to(unlocked, self.weights.shape)
        count = cases.seen.shape[-1]
        sample = cases.only(np.arange(0, count, math.ceil(count / SAMPLE)))
        # Strong links can pin every forecast at 0 or 1, where there is no slope to follow.
        weak = WEAK * np.where(self.weights[0] < 0, -1, 1) * [[1], [-1]]
        starts = [self.weights, np.where(free, weak, self.weights)]
        tried = [self._descend(sample, count, start, free) for start in starts]
        weights, _ = min(tried, key=lambda found: found[1])
        if count > SAMPLE:
            weights, _ = self._descend(cases, count, weights, free)
        return np.where(weights == self.weights, weights, weights.round(DIGITS) + 0.0)

    def _descend(
        self, cases: Cases, standing_for: int, start: Floats, free: NDArray[np.bool_]
    ) -> tuple[Floats, float]:
        # Tables of true and false repeat themselves, and like cases are worked out once.
        values = [np.nan_to_num(outcome.values, nan=-1) for outcome in cases.outcomes]
        rows = np.vstack([*cases.seen, *values]).T
        _, first, counts = np.unique(rows, axis=0, return_index=True, return_counts=True)
        objective = partial(
            self.loss, cases.only(first), counts * standing_for / len(rows) / (2 * PRIOR)
        )
        return descend(objective, start, self.weights, free, STEPS, gain=GAIN)

    def loss(self, cases: Cases, counts: Floats, weights: Floats) -> tuple[float, Floats]:
        """Return the summed squared error of cases that count so many times, and its slopes."""
        total, slopes = 0.0, np.zeros((2, *weights.shape))
        for circuit, outcome in zip(self._circuits, cases.outcomes, strict=True):
            columns = np.searchsorted(self.links, circuit.links)
            for part, own in _batches(circuit, cases):
                done = circuit.run(own, weights[:, columns])
                errors = np.nan_to_num(outcome.forecast(done.masses) - outcome.values[:, part])
                total += float((counts[part] * errors**2).sum())
                shares = outcome.shares(2 * counts[part] * errors)
                slopes[..., columns] += done.slopes(shares).chances.sum(axis=-1)
        return total, slopes

    def forecasts(self, cases: Cases, weights: Floats) -> list[Floats]:
        """Return what the network says of each outcome's values."""
        found = []
        for circuit, outcome in zip(self._circuits, cases.outcomes, strict=True):
            mine = weights[:, np.searchsorted(self.links, circuit.links)]
            fused = np.hstack([circuit.weigh(own, mine) for _, own in _batches(circuit, cases)])
            found.append(outcome.forecast(np.array(masses(*fused))))
        return found


def _batches(circuit: Circuit, cases: Cases) -> Iterator[tuple[slice, Floats]]:
    feeding = np.isin(cases.nodes, circuit.nodes)
    rows = np.searchsorted(circuit.nodes, cases.nodes[feeding])
    for start in range(0, cases.seen.shape[-1], circuit.at_once):
        part = slice(start, start + circuit.at_once)
        seen = cases.seen[:, feeding, part]
        own = np.zeros((2, len(circuit.nodes), seen.shape[-1]))
        own[:, rows] = seen
        yield part, own
