"""Finds answers that occur together far more often than their own frequencies explain.

Each vertex is taken as a star: its label, and the label of each edge that leaves it with the label
at that edge's end. Those pairs are its answers. A pattern of answers that n of N stars hold, where
independence expects a share p, saves N KL(n/N || p) bits, less the bits that state it. The chance
that noise saves b bits on one pattern is under 2^-b (Chernoff), and the stated lengths meet
Kraft's inequality, so noise yields nothing.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.special import rel_entr

from beliefgraph.reasoning.patterns.graph import Edge, Graph, Instances, Shape
from beliefgraph.reasoning.patterns.options import Options
from beliefgraph.reasoning.patterns.search.index import Index
from beliefgraph.reasoning.patterns.search.kernels import IN, UNDIRECTED
from beliefgraph.reasoning.patterns.search.length import lg
from beliefgraph.reasoning.patterns.search.measures import Found

BEAM = 100
"""A step costs so little here that a wide beam is quick."""
MARGIN = 5.0
"""Bits asked beyond the statement, so that at worst one noisy graph in 32 yields anything."""
LEAST_STARS = 3
MOST_ANSWERS = 12

_Answers = tuple[int, ...]


def excess_bits(count: Any, total: Any, chance: Any) -> Any:
    """Return the bits saved by knowing that `count` of `total` have what `chance` would give."""
    share, chance = count / np.maximum(total, 1), np.clip(chance, 1e-300, 1 - 1e-12)
    saved = total * (rel_entr(share, chance) + rel_entr(1 - share, 1 - chance)) / np.log(2)
    return np.where(share > chance, saved, 0.0)


def find_surprises(index: Index, options: Options, expired: Callable[[], bool]) -> list[Found]:
    """Return the patterns that save bits, best first. None restates a better one."""
    graph, found = index.graph, []
    outward = np.concatenate([graph.sources, graph.targets[~graph.directed]])
    hubs = np.unique(outward[~graph.negative[outward]])
    kinds = np.flatnonzero(np.bincount(graph.labels[hubs]) > LEAST_STARS)
    for label in kinds:
        stars = _Stars(index, hubs[graph.labels[hubs] == label], lg(len(kinds)))
        for _ in range(options.nsubs):
            if not (best := stars.take_best(options, expired)):
                break
            found.append(best)
            if expired():
                break
        if expired():
            break
    return sorted(found, key=lambda each: -each.bits)[: options.nsubs]


def _ranges(starts: NDArray[Any], lengths: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return which range each position of some ranges lies in, and the positions."""
    owners = np.repeat(np.arange(len(starts)), lengths)
    return owners, np.arange(len(owners)) + (starts - np.cumsum(lengths) + lengths)[owners]


class _Stars:
    """The stars whose hubs have one label. A question is a kind of edge."""

    def __init__(self, index: Index, hubs: NDArray[Any], hub_bits: float) -> None:
        self._graph: Graph = index.graph
        self._adjacency, self._hubs = index.adjacency, hubs
        near, names = index.adjacency, len(index.graph.names)
        rows, halves = _ranges(near.start[hubs], index.degrees[hubs])
        leaving = (near.kind[halves] % 3 != IN) & (near.other[halves] != hubs[rows])
        rows, halves = rows[leaving], halves[leaving]
        own = near.labels[near.other[halves]]
        which, at = _ranges(near.variant_start[own], np.diff(near.variant_start)[own])
        rows, halves = rows[which], halves[which]
        keys = near.kind[halves].astype(np.int64) * names + near.variants[at]
        keys, columns = np.unique(keys, return_inverse=True)
        self._kinds, self._labels = np.divmod(keys, names)
        self._question = np.unique(self._kinds, return_inverse=True)[1]
        self._wide = np.isin(self._labels, list(self._graph.below))
        self._cells, first = np.unique(rows * len(keys) + columns, return_index=True)
        self._halves = halves[first]
        self._live = np.ones(len(self._cells), bool)
        self._rows, self._columns = np.divmod(self._cells, len(keys))
        self._all = self._matrix(self._live).tocsc()
        self._asked = csr_matrix(
            (np.ones(len(rows), bool), (rows, self._question[columns])), dtype=bool
        ).astype(np.int32)
        self._askers = self._asked.tocsc()
        self._asked_with: dict[frozenset[int], NDArray[Any]] = {}
        held = np.bincount(self._columns)
        self._whole = float(-(held * np.log2(held / len(hubs)))[~self._wide].sum()) + len(hubs)
        self._per_answer = lg(int((held >= LEAST_STARS).sum())) + 1
        self._fixed = hub_bits + MARGIN

    def _matrix(self, cells: NDArray[np.bool_]) -> csr_matrix:
        places = (self._rows[cells], self._columns[cells])
        size = (len(self._hubs), len(self._kinds))
        return csr_matrix((np.ones(len(places[0]), np.int32), places), shape=size)

    def take_best(self, options: Options, expired: Callable[[], bool]) -> Found | None:
        """Return the best pattern, and set aside the answers that it explains."""
        held = self._matrix(self._live)
        self._held, self._holders = held, held.tocsc()
        totals = np.diff(self._holders.indptr)
        self._chance = totals / np.diff(self._askers.indptr)[self._question]
        beam, limit = options.beam or BEAM, options.limit or np.inf
        level = self._pairs(beam)
        best: tuple[float, _Answers] = (0.0, ())
        for size in range(2, min(MOST_ANSWERS, (options.maxsize or MOST_ANSWERS + 1) - 1) + 1):
            cost = self._fixed + size * self._per_answer - sum(map(lg, range(1, size + 1)))
            if level and size + 1 >= options.minsize:
                best = max(best, (level[0][0] - cost, level[0][1]))
            grown: dict[_Answers, float] = {}
            for bits, answers in level:
                if limit < 1 or expired():
                    break
                limit -= 1
                for more, larger in self._extend(answers, beam):
                    if not options.prune or more - self._per_answer >= bits:
                        grown[larger] = more
            level = sorted(((bits, a) for a, bits in grown.items()), reverse=True)[:beam]
        return self._take(*best) if best[1] else None

    def _clash(self, first: Any, second: Any) -> Any:
        """Two answers to one question may be one thing twice, if either is a wider label."""
        same = self._question[first] == self._question[second]
        return (first == second) | (same & (self._wide[first] | self._wide[second]))

    def _pairs(self, beam: int) -> list[tuple[float, _Answers]]:
        often = np.flatnonzero(np.diff(self._holders.indptr) >= LEAST_STARS)
        together = (self._holders[:, often].T @ self._holders[:, often]).tocoo()
        first, second = often[together.row], often[together.col]
        keep = (first < second) & (together.data >= LEAST_STARS) & ~self._clash(first, second)
        if not keep.any():
            return []
        first, second = first[keep], second[keep]
        asked = (self._asked.T @ self._asked).tocsr()[self._question[first], self._question[second]]
        chance = self._chance[first] * self._chance[second]
        bits = excess_bits(together.data[keep], np.asarray(asked).ravel(), chance)
        top = np.lexsort((second, first, -bits))[:beam]
        return [(float(bits[at]), (int(first[at]), int(second[at]))) for at in top]

    @staticmethod
    def _with_all(matrix: Any, columns: Any) -> NDArray[Any]:
        rows = np.concatenate(
            [matrix.indices[matrix.indptr[c] : matrix.indptr[c + 1]] for c in columns]
        )
        return np.flatnonzero(np.bincount(rows) == len(columns))

    def _extend(self, answers: _Answers, beam: int) -> list[tuple[float, _Answers]]:
        rows = self._with_all(self._holders, answers)
        starts = self._held.indptr
        beside = self._held.indices[_ranges(starts[rows], starts[rows + 1] - starts[rows])[1]]
        more, counts = np.unique(beside, return_counts=True)
        keep = (counts >= LEAST_STARS) & ~self._clash(np.array(answers)[:, None], more).any(axis=0)
        if not keep.any():
            return []
        more, counts = more[keep], counts[keep]
        questions = frozenset(self._question[list(answers)].tolist())
        if questions not in self._asked_with:
            asked = self._asked[self._with_all(self._askers, list(questions))]
            self._asked_with[questions] = np.asarray(asked.sum(axis=0)).ravel()
        chance = self._chance[list(answers)].prod() * self._chance[more]
        bits = excess_bits(counts, self._asked_with[questions][self._question[more]], chance)
        top = np.argsort(-bits, kind="stable")[:beam]
        return [(float(bits[at]), tuple(sorted((*answers, int(more[at]))))) for at in top]

    def _take(self, bits: float, answers: _Answers) -> Found:
        rows = self._with_all(self._all, answers)
        cells = np.searchsorted(self._cells, rows[:, None] * len(self._kinds) + np.array(answers))
        halves = self._halves[cells]
        self._live &= ~np.isin(self._halves, halves)
        kinds, labels = self._kinds[list(answers)].tolist(), self._labels[list(answers)].tolist()
        shape = Shape(
            (int(self._graph.labels[self._hubs[0]]), *labels),
            tuple(Edge(0, n, k // 3, k % 3 != UNDIRECTED) for n, k in enumerate(kinds, 1)),
        )
        vertices = np.column_stack([self._hubs[rows], self._adjacency.other[halves]])
        instances = Instances(vertices.astype(np.int32), self._adjacency.edge[halves])
        return Found(self._whole / max(self._whole - bits, 1), bits, shape, instances)
