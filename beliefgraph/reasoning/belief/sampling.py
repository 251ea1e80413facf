"""Estimated weights, for a node whose indicators are too entangled to eliminate.

A particle filter gives the nodes their states one at a time. Each particle branches into all
three states. Branches with the same future are merged, and the rest are thinned without bias or
duplicates (Fearnhead and Clifford 2003), so nothing is lost while the particles can hold every
combination that matters.

Thinning looks ahead, so that conflict further on does not waste the particles. It keeps a share
for each commonality of the target, which keeps both sides of a dispute and measures even a tiny
unknown mass, and a share that does not look ahead, in case the outlook misleads.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial, reduce
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beliefgraph.reasoning.belief import gates
from beliefgraph.reasoning.belief.outlook import IMPOSSIBLE, Outlook, outlooks
from beliefgraph.reasoning.belief.terms import Term
from beliefgraph.reasoning.belief.weights import Codes, Floats

# Sampling stops once the reported error of every mass is this small.
TOLERANCE = 0.01
# The error is this many standard errors of independent runs: Student's t at 99.7% for 10 runs.
RUNS = 10
STANDARD_ERRORS = 4.0
# Runs whose weights differ by more than this have missed something, even if their masses agree.
MAX_DISCORD = 3.0
# The particles of a typical run in each attempt.
PARTICLES = (2**10, 2**12, 2**14, 2**16)
# No further attempt is made whose runs would each pass more particles than this along links.
MAX_WORK = 2**24
SEED = 1976
# Under huge weights thinning leaves nothing to chance, and only runs of unlike size can disagree.
_SIZES = np.geomspace(0.5, 2, RUNS)
# One view of what lies ahead for each of the target's commonalities, and one that is blind.
_VIEWS = 4
# An odd multiplier that scatters bits well: 2^64 over the golden ratio.
_SCATTER = np.uint64(0x9E3779B97F4A7C15)

# Hashes of what nodes have heard. Particles whose marks add up the same have the same future.
Marks = NDArray[np.uint64]


class _Prepared(NamedTuple):
    """A term, its outlook, what its later links are expected to pass, and its links out."""

    term: Term
    outlook: Outlook
    later: Floats
    links_out: list[tuple[int, int]]


class _Listening(NamedTuple):
    """A node with no state yet: what it may have heard so far, and each particle's row of that.

    Particles mostly agree on a node's indicators, so the costly work is done once for each row.
    """

    heard: Floats
    promise: Floats
    mark: Marks
    rows: Codes


def estimate(terms: Sequence[Term]) -> tuple[Floats, float]:
    """Return the commonalities of the last term's node in one scenario, and its masses' error."""
    # Runs differ in order and outlook, so that one which misleads shows up as disagreement.
    pairs = zip(_plans(terms), _plans(_depth_first(terms)), strict=True)
    plans = list(islice(chain.from_iterable(pairs), RUNS))
    links = sum(len(term.sources) for term in terms)
    random = np.random.default_rng(SEED)
    for particles in PARTICLES:
        sizes = (particles * _SIZES).astype(int).tolist()
        runs = np.column_stack([_run(*run, random) for run in zip(plans, sizes, strict=True)])
        error, discord = _error(runs), np.ptp(gates.to_commonalities(runs), axis=1).max()
        if (error <= TOLERANCE and discord <= MAX_DISCORD) or 4 * particles * links > MAX_WORK:
            break
    return gates.to_commonalities(gates.log_sum(runs, axis=1)[:, None]), error


def _error(runs: Floats) -> float:
    """Return the error of the pooled masses, by the jackknife. It is never 0, which means exact."""
    left_out = np.where(np.eye(RUNS), -np.inf, 0)
    pooled = gates.log_sum(runs[:, None] + left_out, axis=2)
    shares = np.exp(pooled - gates.log_sum(pooled))
    spread = float(shares.std(axis=1).max()) * (RUNS - 1) ** 0.5
    return min(max(STANDARD_ERRORS * spread, 1e-6), 1.0)


def _depth_first(terms: Sequence[Term]) -> list[Term]:
    """Return the terms in an order that leaves each until just before it is needed."""
    by_node = {term.node: term for term in terms}
    waiting = Counter(source for term in terms for source in term.sources)
    backwards, ready = [], [terms[-1]]
    while ready:
        backwards.append(ready.pop())
        for source in backwards[-1].sources:
            waiting[source] -= 1
            if not waiting[source]:
                ready.append(by_node[source])
    return backwards[::-1]


def _plans(terms: Sequence[Term]) -> Iterator[list[_Prepared]]:
    """Yield the terms, ready to sample in the order given, with each lap's outlook in turn."""
    position = {term.node: at for at, term in enumerate(terms)}
    terms = [_by_source(term, position) for term in terms]
    return (_prepare(terms, lap, position) for lap in outlooks(terms))


def _prepare(
    terms: Sequence[Term], lap: list[Outlook], position: dict[int, int]
) -> list[_Prepared]:
    prepared: list[_Prepared] = []
    for at, (term, outlook) in enumerate(zip(terms, lap, strict=True)):
        later = gates.hear_after(term.combine, outlook.passed) if term.sources else outlook.passed
        # The fourth view takes later links as absent, and the nodes ahead as indifferent.
        blind = np.broadcast_to(gates.nothing_yet(term.combine)[:, None], (3, len(term.sources), 1))
        outlook = outlook._replace(ahead=np.hstack([outlook.ahead, np.zeros((3, 1))]))
        prepared.append(_Prepared(term, outlook, np.dstack([later, blind]), []))
        for link, source in enumerate(term.sources):
            prepared[position[source]].links_out.append((at, link))
    return prepared


def _by_source(term: Term, position: dict[int, int]) -> Term:
    """Return a term with one link from each source, in the order in which they get states."""
    parallel: dict[int, list[Floats]] = {}
    for link, source in enumerate(term.sources):
        parallel.setdefault(source, []).append(term.tables[:, :, link])
    sources = sorted(parallel, key=position.__getitem__)
    tables = [reduce(partial(gates.join, term.combine), parallel[source]) for source in sources]
    return term._replace(sources=sources, tables=np.stack(tables, axis=2)) if sources else term


def _run(prepared: Sequence[_Prepared], particles: int, random: np.random.Generator) -> Floats:
    """Return one unbiased estimate of the target's masses, not normalised."""
    weight, promise, mark = np.zeros(1), np.zeros((_VIEWS, 1)), np.zeros((1, 1), np.uint64)
    listening: dict[int, _Listening] = {}
    blank = (promise, mark)

    def take(at: int) -> _Listening:
        first = _Listening(prepared[at].term.heard, *blank, np.zeros(len(weight), np.intp))
        return listening.pop(at, first)

    for at, (term, _, _, links_out) in enumerate(prepared):
        node = take(at)
        branches = weight + term.masses(node.heard).take(node.rows, axis=1)
        if not links_out:
            break
        promises = np.repeat((promise - node.promise.take(node.rows, axis=1))[:, None], 3, axis=1)
        marks = np.repeat(mark - node.mark.take(node.rows, axis=1), 3, axis=0)
        told = {}
        for child, link in links_out:
            before = take(child)
            after = told[child] = _pass_on(prepared[child], link, before)
            promises += (after.promise - before.promise[:, None]).take(before.rows, axis=2)
            marks += (after.mark[0] - before.mark).take(before.rows, axis=1)
        branches, promises = _merge(branches.ravel(), marks.ravel()), promises.reshape(_VIEWS, -1)
        kept, chance = _thin(promises + branches, particles, random)
        state, parent = np.divmod(kept, len(weight))
        weight, promise, mark = branches[kept] - chance, promises[:, kept], marks.take(kept)[None]
        for other, each in listening.items():
            listening[other] = each._replace(rows=each.rows.take(parent))
        for child, each in told.items():
            listening[child] = _keep(each, state * each.heard.shape[2] + each.rows.take(parent))
    return gates.log_sum(branches, axis=1)


def _pass_on(child: _Prepared, link: int, before: _Listening) -> _Listening:
    """Return a node after one more link, with an axis before its rows for the source's state."""
    term, outlook, later, _ = child
    heard = gates.join(term.combine, before.heard[:, None], term.tables[:, :, link])
    expected = gates.join(term.combine, heard[:, None], later[:, link, :, None, None])
    promise = gates.log_sum(term.masses(expected) + outlook.ahead[..., None, None])
    mark = np.full((1, *heard.shape[1:]), term.node + 1, np.uint64) * _SCATTER
    for bits in (*heard.view(np.uint64), np.uint64(0)):
        mark = (mark ^ bits ^ ((mark ^ bits) >> np.uint64(32))) * _SCATTER
    return _Listening(heard, np.maximum(promise, IMPOSSIBLE), mark, before.rows)


def _keep(node: _Listening, rows: Codes) -> _Listening:
    """Return a node from `_pass_on` with only the rows that particles now use."""
    used = np.bincount(rows) > 0
    kept = np.flatnonzero(used)
    return _Listening(
        node.heard.reshape(3, -1).take(kept, axis=1),
        node.promise.reshape(_VIEWS, -1).take(kept, axis=1),
        node.mark.reshape(1, -1).take(kept, axis=1),
        (np.cumsum(used) - 1).take(rows),
    )


def _merge(weights: Floats, marks: Marks) -> Floats:
    """Give all the weight of the branches that share a mark to the last of them."""
    order = np.argsort(marks)
    ranked = marks.take(order)
    starts = np.flatnonzero(np.append(True, ranked[1:] != ranked[:-1]))
    merged = np.full_like(weights, -np.inf)
    merged[np.maximum.reduceat(order, starts)] = np.logaddexp.reduceat(weights.take(order), starts)
    return merged


def _thin(scores: Floats, particles: int, random: np.random.Generator) -> tuple[Codes, Floats]:
    """Return which branches to keep, and the log chance that each had of being kept."""
    merit = (scores - gates.log_sum(scores, axis=1)[:, None]).max(axis=0)
    # The last branch has every node unknown. It meets no conflict, so it keeps weights finite.
    merit[-1] = 0
    alive = np.flatnonzero(merit > -np.inf)
    if len(alive) <= particles:
        return alive, np.zeros(len(alive))
    ranked = np.sort(merit)
    # Branches above a bar all stay; it is set so that the chances add up to the particles.
    scale = ranked[-particles]
    below = np.cumsum(np.exp(np.minimum(ranked - scale, np.log(len(merit)))))[-particles:]
    bar = scale + np.log((below / np.arange(1, particles + 1)).min())
    chance = np.minimum(merit - bar, 0)
    passed = np.floor(np.cumsum(np.exp(chance)) + random.random())
    kept = np.flatnonzero((np.diff(passed, prepend=0) > 0) | (chance == 0))
    return kept, chance.take(kept)
