"""The fewest origins whose loss would change a verdict.

A greedy search along the slopes finds some. Every smaller set is then tried, as far as the work
allows, which either finds a smaller one or proves that there is none.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import chain, combinations, islice
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, Field

from beliefgraph.reasoning.belief.inquiry.testimony import read_testimony
from beliefgraph.reasoning.belief.learning.circuit import Circuit
from beliefgraph.reasoning.belief.standing import Mass
from beliefgraph.reasoning.belief.weights import Codes, Floats, Verdict, Voices, verdict, verdicts
from beliefgraph.schema.database import Database
from beliefgraph.schema.times import from_micros
from beliefgraph.words import counted

# Sets of origins are tried in full up to this many, and up to this many cells: a few seconds.
MAX_SETS = 100_000
MAX_WORK = 2**25
# Origins are taken singly up to this many, and then by half as many again each time.
SINGLY = 8
# A larger set than this is not searched for members that it could do without.
PRUNED = 200
# What to lower, as shares of the weights for and against, in order to leave each verdict.
_WAYS: dict[Verdict, list[tuple[int, int]]] = {
    "supported": [(1, -1), (1, 0)],
    "refuted": [(-1, 1), (0, 1)],
    "contested": [(1, -2), (-2, 1), (1, 0), (0, 1)],
    "unknown": [(1, -1), (-1, 1)],
}


class Flip(BaseModel):
    """The fewest origins found whose loss would change a hypothesis's verdict."""

    network: str
    hypothesis: str
    as_of: datetime
    summary: str
    now: Mass
    origins: list[str] = Field(description="Empty if no loss was found that changes the verdict")
    without: Mass | None = Field(description="The hypothesis without them")
    origin_count: int = Field(description="All origins that take a side, directly or through links")
    at_least: int = Field(description="No smaller loss than this changes the verdict")
    proven: bool = Field(description="Whether there is certainly no smaller set")


class Found(NamedTuple):
    """Origins by code, or None, and a size below which no set changes the verdict."""

    origins: list[int] | None
    at_least: int


def flip(db: Database, network: str, hypothesis: str, as_of: datetime | str | None = None) -> Flip:
    """Find the fewest origins whose loss would change a hypothesis's verdict."""
    testimony = db.read(lambda tx: read_testimony(tx, network, hypothesis, as_of))
    structure = testimony.structure
    search = Search(
        Circuit(structure.network, structure.number(hypothesis)), testimony.tally.voices
    )
    origins, at_least = search.fewest()
    now, without = (Mass.of(weights) for weights in search.weigh([[], origins or []]).T)
    total = len(search.sided)
    proven = at_least >= (len(origins) if origins else total + 1)
    if origins:
        summary = (
            f"Losing {len(origins):,} of {counted(total, 'origin')} would take"
            f" {hypothesis} from {now.verdict} to {without.verdict}."
        )
    else:
        summary = f"No loss of origins {'would' if proven else 'was found to'} change the verdict."
    if not proven and at_least > 1:
        summary += f" Fewer than {at_least:,} would not."
    return Flip(
        network=network,
        hypothesis=hypothesis,
        as_of=from_micros(testimony.at),
        summary=summary,
        now=now,
        origins=[testimony.tally.origins[code] for code in origins or ()],
        without=without if origins else None,
        origin_count=total,
        at_least=at_least,
        proven=proven,
    )


class Search:
    """The voices that feed one target."""

    def __init__(self, circuit: Circuit, voices: Voices) -> None:
        from scipy.sparse import csr_array

        self._circuit = circuit
        rows = np.searchsorted(circuit.nodes, voices.node)
        self._said = csr_array(
            (
                np.concatenate(voices[2:]),
                (np.tile(voices.origin, 2), np.concatenate([rows, rows + len(circuit.nodes)])),
            ),
            shape=(voices.origin.max(initial=0) + 1, 2 * len(circuit.nodes)),
        )
        """By [origin, side and node]."""
        self._own: Floats = self._said.sum(axis=0)
        self.sided: list[int] = np.flatnonzero(self._said.sum(axis=1)).tolist()
        self._verdict = verdict(*self.weigh([[]])[:, 0])
        self._affordable = 0 if circuit.approximate else min(MAX_SETS, MAX_WORK // circuit.cells)

    def fewest(self) -> Found:
        """Return the smallest set found."""
        best = None
        for way in _WAYS[self._verdict]:
            if (found := self._greedy(way)) and len(found := self._pruned(found)) < _size(best):
                best = found
        size, sets = self._lower_bound(), self._affordable
        while size < min(_size(best), len(self.sided) + 1):
            if (sets := sets - math.comb(len(self.sided), size)) < 0:
                return Found(self._among_strongest(best, size), size)
            if found := self._first(combinations(self.sided, size)):
                return Found(found, size)
            size += 1
        return Found(best, size)

    def weigh(self, losses: Sequence[Sequence[int]]) -> Floats:
        """Return the target's weights without each set of origins, by [side, set]."""
        return self._circuit.weigh(self._without(losses))

    def _without(self, losses: Sequence[Sequence[int]]) -> Floats:
        from scipy.sparse import csr_array

        codes = np.fromiter(chain.from_iterable(losses), np.intp)
        starts = np.cumsum([0, *map(len, losses)])
        lost = csr_array((np.ones(len(codes)), codes, starts), (len(losses), self._said.shape[0]))
        left: Floats = np.maximum(self._own - (lost @ self._said).toarray(), 0)
        return left.T.reshape(2, -1, len(losses))

    def _first(self, losses: Iterable[Sequence[int]]) -> list[int] | None:
        """Return the first of these sets whose loss changes the verdict."""
        waiting = iter(losses)
        while batch := list(islice(waiting, self._circuit.at_once)):
            for lost, then in zip(batch, verdicts(*self.weigh(batch)), strict=True):
                if then != self._verdict:
                    return list(lost)
        return None

    def _gains(self, way: tuple[int, int], lost: Sequence[int]) -> Floats:
        done = self._circuit.run(self._without([lost]))
        gains: Floats = self._said @ done.weight_slopes(np.array(way, float)[:, None]).own.ravel()
        gains[lost] = 0
        return gains

    def _greedy(self, way: tuple[int, int]) -> list[int] | None:
        lost: list[int] = []
        while True:
            gains, held = self._gains(way, lost), len(lost)
            best = _largest(gains, 1 if held < SINGLY else held // 2)
            if not len(best := best[gains[best] > 0]):
                return None
            lost += best.tolist()
            if self._first([lost]):
                enough = bisect_left(
                    range(len(lost)), True, held + 1, key=lambda n: bool(self._first([lost[:n]]))
                )
                return lost[:enough]

    def _pruned(self, lost: list[int]) -> list[int]:
        """Give back origins, the last taken first, while the verdict stays changed."""
        sets = self._affordable
        while 1 < len(lost) <= min(PRUNED, sets):
            sets -= len(lost)
            if not (fewer := self._first(combinations(lost, len(lost) - 1))):
                break
            lost = fewer
        return lost

    def _lower_bound(self) -> int:
        """With no links, a loss of k origins takes at most the k largest weights on each side."""
        if len(self._circuit.links):
            return 1
        largest = -np.sort(-self._said.toarray(), axis=0).cumsum(axis=0)

        def may_change(row: int) -> bool:
            (pro, con), (low_pro, low_con) = self._own, np.maximum(self._own - largest[row], 0)
            corners = (low_pro, con), (pro, low_con), (low_pro, low_con)
            return any(verdict(*corner) != self._verdict for corner in corners)

        return 1 + bisect_left(range(len(self.sided)), True, key=may_change)

    def _among_strongest(self, best: list[int] | None, size: int) -> list[int] | None:
        """Where not every set can be tried, try those of the origins that weigh most."""
        if not best or not self._affordable or len(best) > SINGLY:
            return best
        gains = self._gains(_WAYS[self._verdict][0], [])
        ranked = list(dict.fromkeys([*best, *np.argsort(-gains, kind="stable").tolist()]))
        while (fewer := len(best) - 1) >= size:
            sizes = range(len(ranked) + 1)
            pool = bisect_left(sizes, self._affordable, key=lambda n: math.comb(n, fewer)) - 1
            if not (found := self._first(combinations(ranked[:pool], fewer))):
                break
            best = found
        return best


def _largest(values: Floats, count: int) -> Codes:
    """Return the places of the largest, in order, without sorting the rest."""
    least = np.partition(values, -min(count, len(values)))[-min(count, len(values))]
    places = np.flatnonzero(values >= least)
    return places[np.argsort(-values[places], kind="stable")[:count]]


def _size(lost: Sequence[int] | None) -> float:
    return math.inf if lost is None else len(lost)
