"""Evidence on one hypothesis, as two weights that add under Dempster's rule (Shafer 1976, ch. 5).

A parameter of type `ArrayLike` takes a plain float too, and broadcasts.
"""

from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]
Verdict = Literal["contested", "supported", "refuted", "unknown"]
_VERDICTS: tuple[Verdict, ...] = get_args(Verdict)

# No report is certain. This keeps every weight finite, and so rules out total conflict.
MIN_UNKNOWN = 1e-9
# A hypothesis is contested when the smaller weight reaches both this and a share of the larger.
CONTESTED_WEIGHT = 0.5
CONTESTED_SHARE = 0.5
# The belief, or disbelief, that settles a hypothesis.
SETTLED = 0.5
# A value that meets a threshold exactly may come back from logarithms this far short of it.
_ROUNDING = 1e-12


class Voices(NamedTuple):
    """Parallel arrays, with one entry for each origin on each hypothesis that it speaks of."""

    node: Codes
    origin: Codes
    weight_for: Floats
    weight_against: Floats


def weights_of_evidence(
    belief: ArrayLike, disbelief: ArrayLike, reliability: ArrayLike = 1.0
) -> tuple[Floats, Floats]:
    """Return the weights for and against of items from a source of the given reliability."""
    b = np.multiply(belief, reliability, dtype=np.float64)
    d = np.multiply(disbelief, reliability, dtype=np.float64)
    committed = b + d
    # Only b/u and d/u matter, so raising u has the effect of scaling b and d, with no subtraction.
    unknown = np.maximum(1 - committed, committed * (MIN_UNKNOWN / (1 - MIN_UNKNOWN)))
    return np.log1p(b / unknown), np.log1p(d / unknown)


def item_weights(belief: float, disbelief: float, reliability: float = 1.0) -> tuple[float, float]:
    """Return `weights_of_evidence` for one item, as plain floats."""
    weight_for, weight_against = weights_of_evidence(belief, disbelief, reliability)
    return float(weight_for), float(weight_against)


def masses(weight_for: ArrayLike, weight_against: ArrayLike) -> tuple[Floats, Floats, Floats]:
    """Return belief, disbelief and unknown, which stand as e^for - 1 : e^against - 1 : 1."""
    pro, con = np.asarray(weight_for, np.float64), np.asarray(weight_against, np.float64)
    larger = np.maximum(pro, con)
    belief = np.exp(pro - larger) * _committed(pro)
    disbelief = np.exp(con - larger) * _committed(con)
    unknown = np.exp(-larger)
    total = belief + disbelief + unknown
    return belief / total, disbelief / total, unknown / total


def conflict(weight_for: ArrayLike, weight_against: ArrayLike) -> Floats:
    """Return the mass that Dempster's rule discards when it sets the two sides together."""
    return _committed(weight_for) * _committed(weight_against)


def _committed(weight: ArrayLike) -> Floats:
    """Return 1 - e^-weight, the mass that a weight commits when nothing opposes it."""
    return np.abs(np.expm1(-np.asarray(weight, np.float64)))


def verdict(weight_for: float, weight_against: float) -> Verdict:
    """Return in one word what the two weights say."""
    return verdicts(weight_for, weight_against)[0]


def verdicts(weight_for: ArrayLike, weight_against: ArrayLike) -> list[Verdict]:
    """Return the verdict of each pair of weights."""
    smaller, larger = np.minimum(weight_for, weight_against), np.maximum(weight_for, weight_against)
    belief, disbelief, _ = masses(weight_for, weight_against)
    contested = smaller * (1 + _ROUNDING) >= np.maximum(CONTESTED_WEIGHT, CONTESTED_SHARE * larger)
    settled = np.where(belief >= SETTLED - _ROUNDING, 1, 3 - (disbelief >= SETTLED - _ROUNDING))
    return [_VERDICTS[first] for first in np.where(contested, 0, settled).ravel().tolist()]


def decay(age_seconds: ArrayLike, half_life_seconds: ArrayLike) -> Floats:
    """Return the share of its weights that evidence keeps at an age.

    An item dated after the time asked about keeps none. An infinite half-life means no decay.
    """
    age = np.asarray(age_seconds, np.float64)
    kept: Floats = np.exp2(-np.abs(age) / np.asarray(half_life_seconds)) * (age >= 0)
    return kept


def fuse(
    hypothesis: ArrayLike,
    origin: ArrayLike,
    weight_for: ArrayLike,
    weight_against: ArrayLike,
    hypotheses: int,
) -> tuple[Floats, Floats]:
    """Return the weights of each hypothesis: the largest within an origin, summed across origins.

    The first four arguments run in parallel, one entry per item. Codes count from 0.
    """
    nodes = np.asarray(hypothesis, np.intp)
    speaker = _speakers(nodes, np.asarray(origin, np.intp))
    total_for, total_against = (
        np.bincount(nodes, _largest(speaker, weight), hypotheses).astype(np.float64, copy=False)
        for weight in (weight_for, weight_against)
    )
    return total_for, total_against


def strongest(
    hypothesis: ArrayLike, origin: ArrayLike, weight_for: ArrayLike, weight_against: ArrayLike
) -> Voices:
    """Return each origin's largest weights on each hypothesis (Denoeux's cautious rule)."""
    nodes, origins = np.asarray(hypothesis, np.intp), np.asarray(origin, np.intp)
    speaker = _speakers(nodes, origins)
    kept = np.flatnonzero(speaker == np.arange(len(speaker)))
    pro, con = (_largest(speaker, weight)[kept] for weight in (weight_for, weight_against))
    return Voices(nodes[kept], origins[kept], pro, con)


def _speakers(nodes: Codes, origins: Codes) -> Codes:
    """Return for each item the one item that speaks for its origin on its hypothesis."""
    any_item = np.empty(origins.max(initial=0) + 1, np.intp)
    any_item[origins] = np.arange(len(origins))
    speaker = any_item.take(origins)
    # Most origins speak of one hypothesis, so only the items on their others need sorting.
    rest = np.flatnonzero(nodes.take(speaker) != nodes)
    pairs, pair = np.unique(nodes[rest] * len(any_item) + origins[rest], return_inverse=True)
    any_item = np.empty(len(pairs), np.intp)
    any_item[pair] = rest
    speaker[rest] = any_item[pair]
    return speaker


def _largest(speaker: Codes, weight: ArrayLike) -> Floats:
    """Return the largest weight of each group of items at its speaker, and 0 at the others."""
    largest = np.zeros(len(speaker))
    np.maximum.at(largest, speaker, np.asarray(weight, np.float64))
    return largest
