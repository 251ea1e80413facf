"""Groups of sentences that a new hypothesis would explain better than any that exists.

A sentence gains by how much nearer it lies to the group's centre than to its best present
explanation: the nearest hypothesis, or mere chance. The centre is always taken without the
sentence that is compared with it. Routing is generous, so a missing hypothesis loses much of its
evidence to its neighbours. Sentences that fit poorly therefore take part too.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beliefgraph.reasoning.patterns.proposals.wording import Vocabulary

Vectors = NDArray[np.float32]
Rows = NDArray[np.intp]

COMMON, COMMON_FROM = 0.8, 20
"""The share of the mean sentence that is taken off, as telling no subject from another, and the
number of subjects at which half of that is."""
ONE_SUBJECT = 0.65
FLOOR = 0.4
"""Sentences on different subjects seldom lie this near the centre of a few others."""
MARGIN, MARGIN_PER_TEXT = 0.025, 0.15
"""A new hypothesis must be this much nearer than a present one. Any centre is nearer than a single
sentence, so the second part is divided by the number of the present one's texts."""
LEAST_MEMBERS = 3
GAIN_PER_LOG, ENOUGH_GAIN = 0.24, 1.25
"""More sentences give more chance groups, so the gain asked rises with their logarithm."""
ALL_ROUTED = 1.5
"""A group with no unrouted sentence must gain this many times as much."""
RESTATED = 0.6
"""A group this near a hypothesis, and all routed, says nothing new."""
NEIGHBOURS, ROUNDS = 4, 4
SEEDS = 600
COPY = 0.97
"""Sentences this alike are one sentence said twice, and count once."""
SHARED = 0.3
"""A group that shares more than this with a better one is the same finding."""
KINDRED = 0.4
"""With no network to go by, two groups are one while their sentences are this alike on average."""
_BLOCK = 512


class Cluster(NamedTuple):
    """Rows of the sentences, the most central first."""

    members: Rows
    gain: float


def unit(vectors: Vectors) -> Vectors:
    """Return vectors of length 1."""
    scaled: Vectors = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)
    return scaled


def originals(vectors: Vectors) -> Rows:
    """Return the rows that are no near copy of an earlier one."""
    copied = [
        np.tril(vectors[at : at + _BLOCK] @ vectors[: at + _BLOCK].T >= COPY, at - 1).any(axis=1)
        for at in range(0, len(vectors), _BLOCK)
    ]
    return np.flatnonzero(~np.concatenate(copied)) if copied else np.empty(0, np.intp)


def _common(vectors: Vectors) -> Vectors:
    """Return what sentences share whatever their subject. A much-reported subject counts once."""
    blocks = (vectors[at : at + _BLOCK] @ vectors.T for at in range(0, len(vectors), _BLOCK))
    weights = 1 / np.concatenate([(block >= ONE_SUBJECT).sum(axis=1).clip(1) for block in blocks])
    mean: Vectors = (COMMON * weights @ vectors / (weights.sum() + COMMON_FROM)).astype(np.float32)
    return mean


def find_clusters(
    vectors: Vectors,
    unrouted: NDArray[np.bool_],
    hypotheses: Sequence[Vectors],
    vocabulary: Vocabulary,
) -> Iterator[Cluster]:
    """Yield the groups, best first. Each hypothesis comes as its statement and its examples."""
    rows = originals(vectors)
    if len(rows) < LEAST_MEMBERS:
        return
    mean = _common(vectors[rows])
    vectors, unrouted = unit(vectors[rows] - mean), unrouted[rows]
    groups = [unit(texts - mean) for texts in hypotheses]
    known = np.concatenate([vectors[:0], *groups])
    centres = unit(np.concatenate([vectors[:0], *(g.sum(axis=0)[None] for g in groups)]))
    margins = np.array([MARGIN + MARGIN_PER_TEXT / len(texts) for texts in groups], np.float32)
    fit = (vectors @ centres.T + margins).max(axis=1, initial=0)
    bar = np.maximum(fit, FLOOR)
    found = []
    for members, likeness in _grown(vectors, bar, np.lexsort((fit, ~unrouted))[:SEEDS]):
        centre = unit(vectors[members].sum(axis=0))
        if not unrouted[members].any() and (centres @ centre).max(initial=0) > RESTATED:
            continue
        # A group that would take in the network's own examples is one of its hypotheses over again.
        taken_in = int((known @ centre > np.quantile(vectors[members] @ centre, 0.25)).sum())
        gain = float((likeness - bar[members]).sum()) / (1 + taken_in) ** 2
        doubt = 1 if unrouted[members].any() else ALL_ROUTED
        if gain >= doubt * min(GAIN_PER_LOG * np.log(len(rows)), ENOUGH_GAIN):
            found.append(Cluster(members[np.argsort(-likeness, kind="stable")], gain))
    claimed = np.zeros(len(rows), bool)
    for members, gain in sorted(found, key=lambda cluster: -cluster.gain):
        if claimed[members].mean() < SHARED and not vocabulary.is_one_phrase(rows[members]):
            claimed[members] = True
            yield Cluster(rows[members], gain)


def partition(vectors: Vectors) -> list[Cluster]:
    """Return the subjects of some sentences, by average linkage. The most reported come first."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    rows = originals(vectors)
    if len(rows) < LEAST_MEMBERS:
        return []
    vectors = unit(vectors[rows] - _common(vectors[rows]))
    distances = squareform((1 - vectors @ vectors.T).clip(0), checks=False)
    groups = fcluster(linkage(distances, "average"), 1 - KINDRED, "distance")
    found = []
    for group in np.flatnonzero(np.bincount(groups) >= LEAST_MEMBERS):
        members = np.flatnonzero(groups == group)
        likeness = (vectors[members] @ vectors[members].sum(axis=0) - 1) / (len(members) - 1)
        order = np.argsort(-likeness, kind="stable")
        found.append(Cluster(rows[members[order]], float(likeness.sum())))
    return sorted(found, key=lambda cluster: -cluster.gain)


def _grown(vectors: Vectors, bar: Vectors, seeds: Rows) -> Iterator[tuple[Rows, Vectors]]:
    """Yield the groups that grow from seeds, with each member's likeness to the rest."""
    pull = vectors[seeds] @ vectors.T - bar
    pull[np.arange(len(seeds)), seeds] = np.inf
    starts = []
    for size in (LEAST_MEMBERS, NEIGHBOURS + 1):
        last = min(size, len(vectors)) - 1
        inside = pull >= -np.partition(-pull, last, axis=1)[:, last, None]
        starts.append(inside)
    inside = np.concatenate(starts)
    for _ in range(ROUNDS):
        inside = inside[list({row.tobytes(): at for at, row in enumerate(inside)}.values())]
        totals = inside.astype(np.float32) @ vectors
        dots, squares = totals @ vectors.T, (totals**2).sum(axis=1, keepdims=True)
        likeness = (dots - inside) / np.sqrt((squares - inside * (2 * dots - 1)).clip(1e-6))
        inside = likeness > bar
        enough = inside.sum(axis=1) >= LEAST_MEMBERS
        inside, likeness = inside[enough], likeness[enough]
    for row, like in zip(inside, likeness, strict=True):
        yield np.flatnonzero(row), like[row]
