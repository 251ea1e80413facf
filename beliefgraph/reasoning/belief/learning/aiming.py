"""The smallest change to link weights that gives a hypothesis a stated belief and disbelief.

"Smallest" is by the sum of squares. The method is the augmented Lagrangian (Nocedal and Wright
2006, ch. 17), whose growing penalty also ends at the nearest point to a target out of reach.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beliefgraph.reasoning.belief.learning.circuit import Circuit
from beliefgraph.reasoning.belief.learning.descent import CROSSINGS, descend
from beliefgraph.reasoning.belief.weights import Floats, masses, weights_of_evidence

# A target is met when belief and disbelief are both this near.
TOLERANCE = 1e-3
# The search goes on to this, so that weights can be rounded and results still read as asked.
PRECISION = 1e-5
PENALTIES = np.geomspace(1e1, 1e8, 8)
# Where among those a change that meets the target is first made smaller, and then if that fails.
POLISHES = (2, 4)
STEPS = 60
# The problem is not convex. Starts are tried up to these counts, with and without a solution.
STARTS_WHEN_MET, STARTS = 4, 24
# No further start is made after this much work, in cells: some seconds.
WORK_WHEN_MET, WORK = 5e7, 5e8
# How often the aim is corrected for a target that can only be sampled.
CORRECTIONS = 8
DIGITS = 4
# A change of weight that moves the result by less than this is not worth reporting.
IDLE = 1e-5
SEED = 1986


class Aimed(NamedTuple):
    """Weights by [if_true or if_false, link], the masses they give, and how far off those are."""

    weights: Floats
    masses: Floats
    miss: float


def aim(circuit: Circuit, own: Floats, wanted: Floats, unlocked: NDArray[np.bool_]) -> Aimed:
    """Find weights that give the `wanted` belief and disbelief. One that is NaN may be anything."""
    search = _Search(circuit, own, np.broadcast_to(unlocked, circuit.weights.shape))
    best = search.judged(circuit.weights, wanted)
    if best.miss <= PRECISION or not unlocked.any():
        return best
    if circuit.approximate:
        return search.corrected(best, wanted)
    for number, start in enumerate(search.starts(wanted), 1):
        for found in search.attempts(start, wanted, best.miss):
            best = found if search.better(found, best) else best
        starts, work = (
            (STARTS_WHEN_MET, WORK_WHEN_MET) if best.miss <= TOLERANCE else (STARTS, WORK)
        )
        if number >= starts or (search.work > work and (number > 1 or best.miss <= TOLERANCE)):
            break
    return best


class _Search:
    def __init__(self, circuit: Circuit, own: Floats, free: NDArray[np.bool_]) -> None:
        self._circuit, self._own, self._free = circuit, own, free
        self._anchor = circuit.weights
        self.work = 0

    def judged(self, weights: Floats, wanted: Floats) -> Aimed:
        reached = np.array(masses(*self._circuit.weigh(self._own, weights)[:, 0]))
        return Aimed(weights, reached, float(np.abs(_gap(reached, wanted)).max()))

    def better(self, found: Aimed, best: Aimed) -> bool:
        """Prefer what is nearer to the target and, of two as near, the smaller change."""
        if abs(found.miss - best.miss) > TOLERANCE / 10:
            return found.miss < best.miss
        sizes = [np.square(each.weights - self._anchor).sum() for each in (found, best)]
        return bool(sizes[0] < sizes[1] - PRECISION)

    def rounded(self, weights: Floats, wanted: Floats) -> Aimed:
        """Put back the weights that do nothing and round the rest, unless that shows."""
        full, change = self.judged(weights, wanted), np.abs(weights - self._anchor)
        slopes = self._circuit.run(self._own, weights).slopes(np.eye(2)).chances
        effect = change * np.abs(slopes).max(axis=(0, -1))
        for idle in (effect < IDLE, effect == 0, change < 10.0**-DIGITS / 2):
            for moved in (weights.round(DIGITS) + 0.0, weights):
                short = self.judged(np.where(idle | (change == 0), self._anchor, moved), wanted)
                if short.miss <= max(TOLERANCE / 10, full.miss + PRECISION):
                    return short
        return full

    def starts(self, wanted: Floats) -> Iterator[Floats]:
        yield self._anchor
        yield self._unsaturated(wanted)
        random = np.random.default_rng(SEED)
        while True:
            # Half the draws fall on -1 or 1, where the edge of what can be reached is found.
            drawn = random.uniform(-2, 2, self._anchor.shape).clip(-1, 1)
            yield np.where(self._free, drawn, self._anchor)

    def attempts(self, start: Floats, wanted: Floats, to_beat: float) -> Iterator[Aimed]:
        """Yield what a start leads to.

        From elsewhere, a weak penalty would only lead back to the weights as they stand. So the
        target is met first, and the change is then made smaller with no weight changing its sign.
        """
        if start is self._anchor:
            yield self.rounded(self.solve(start, wanted, PENALTIES), wanted)
            return
        met = self.rounded(self.solve(start, wanted, PENALTIES[-1:]), wanted)
        yield met
        for first in POLISHES if met.miss <= to_beat + TOLERANCE / 10 else ():
            found = self.rounded(self.solve(met.weights, wanted, PENALTIES[first:], 0), wanted)
            yield found
            if found.miss <= met.miss + TOLERANCE / 10:
                break

    def solve(
        self, weights: Floats, wanted: Floats, penalties: Floats, crossings: int = CROSSINGS
    ) -> Floats:
        pull, before = np.zeros(2), np.inf
        for penalty in penalties:
            objective = partial(self._lagrangian, wanted, pull, penalty)
            weights, _ = descend(objective, weights, self._anchor, self._free, STEPS, crossings)
            gap = _gap(self._circuit.run(self._own, weights).masses[:, 0], wanted)
            miss = np.abs(gap).max()
            if miss <= PRECISION or (penalty >= PENALTIES[3] and before - miss <= PRECISION / 10):
                break
            pull, before = pull + penalty * gap, miss
        return weights

    def corrected(self, best: Aimed, wanted: Floats) -> Aimed:
        """Steer by the circuit's rough pass, and allow each time for how far sampling differs."""
        found = best
        for _ in range(CORRECTIONS):
            rough = self._circuit.run(self._own, found.weights).masses[:2, 0]
            shifted = (wanted + rough - found.masses[:2]).clip(0, 1)
            found = self.judged(self.solve(self._anchor, shifted, PENALTIES), wanted)
            best = found if found.miss < best.miss else best
            if best.miss <= TOLERANCE / 2:
                break
        return best

    def _lagrangian(
        self, wanted: Floats, pull: Floats, penalty: float, weights: Floats
    ) -> tuple[float, Floats]:
        self.work += self._circuit.cost
        done = self._circuit.run(self._own, weights)
        gap = _gap(done.masses[:, 0], wanted)
        slopes = done.slopes((pull + penalty * gap)[:, None])
        return float(gap @ (pull + penalty * gap / 2)), slopes.chances[..., 0]

    def _unsaturated(self, wanted: Floats) -> Floats:
        """Aim at the weights of evidence, which have a slope where a belief near 1 has none."""
        stated = np.nan_to_num(wanted, nan=(1 - np.nansum(wanted)) / 2)
        goal = np.array(weights_of_evidence(stated[0], stated[1], 1 - TOLERANCE / 2))

        def objective(weights: Floats) -> tuple[float, Floats]:
            self.work += self._circuit.cost
            done = self._circuit.run(self._own, weights)
            gap = done.weights[:, 0] - goal
            slopes = done.weight_slopes(PENALTIES[0] * gap[:, None])
            return float(PENALTIES[0] * gap @ gap / 2), slopes.chances[..., 0]

        return descend(objective, self._anchor, self._anchor, self._free, STEPS)[0]


def _gap(reached: Floats, wanted: Floats) -> Floats:
    return np.nan_to_num(reached[:2] - wanted)
